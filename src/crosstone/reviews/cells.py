"""Cells as plain values, and the guard that keeps a spreadsheet from running one."""

import json
from collections.abc import Iterable

import polars as pl

# Apostrophes before a formula count too, so that guarding can be undone exactly.
_FORMULA = r"^'*(?:\s*[=+\-@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}]|[\t\r])"
_NEGATIVE_NUMBER = r"^-(?:[0-9]+(?:[.,][0-9]+)*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"
_UNWRITABLE = (pl.Binary, pl.Duration, pl.Object, pl.Extension)
MISSING = r"(?i)^(?:#?n/?a|nan|nat|null|none|-+|\[\]|\{\})$"


def guarded(cells: pl.Expr) -> pl.Expr:
    """Put an apostrophe before each cell that a spreadsheet would run as a formula."""
    return pl.when(_is_formula(cells)).then("'" + cells).otherwise(cells).name.keep()


def unguarded(cells: pl.Series) -> pl.Series:
    """Undo `guarded`."""
    if not cells.str.starts_with("'").any():
        return cells
    cell = pl.first()
    rest = cell.str.strip_prefix("'")
    return (
        cells.to_frame().select(pl.when(_is_formula(rest)).then(rest).otherwise(cell)).to_series()
    )


def _is_formula(cells: pl.Expr) -> pl.Expr:
    return cells.str.contains(_FORMULA) & ~cells.str.contains(_NEGATIVE_NUMBER)


def cell_text(value: object) -> str | None:
    """Any value as the text of one cell: JSON where it is nested."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, dict | list | tuple | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def text_series(name: str, values: Iterable[object]) -> pl.Series:
    """A column of text from any values."""
    cells = [value if isinstance(value, str) else cell_text(value) for value in values]
    try:
        return pl.Series(name, cells, dtype=pl.String)
    except UnicodeEncodeError:
        # Exports that cut a text in the middle of an emoji leave half of it behind.
        whole = [cell and cell.encode("utf-8", "replace").decode() for cell in cells]
        return pl.Series(name, whole, dtype=pl.String)


def without_nesting(frame: pl.DataFrame) -> pl.DataFrame:
    """Turn the columns that no CSV file or worksheet can hold into text."""
    return frame.with_columns(
        text_series(name, frame[name].to_list())
        for name, dtype in frame.schema.items()
        if dtype.is_nested() or dtype.base_type() in _UNWRITABLE
    )


def as_text(column: pl.Series) -> pl.Series:
    """A column as trimmed text, null where blank. A whole number has no ".0"."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String).str.strip_chars().replace("", None)


def as_values(column: pl.Series) -> pl.Series:
    """Like `as_text`, and null too where a cell only says that it has no value, as "N/A" does."""
    cells = as_text(column)
    return cells.set(cells.str.contains(MISSING).fill_null(False), None)
