"""A data set's records, and samples of them."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]


def distinct_sample(rows: Iterable[Row], n: int | None = None) -> list[Row]:
    """Up to `n` rows with different texts, in the order of the texts' SHA-256."""
    by_digest = {hashlib.sha256(row["text"].encode()).digest(): row for row in rows}
    return [by_digest[digest] for digest in sorted(by_digest)[:n]]


def without_shared(rows: Iterable[Row], others: Iterable[Row]) -> list[Row]:
    """The `rows` whose text is not among `others`, ignoring case, spacing and punctuation."""
    taken = {_letters(row["text"]) for row in others}
    return [row for row in rows if _letters(row["text"]) not in taken]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
