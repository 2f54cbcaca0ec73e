"""The folder `state`: an analysis before its corrections, so that no model need run again."""

import datetime
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.files.receipts import checksum, receipts
from crosstone.files.spool import Spool, parquet_bytes
from crosstone.insights.aspects import AspectModel
from crosstone.insights.audit import Audit
from crosstone.insights.corrections import Correction
from crosstone.jobs.baseline import Baseline
from crosstone.jobs.outputs import JOB, STATE
from crosstone.model.loading import load
from crosstone.parts import Parts
from crosstone.reviews import Reading

FORMAT_VERSION = 1
_MANIFEST = "state.json"
_TABLES = ("records", "reviews", "opinions")


def write_state(baseline: Baseline, inputs: Sequence[str], folder: Path) -> None:
    """`inputs` are the names of those that lie in the analysis's folder, and must stay."""
    folder.mkdir()
    baseline.model.save(folder / "model")
    for name in _TABLES:
        for number, part in enumerate(getattr(baseline, name)):
            _part_file(folder, name, number).write_bytes(parquet_bytes(part))
    aspects = baseline.aspect_model.aspects if baseline.aspect_model else ()
    manifest = {
        "format_version": FORMAT_VERSION,
        "parts": {name: len(getattr(baseline, name).bounds()) for name in _TABLES},
        "readings": list(map(asdict, baseline.readings)),
        "signs": asdict(baseline.signs),
        "seed": int(baseline.seed),
        "examples": [aspect.examples for aspect in aspects],
        "inputs": inputs,
        "inherited": [each.to_dict() for each in baseline.inherited],
        "learned": [each.to_dict() for each in baseline.learned],
    }
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=1, default=str), encoding="utf-8")


def read_state(folder: Path) -> tuple[Baseline, list[Path]]:
    """The baseline of the analysis in `folder`, and those of its inputs that lie there too."""
    if not (state := find_state(folder)):
        problem = "it does not exist"
        if folder.exists():
            problem = f"it has no `{STATE}` folder. Run `crosstone analyze` with it as --out"
        raise CrosstoneError(f"{folder} is not an analysis that can be corrected: {problem}.")
    try:
        manifest = json.loads((state / _MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise CrosstoneError(f"A newer crosstone saved {folder}. Upgrade crosstone.")
        return _baseline(state, manifest), [folder / name for name in manifest["inputs"]]
    except CrosstoneError:
        raise
    except (OSError, ValueError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        raise CrosstoneError(
            f"{state} is damaged ({error}). Run `crosstone analyze` again with {folder} as --out, "
            "which keeps its corrections."
        ) from error


def _baseline(state: Path, manifest: dict[str, Any]) -> Baseline:
    model, aspects = load(state / "model"), None
    if "aspects" in model.attachments:
        aspects = AspectModel.from_stored(model.attachments["aspects"])
        pairs = zip(aspects.aspects, manifest["examples"], strict=True)
        aspects = replace(aspects, aspects=[replace(a, examples=tuple(e)) for a, e in pairs])
    spool = Spool()
    records, reviews, opinions = (_table(state, n, manifest["parts"][n], spool) for n in _TABLES)
    inherited, learned = (
        list(map(Correction.from_dict, manifest[n])) for n in ("inherited", "learned")
    )
    readings, signs = list(map(_reading, manifest["readings"])), Audit(**manifest["signs"])
    return Baseline(
        model,
        aspects,
        readings,
        records,
        reviews,
        opinions,
        signs,
        manifest["seed"],
        inherited,
        learned,
    )


def _part_file(state: Path, table: str, number: int) -> Path:
    return state / f"{table}-{number:05}.parquet"


def _table(state: Path, name: str, parts: int, spool: Spool) -> Parts:
    """A copy, since the folder may be replaced or deleted while its analysis is open."""
    files = (_part_file(state, name, number) for number in range(parts))
    return Parts.of((pl.read_parquet(file.read_bytes()) for file in files), spool)


def _reading(entry: dict[str, Any]) -> Reading:
    scale, date = entry["scale"], entry["first_date"]
    parsed: dict[str, Any] = {
        "scale": scale and tuple(scale),
        "first_date": date and datetime.date.fromisoformat(date),
    }
    return Reading(**entry | parsed)


def inherited_before(folder: Path) -> list[Correction]:
    """The corrections that the folder's analysis took from its model."""
    state = find_state(folder)
    try:
        entries = json.loads((state / _MANIFEST).read_bytes())["inherited"] if state else []
        return list(map(Correction.from_dict, entries))
    except (ValueError, KeyError, TypeError):  # A new analysis is the cure for a damaged one.
        return []


def find_state(folder: Path) -> Path | None:
    """The latest, where an earlier one had to stay and the next was numbered."""
    numbers = {
        path.parent: int(match[1] or 1)
        for path in folder.glob(f"{STATE}*/{_MANIFEST}")
        if (match := re.fullmatch(rf"{STATE}(?:-(\d+))?", path.parent.name))
    }
    if len(numbers) < 2:
        return next(iter(numbers), None)
    listed = {each for line in receipts(folder, JOB).values() for each in line}
    return max(numbers, key=lambda path: (checksum(path) in listed, numbers[path]))
