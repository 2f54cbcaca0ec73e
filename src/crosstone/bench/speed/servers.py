"""The server or the app in another process, and clients that use it over loopback."""

import json
import re
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from crosstone.errors import CrosstoneError

_ADDRESS = re.compile(r"http://127\.0\.0\.1:(\d+)(\S*)")
# As often as the app's own page asks.
_POLLING_SECONDS = 0.2


@dataclass(frozen=True)
class Server:
    pid: int
    port: int
    root: str

    def load(self, requests: Sequence[list[str]], clients: int) -> dict[str, float]:
        """Each client sends its next request as soon as it has the answer to its last."""
        bodies = [json.dumps({"texts": texts}).encode() for texts in reversed(requests)]
        lock = threading.Lock()

        def next_body() -> bytes:
            with lock:
                return bodies.pop() if bodies else b""

        def client(_: int) -> list[float]:
            with self._connection() as connection:
                return [_wait(connection, body) for body in iter(next_body, b"")]

        start = time.perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            waits = [wait for own in pool.map(client, range(clients)) for wait in own]
        rate = sum(map(len, requests)) / (time.perf_counter() - start)
        median, slowest = 1000 * np.percentile(waits, [50, 99])
        return {"rate": rate, "median_ms": median, "p99_ms": slowest, "requests": len(waits)}

    def analyze(self, file: Path) -> float:
        """The seconds from an upload to the report, with the requests that the app's pages make."""

        def ask(method: str, address: str, body: bytes | None = None) -> bytes:
            with self._connection() as connection:
                return _ask(connection, method, self.root + address, body)

        ask("GET", "")
        start = time.perf_counter()
        key = json.loads(ask("POST", f"analyses?name={file.name}", file.read_bytes()))["key"]
        analysis = f"analyses/{key}/"
        for method, address in (("GET", "readable"), ("GET", ""), ("POST", "job")):
            ask(method, analysis + address)
        while json.loads(ask("GET", f"{analysis}job"))["busy"]:
            time.sleep(_POLLING_SECONDS)
        ask("GET", analysis)
        seconds = time.perf_counter() - start
        ask("GET", f"{analysis}downloads/report.html")  # Refused if the analysis failed.
        return seconds

    def _connection(self) -> closing[HTTPConnection]:
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=120))


def _wait(connection: HTTPConnection, body: bytes) -> float:
    start = time.perf_counter()
    _ask(connection, "POST", "/predict", body)
    return time.perf_counter() - start


def _ask(connection: HTTPConnection, method: str, address: str, body: bytes | None) -> bytes:
    connection.request(method, address, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    answer = response.read()
    if response.status != 200:
        raise CrosstoneError(f"The server answered {response.status}: {answer.decode()}")
    return answer


@contextmanager
def started(command: Sequence[str]) -> Iterator[Server]:
    """Run a command that announces its address, as `serve` and `app` do."""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        try:
            printed = ""
            for line in process.stdout or ():
                if address := _ADDRESS.search(line):
                    yield Server(process.pid, int(address[1]), address[2])
                    return
                printed += line
            raise CrosstoneError(f"The server did not start:\n{printed[-2000:]}")
        finally:
            process.terminate()
