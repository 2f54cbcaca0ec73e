"""A table of any length, of which only one part at a time need be in memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import polars as pl

from crosstone.arrays import Ints
from crosstone.files.spool import Spool


class _Piece(NamedTuple):
    """Some columns of one part: a frame in a spool, and each column's position in it."""

    spool: Spool
    number: int
    positions: Mapping[str, int]


class _Part(NamedTuple):
    height: int
    #: Of two pieces with the same column, the later one holds.
    pieces: Sequence[_Piece]


@dataclass(frozen=True)
class Parts:
    """Consecutive frames with one schema. Iterating gives them in order, and at least one.

    Only the columns that remain after `select` are read, so select before anything else.
    """

    schema: pl.Schema
    _parts: Sequence[_Part]

    @classmethod
    def of(cls, frames: Iterable[pl.DataFrame], spool: Spool | None = None) -> "Parts":
        """From one or more frames. Tables that share a `spool` share its room in memory."""
        spool = spool or Spool()
        return cls.concat(cls(f.schema, [_Part(f.height, [_keep(f, spool)])]) for f in frames)

    @classmethod
    def concat(cls, tables: Iterable["Parts"]) -> "Parts":
        """End to end. A column that a table lacks is null there, and types widen to fit."""
        tables = list(tables)
        schema = tables[0].schema
        if any(table.schema != schema for table in tables):
            schema = pl.concat([t.schema.to_frame() for t in tables], how="diagonal_relaxed").schema
        return cls(schema, [part for table in tables for part in table._parts])

    @property
    def height(self) -> int:
        return sum(part.height for part in self._parts)

    @property
    def columns(self) -> list[str]:
        return self.schema.names()

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return map(self._read, self._parts)

    def __getitem__(self, name: str) -> pl.Series:
        """One whole column."""
        return self.select(name).collect().to_series()

    def select(self, *names: str) -> "Parts":
        return replace(self, schema=pl.Schema({name: self.schema[name] for name in names}))

    def drop(self, *names: str) -> "Parts":
        """Without those of these columns that it has."""
        return self.select(*(name for name in self.schema if name not in names))

    def beside(
        self, columns: pl.DataFrame | Iterable[pl.DataFrame], spool: Spool | None = None
    ) -> "Parts":
        """With more columns, or new values for some: as one frame, or as consecutive ones."""
        frames = iter([columns] if isinstance(columns, pl.DataFrame) else columns)
        spool, held, parts = spool or Spool(), next(frames), []
        for height, pieces in self._parts:
            while held.height < height:
                held = pl.concat([held, next(frames)])
            parts.append(_Part(height, [*pieces, _keep(held[:height], spool)]))
            held = held[height:]
        assert not held.height + sum(map(len, frames))
        return Parts(pl.Schema({**self.schema, **held.schema}), parts)

    def bounds(self) -> list[tuple[int, int]]:
        """Each part's first row, from 0, and the row after its last."""
        ends = list(accumulate(part.height for part in self._parts))
        return list(zip([0, *ends], ends, strict=False))

    def rows(self, start: int, end: int) -> "Parts":
        """The parts that lie between these rows, as one of several tables did before `concat`."""
        pairs = zip(self._parts, self.bounds(), strict=True)
        return replace(self, _parts=[part for part, (a, b) in pairs if start <= a and b <= end])

    def collect(self) -> pl.DataFrame:
        """All of it as one frame."""
        return pl.concat(self, rechunk=False)

    def reduce(self, summarise: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
        """What `summarise` makes of each part, end to end. That must be small enough to hold."""
        return pl.concat([self._detached(summarise(part)) for part in self], rechunk=False)

    def compute(self, *columns: pl.Expr | str, **named: pl.Expr | str) -> pl.DataFrame:
        """As a frame's `select`, for expressions in which each row depends on itself alone."""
        return self.reduce(lambda part: part.select(*columns, **named))

    def filter(self, *conditions: pl.Expr) -> pl.DataFrame:
        """The rows that meet all the conditions, each of which looks at one row alone."""
        return self.reduce(lambda part: part.filter(*conditions))

    def gather(self, rows: Ints | pl.Series | Sequence[int]) -> pl.DataFrame:
        """The rows at these positions, from 0, in this order."""
        wanted = np.asarray(rows, np.int64)
        order = np.argsort(wanted, kind="stable")
        found = list(map(self._detached, self.gather_each(wanted[order])))
        return pl.concat(found)[np.argsort(order)] if found else self.schema.to_frame()

    def gather_each(self, rows: Ints) -> Iterator[pl.DataFrame]:
        """The rows at these rising positions, as a frame for each part that has any."""
        for part, (start, end) in zip(self._parts, self.bounds(), strict=True):
            if len(inside := rows[slice(*np.searchsorted(rows, [start, end]))]):
                yield self._read(part)[inside - start]

    def head(self, rows: int) -> pl.DataFrame:
        return self.gather(np.arange(min(rows, self.height)))

    def _read(self, part: _Part) -> pl.DataFrame:
        found: dict[str, pl.Series] = {}
        for spool, number, positions in reversed(part.pieces):
            missing = (name for name in self.schema if name not in found)
            if wanted := sorted(positions[name] for name in missing if name in positions):
                found |= {column.name: column for column in spool.read(number, wanted)}
        return pl.DataFrame(
            [
                _conformed(found.get(name), name, dtype, part.height)
                for name, dtype in self.schema.items()
            ]
        )

    def _detached(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A copy, since a few cells of text would keep all their part's text in memory."""
        if len(self._parts) == 1 or all(dtype.is_numeric() for dtype in rows.dtypes):
            return rows
        return pl.read_ipc(rows.write_ipc(None).getvalue())


def _keep(frame: pl.DataFrame, spool: Spool) -> _Piece:
    return _Piece(spool, spool.keep(frame), {name: at for at, name in enumerate(frame.columns)})


def _conformed(column: pl.Series | None, name: str, dtype: pl.DataType, height: int) -> pl.Series:
    if column is None:
        return pl.Series(name, dtype=dtype).clear(height)
    return column if column.dtype == dtype else column.cast(dtype)
