"""The real command in a process of its own, and a client for it."""

import os
import re
import signal
import subprocess
import sys
import time

import httpx


class Served:
    def __init__(self, folder, *arguments, environment=None):
        self.folder = folder
        self.command = [sys.executable, "-m", "crosstone", "app", "--folder", str(folder)]
        self._arguments = [*map(str, arguments)] or ["--no-browser"]
        self._environment = os.environ | (environment or {})

    def __enter__(self):
        self.process = subprocess.Popen(
            [*self.command, *self._arguments],
            stdout=subprocess.PIPE,
            env=self._environment,
            text=True,
        )
        self.first_page = self.process.stdout.readline().split()[-1]
        self.address, self.origin = re.match(r"((http://[^/]+)/[^/]+/)", self.first_page).groups()
        self.client = httpx.Client(base_url=self.address, timeout=120, trust_env=False)
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()

    def upload(self, name, content):
        """The address of a new analysis of this file, relative to the app's own."""
        answer = self.client.post("analyses", params={"name": name}, content=content)
        return f"analyses/{answer.raise_for_status().json()['key']}/"

    def finish(self, analysis):
        self.client.post(f"{analysis}job").raise_for_status()
        wait_until(lambda: not self.client.get(f"{analysis}job").json()["busy"])
        return analysis


def wait_until(condition, seconds=600):
    """The first run on a machine downloads the models."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result
