"""What every benchmark shares: data by name, results that survive an interruption, tables."""

import gzip
import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from crosstone.bench.datasets import download
from crosstone.bench.rows import Row
from crosstone.encoders.cache import caching
from crosstone.errors import CrosstoneError
from crosstone.extras import check_extra, needs_extra
from crosstone.files import Outputs, PathLike, cache_folder, replacing

Result = TypeVar("Result")

# These measure time, so they may not reuse cached vectors.
_TIMED = ("speed", "serving")
_OF_THE_RECIPE = ("board", "trust", "labels", "languages", "tune", "encoder")
BENCHMARKS = ("symasym", "asm", "adaptation", "aspects", *_OF_THE_RECIPE, *_TIMED)
# What each imports only after some slow work.
_PEERS = ("torch", "transformers", "vaderSentiment")
_PACKAGES = {
    "symasym": ("torch", "transformers"),
    "asm": ("torch", "transformers", "gensim", "setfit"),
    "adaptation": ("torch", "transformers"),
    "aspects": ("torch",),
    "encoder": ("torch", "transformers"),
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
    #: The one preset of ASM to run, in place of all methods.
    preset: str | None = None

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
            text = _as_json(compute())
            with replacing(path) as draft:
                draft.write_text(text, encoding="utf-8")
        result: Result = json.loads(path.read_bytes())
        return result

    @contextmanager
    def figure(self, stem: str) -> Iterator[Path]:
        """A path at which to draw a PNG file, which then goes into `out`."""
        name = f"{stem}-quick.png" if self.quick else f"{stem}.png"
        outputs = Outputs(self.out, name, [name])
        with outputs.writing(), outputs.draft(name) as draft:
            yield draft

    def write_tables(self, name: str, tables: "Sequence[Table]") -> None:
        """Write NAME.md and NAME.json. A long benchmark may do so early, with what it has."""
        stem, outputs = self.table_files(name)
        with outputs.writing():
            with outputs.draft(f"{stem}.md") as draft:
                draft.write_text("\n".join(each.to_markdown() for each in tables), encoding="utf-8")
            with outputs.draft(f"{stem}.json") as draft:
                draft.write_text(_as_json([each.to_json() for each in tables]), encoding="utf-8")

    def table_files(self, name: str) -> tuple[str, Outputs]:
        stem = "-".join(filter(None, [name, self.preset, "quick" if self.quick else None]))
        return stem, Outputs(self.out, stem, [f"{stem}.md", f"{stem}.json"])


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
    name: str, data: PathLike | None, out: PathLike, quick: bool = False, preset: str | None = None
) -> list[Table]:
    """Run or resume a benchmark, and write its tables to NAME.md and NAME.json in `out`.

    With a `preset`, they are NAME-PRESET.md and NAME-PRESET.json.
    """
    if name not in BENCHMARKS:
        raise CrosstoneError(f"There is no benchmark {name!r}. Choose {', '.join(BENCHMARKS)}.")
    what = f"The benchmark {name}"
    if preset is not None and name != "asm":
        raise CrosstoneError(f"{what} takes no --preset. The benchmark asm does.")
    extra = "train" if name in ("symasym", "adaptation", "aspects", "encoder") else "bench,train"
    check_extra(extra, what, _PACKAGES.get(name, ()))
    bench = Bench(None if data is None else Path(data), Path(out), quick, preset)
    bench.table_files(name)[1].check()
    cache = nullcontext() if name in _TIMED else caching(cache_folder("bench") / "vectors.sqlite")
    with cache, needs_extra(extra, what):
        tables: list[Table] = import_module(f"crosstone.bench.{name}").run(bench)
    bench.write_tables(name, tables)
    return tables


def _printed(value: object) -> str:
    if value is None:
        return "–"
    return f"{value:,.1f}" if isinstance(value, float) else str(value).replace("|", "\\|")


def _as_json(value: object) -> str:
    return json.dumps(value, indent=1, default=lambda from_numpy: from_numpy.tolist())
