"""Objects that were printed into a cell, as JSON or by Python, opened into columns."""

import ast
import json
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import text_series
from crosstone.reviews.formats.nested import Record, flattened
from crosstone.reviews.formats.table import BLOCK_ROWS, unique_names
from crosstone.reviews.limits import MAX_COLUMNS, MAX_REVIEW_CHARS, Allowance

_OBJECT = r"""^\s*\{\s*(u?['"]|\})"""
_RAREST = 100  # keys in fewer than 1 in so many objects are data, such as ids, and no columns
_MOST_KEYS = 200


def with_objects_opened(
    blocks: Iterator[pl.DataFrame], allowance: Allowance | None
) -> Iterator[pl.DataFrame]:
    """Add columns such as `review.title`, for the keys that the first records have."""
    first = next((block for block in blocks if block.height), pl.DataFrame())
    keys = {cells.name: _keys(cells) for cells in first.head(BLOCK_ROWS) if _has_objects(cells)}
    added = [(name, key) for name in keys for key in keys[name]][: MAX_COLUMNS - first.width]
    names = unique_names([*first.columns, *(key for _, key in added)])[first.width :]
    records = 0
    for block in chain([first], blocks):
        records += block.height
        if allowance and added:
            allowance.check_cells(records, block.width + len(added))
        objects = {name: {c: _opened(name, c) for c in block[name].unique()} for name in keys}
        yield block.with_columns(
            text_series(new, (objects[name][cell].get(key) for cell in block[name]))
            for new, (name, key) in zip(names, added, strict=True)
        )


def _has_objects(cells: pl.Series) -> bool:
    return cells.dtype == pl.String and 2 * cells.str.contains(_OBJECT).sum() > cells.count()


def _keys(cells: pl.Series) -> list[str]:
    counts = Counter(key for cell in cells for key in _opened(cells.name, cell))
    common = {
        key for key, count in counts.most_common(_MOST_KEYS) if count * _RAREST >= cells.count()
    }
    return [key for key in counts if key in common]


def _opened(column: str, cell: str | None) -> Record:
    """A cell's values by their column. Nothing is run, and a cell that is no object has none."""
    if not cell or len(cell) > MAX_REVIEW_CHARS:
        return {}
    try:
        try:
            value = json.loads(cell, strict=False)
        except ValueError:
            with warnings.catch_warnings(action="ignore"):
                value = _literal(ast.parse(cell.strip(), mode="eval").body)
        return flattened(value, f"{column}.") if isinstance(value, dict) else {}
    except (ValueError, SyntaxError, RecursionError, MemoryError, CrosstoneError):
        return {}


def _literal(node: ast.expr) -> object:
    """What Python printed, where a value such as `Timestamp('2024-03-01')` stays as its text."""
    if isinstance(node, ast.Dict):
        return {
            str(_literal(k)): _literal(v) for k, v in zip(node.keys, node.values, strict=True) if k
        }
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None if (text := ast.unparse(node)) == "nan" else text
