"""What every benchmark shares: data by name, results that survive an interruption, tables."""

import gzip
import hashlib
import json
import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from crosstone.bench.datasets import download
from crosstone.bench.rows import Row
from crosstone.encoders.cache import caching
from crosstone.errors import CrosstoneError
from crosstone.extras import check_extra, needs_extra
from crosstone.files import PathLike, cache_folder, replacing

Result = TypeVar("Result")

# These measure time, so they may not reuse cached vectors.
_TIMED = ("speed", "serving")
BENCHMARKS = ("symasym", "asm", "aspects", "board", "trust", "labels", "languages", *_TIMED)
# What each imports only after some slow work.
_PEERS = ("torch", "transformers", "vaderSentiment")
_PACKAGES = {
    "symasym": ("torch", "transformers"),
    "asm": ("torch", "transformers", "gensim", "setfit"),
    "aspects": ("torch",),
    "board": _PEERS,
    "speed": _PEERS,
    "serving": ("torch", "transformers"),
}


@dataclass(frozen=True)
class Bench:
    """One run. `data` holds prepared data sets; without it they are downloaded."""

    data: Path | None
    out: Path
    quick: bool = False

    def load(self, name: str) -> list[Row]:
        """The records of a data set such as "memd/hotel", in their published order."""
        if self.data is None:
            return download(name)
        path = self.data / f"{name}.jsonl.gz"
        if not path.is_file():
            raise CrosstoneError(f"{path} does not exist. Leave out --data to download {name}.")
        with gzip.open(path) as lines:
            return [json.loads(line) for line in lines]

    def cell(self, key: str, compute: Callable[[], Result]) -> Result:
        """The JSON result of `compute`, which runs only if `out` holds none for `key` yet."""
        readable = re.sub(r"[^\w.=-]+", "_", key, flags=re.ASCII)[:100]
        digest = hashlib.sha256(key.encode()).hexdigest()[:8]
        path = self.out / ("cells-quick" if self.quick else "cells") / f"{readable}-{digest}.json"
        if not path.exists():
            _write(path, _as_json(compute()))
        result: Result = json.loads(path.read_bytes())
        return result


@dataclass(frozen=True)
class Table:
    """Floats print with one decimal and None as a dash; for anything else, pass a string."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""

    def to_markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        grid = "\n".join(f"| {' | '.join(map(_printed, line))} |" for line in lines)
        return "\n\n".join(filter(None, [f"### {self.title}", grid, self.note])) + "\n"

    def to_json(self) -> dict[str, Any]:
        rows = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        return {"title": self.title, "rows": rows, "note": self.note}


def run_benchmark(
    name: str, data: PathLike | None, out: PathLike, quick: bool = False
) -> list[Table]:
    """Run or resume a benchmark, and write its tables to NAME.md and NAME.json in `out`."""
    if name not in BENCHMARKS:
        raise CrosstoneError(f"There is no benchmark {name!r}. Choose {', '.join(BENCHMARKS)}.")
    what = f"The benchmark {name}"
    extra = "train" if name in ("symasym", "aspects") else "bench,train"
    check_extra(extra, what, _PACKAGES.get(name, ()))
    bench = Bench(None if data is None else Path(data), Path(out), quick)
    cache = nullcontext() if name in _TIMED else caching(cache_folder("bench") / "vectors.sqlite")
    with cache, needs_extra(extra, what):
        tables: list[Table] = import_module(f"crosstone.bench.{name}").run(bench)
    stem = f"{name}-quick" if quick else name
    _write(bench.out / f"{stem}.md", "\n".join(table.to_markdown() for table in tables))
    _write(bench.out / f"{stem}.json", _as_json([table.to_json() for table in tables]))
    return tables


def _printed(value: object) -> str:
    if value is None:
        return "–"
    return f"{value:,.1f}" if isinstance(value, float) else str(value).replace("|", "\\|")


def _as_json(value: object) -> str:
    return json.dumps(value, indent=1, default=lambda from_numpy: from_numpy.tolist())


def _write(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
