"""What every format is read into."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import polars as pl

from crosstone.reviews.limits import check_width

BLOCK_ROWS = 10_000
BLOCK_CHARS = 32_000_000


@dataclass(frozen=True)
class Table:
    """Records in blocks that share one schema. The blocks can be gone through once."""

    blocks: Iterator[pl.DataFrame]
    has_header: bool = True
    questions: dict[str, str] = field(default_factory=dict)  # a survey's second header row
    notes: list[str] = field(default_factory=list)
    sheet: str | None = None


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
