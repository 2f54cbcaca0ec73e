"""What every format is read into."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import polars as pl

from crosstone.reviews.limits import check_width

BLOCK_ROWS = 10_000
BLOCK_CHARS = 32_000_000

_Record = TypeVar("_Record")


@dataclass(frozen=True)
class Table:
    """Records in blocks that share one schema. The blocks can be gone through once."""

    blocks: Iterator[pl.DataFrame]
    has_header: bool = True
    questions: dict[str, str] = field(default_factory=dict)  # the wording below a code such as Q2
    notes: list[str] = field(default_factory=list)
    sheet: str | None = None
    is_grid: bool = False  # its header was one of its rows


def in_blocks(
    records: Iterable[_Record], width: int, chars_of: Callable[[_Record], int]
) -> Iterator[list[_Record]]:
    """Records in lists that are small enough to hold."""
    block, chars = [], 0
    for record in records:
        block.append(record)
        chars += chars_of(record) + 50 * width
        if len(block) == BLOCK_ROWS or chars > BLOCK_CHARS:
            yield block
            block, chars = [], 0
    if block:
        yield block


def unique_names(headers: Iterable[str]) -> list[str]:
    """Name blank headers by position, and number those that repeat in any letter case."""
    names: dict[str, str] = {}
    for position, header in enumerate(headers):
        check_width(position + 1)
        name = stem = header.strip() or f"column_{position}"
        copy = 1
        while name.casefold() in names:
            copy += 1
            name = f"{stem}_{copy}"
        names[name.casefold()] = name
    return list(names.values())
