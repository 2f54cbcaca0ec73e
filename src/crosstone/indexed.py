"""Polars results that remember the index of the pandas input whose rows they follow."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

import polars as pl

if TYPE_CHECKING:
    import pandas as pd

_Method = TypeVar("_Method", bound=Callable[..., Any])
_ROW = "crosstone row"


def index_of(inputs: Sequence[object]) -> "pd.Index | None":
    """The inputs' pandas indexes end to end, or None unless they all have one."""
    if not inputs or not all(hasattr(given, "iloc") for given in inputs):
        return None
    first, *others = (cast("pd.DataFrame", given).index for given in inputs)
    return first.append(others) if others else first


def with_index(frame: pl.DataFrame, index: "pd.Index | None") -> pl.DataFrame:
    """The same frame, whose `to_pandas` gives `index`, also after rows or columns are picked."""
    return frame if index is None else cast("pl.DataFrame", _indexed(frame, index))


def _indexed(rows: pl.DataFrame | pl.Series, index: "pd.Index") -> "_Frame | _Series":
    result = _Frame(rows) if isinstance(rows, pl.DataFrame) else _Series(rows)
    result._index = index
    return result


def _keeping_rows(method: _Method) -> _Method:
    @wraps(method)
    def keeping(self: "_Frame", *args: object, **kwargs: object) -> object:
        result = method(self, *args, **kwargs)
        is_aligned = self._index is not None and len(result) == len(self._index)
        return _indexed(result, self._index) if is_aligned else result

    return cast("_Method", keeping)


def _picking_rows(method: _Method) -> _Method:
    @wraps(method)
    def picking(self: "_Frame", *args: object, **kwargs: object) -> object:
        if self._index is None:
            return method(self, *args, **kwargs)
        picked = method(pl.DataFrame(self).with_row_index(_ROW), *args, **kwargs)
        return _indexed(picked.drop(_ROW), self._index[picked[_ROW].to_numpy()])

    return cast("_Method", picking)


class _Indexed:
    # Other methods of polars make copies of this class too. Those have no index.
    _index: "pd.Index | None" = None

    def to_pandas(self, **options: Any) -> Any:
        converted = super().to_pandas(**options)  # type: ignore[misc]
        return converted if self._index is None else converted.set_axis(self._index)


class _Series(_Indexed, pl.Series):
    pass


class _Frame(_Indexed, pl.DataFrame):
    select = _keeping_rows(pl.DataFrame.select)
    drop = _keeping_rows(pl.DataFrame.drop)
    rename = _keeping_rows(pl.DataFrame.rename)
    with_columns = _keeping_rows(pl.DataFrame.with_columns)
    get_column = _keeping_rows(pl.DataFrame.get_column)
    filter = _picking_rows(pl.DataFrame.filter)
    sort = _picking_rows(pl.DataFrame.sort)
    head = _picking_rows(pl.DataFrame.head)
    tail = _picking_rows(pl.DataFrame.tail)
    sample = _picking_rows(pl.DataFrame.sample)
    drop_nulls = _picking_rows(pl.DataFrame.drop_nulls)

    def __getitem__(self, key: Any) -> Any:
        names = key if isinstance(key, list | tuple) else [key]
        if not names or not all(isinstance(name, str) for name in names):
            return super().__getitem__(key)
        return _keeping_rows(pl.DataFrame.__getitem__)(self, key)
