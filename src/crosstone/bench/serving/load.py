"""A server in another process, and clients that send it a fixed list of requests over loopback."""

import json
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

import numpy as np

from crosstone.errors import CrosstoneError


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    def load(self, requests: Sequence[list[str]], clients: int) -> dict[str, float]:
        """Each client sends its next request as soon as it has the answer to its last."""
        bodies = [json.dumps({"texts": texts}).encode() for texts in reversed(requests)]
        lock = threading.Lock()

        def next_body() -> bytes:
            with lock:
                return bodies.pop() if bodies else b""

        def client(_: int) -> list[float]:
            with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
                return [_ask(connection, body) for body in iter(next_body, b"")]

        start = time.perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            waits = [wait for own in pool.map(client, range(clients)) for wait in own]
        rate = sum(map(len, requests)) / (time.perf_counter() - start)
        median, slowest = 1000 * np.percentile(waits, [50, 99])
        return {"rate": rate, "median_ms": median, "p99_ms": slowest, "requests": len(waits)}


def _ask(connection: HTTPConnection, body: bytes) -> float:
    start = time.perf_counter()
    connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    answer = response.read()
    if response.status != 200:
        raise CrosstoneError(f"The server answered {response.status}: {answer.decode()}")
    return time.perf_counter() - start


@contextmanager
def started(command: Sequence[str]) -> Iterator[Server]:
    """Run a command that announces its port as `serve` does."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as process:
        try:
            printed = ""
            for line in process.stderr or ():
                if line.startswith("Serving on"):
                    yield Server(process.pid, int(line.rpartition(":")[2]))
                    return
                printed += line
            raise CrosstoneError(f"The server did not start:\n{printed[-2000:]}")
        finally:
            process.terminate()
