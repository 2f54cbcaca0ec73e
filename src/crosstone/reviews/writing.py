"""Tables written back out, with every input column kept and every cell staying text."""

import io
from pathlib import Path

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import guarded, without_nesting

TABLE_SUFFIXES = (".csv", ".jsonl", ".parquet")


def join_columns(records: pl.DataFrame, ours: pl.DataFrame) -> pl.DataFrame:
    """Put our columns after the input's. An input column named like ours becomes `input_<name>`."""
    reserved = {name.casefold() for name in ours.columns}
    taken = reserved | {name.casefold() for name in records.columns}
    renamed = {}
    for name in records.columns:
        if name.casefold() in reserved:
            free = f"input_{name}"
            while free.casefold() in taken:
                free = f"input_{free}"
            taken.add(free.casefold())
            renamed[name] = free
    return records.rename(renamed).hstack(ours)


def csv_bytes(frame: pl.DataFrame, header: bool) -> bytes:
    """Rows as UTF-8 CSV that is safe in a spreadsheet. The header brings a byte-order mark."""
    buffer = io.BytesIO()
    if header:
        names = pl.DataFrame([frame.columns], orient="row")
        _guard(names).write_csv(buffer, include_header=False, include_bom=True)
    _guard(without_nesting(frame)).write_csv(buffer, include_header=False)
    return buffer.getvalue()


def write_table(frame: pl.DataFrame, path: str | Path) -> None:
    """Write a table in the format that the suffix names: .csv, .jsonl or .parquet."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise CrosstoneError(
            f"Can't write {path.name}: end the name with one of {', '.join(TABLE_SUFFIXES)}."
        )
    with path.open("wb") as file:
        if suffix == ".parquet":
            frame.write_parquet(file)
        elif suffix == ".jsonl":
            frame.write_ndjson(file)
        else:
            file.write(csv_bytes(frame.clear(), header=True))
            file.writelines(csv_bytes(rows, header=False) for rows in frame.iter_slices(50_000))


def _guard(frame: pl.DataFrame) -> pl.DataFrame:
    texts = pl.selectors.string(include_categorical=True) | pl.selectors.enum()
    return frame.with_columns(texts.cast(pl.String)).with_columns(guarded(pl.col(pl.String)))
