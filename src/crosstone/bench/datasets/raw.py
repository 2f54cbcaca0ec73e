"""The publishers' files, each fetched once from a pinned commit and checked against its SHA-256."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import pooch

from crosstone.errors import CrosstoneError
from crosstone.files import cache_folder


@cache
def registry() -> Any:
    """`repositories`: commits and checksums. `sets`: a digest of each set's records."""
    return json.loads((files(__package__) / "registry.json").read_bytes())


@dataclass(frozen=True)
class RawFiles:
    host: str = "https://raw.githubusercontent.com"
    repositories: dict[str, Any] = field(default_factory=lambda: registry()["repositories"])

    def read(self, repository: str, path: str) -> bytes:
        pinned = self.repositories[repository]
        address = f"{self.host}/{repository}/{pinned['commit']}/{path}"
        checksum = pinned["files"][path]
        folder = cache_folder("datasets")
        try:
            pooch.retrieve(address, f"sha256:{checksum}", checksum, folder)
        except OSError as error:
            raise CrosstoneError(
                f"Can't download {address}: {error}\n"
                "Check the connection, or pass a folder of prepared data sets as --data."
            ) from error
        except ValueError as error:
            raise CrosstoneError(
                f"{address} does not have its pinned checksum, so it was discarded. "
                "Try again, and check for a proxy that alters downloads."
            ) from error
        return (folder / str(checksum)).read_bytes()

    def lines(self, repository: str, path: str) -> list[str]:
        """The lines that hold something. Only a newline ends one: some reviews contain U+0085."""
        return [_decoded(line) for line in self.read(repository, path).split(b"\n") if line.strip()]

    def table(self, repository: str, path: str) -> Iterator[dict[str, str]]:
        """The rows of a CSV file, by the names in its header."""
        return csv.DictReader(io.StringIO(self.read(repository, path).decode(), newline=""))


def _decoded(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:  # Three of the fdu16 files mix both encodings.
        return line.decode("cp1252", "replace")
