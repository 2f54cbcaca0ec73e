"""What every method learns from, checked once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosstone.arrays import Ints
from crosstone.errors import CrosstoneError
from crosstone.reviews.cleaning import clean_texts
from crosstone.reviews.labels import canonical_labels


@dataclass(frozen=True)
class Task:
    """Clean, non-empty texts. `labels` index `classes`, whose sentiments have their usual names.

    `values` are the same classes as the caller wrote them. `target` may be empty.
    """

    texts: list[str]
    labels: Ints
    classes: tuple[str, ...]
    values: tuple[Any, ...]
    domains: NDArray[np.str_]
    target: list[str]
    aspects: list[str | None]
    implicit: list[bool | None]
    unlabelled: dict[str, list[str]] = field(default_factory=dict)


def as_texts(texts: Iterable[Any], name: str = "texts") -> list[str]:
    """Cleaned strings from a list, array, series or one-column frame; missing ones become ""."""
    if isinstance(texts, str | bytes):
        raise CrosstoneError(f"`{name}` must be a list of texts, not one string.")
    shape: tuple[int, ...] = getattr(texts, "shape", ())
    if len(shape) == 2:
        if shape[1] != 1:
            raise CrosstoneError(f"`{name}` has {shape[1]} columns: pass the one with the text.")
        texts = np.asarray(texts)[:, 0]
    return clean_texts([text if isinstance(text, str) else None for text in texts])


def make_task(
    texts: Iterable[Any],
    labels: Iterable[Any],
    domains: Iterable[Any] | None = None,
    target: Iterable[Any] | None = None,
    aspects: Iterable[Any] | None = None,
    implicit: Iterable[Any] | None = None,
    unlabelled: Mapping[Any, Iterable[Any]] | None = None,
    least_classes: int = 2,
) -> Task:
    """Rows with no text are dropped; rows with no label join their domain's unlabelled text."""
    cleaned = as_texts(texts)
    given = as_column(labels, "labels", len(cleaned))
    names = [
        str(d) if d is not None else "source" for d in as_column(domains, "domains", len(given))
    ]
    subjects = as_column(aspects, "aspects", len(given))
    flags = as_column(implicit, "implicit", len(given))
    canonical = canonical_labels(given)

    spare = {str(d): [t for t in as_texts(more) if t] for d, more in (unlabelled or {}).items()}
    rows: dict[int, str] = {}
    for row, (text, label) in enumerate(zip(cleaned, canonical, strict=True)):
        if text and label is not None:
            rows[row] = label
        elif text:
            spare.setdefault(names[row], []).append(text)

    spellings: dict[str, set[Any]] = {}
    for row, label in rows.items():
        spellings.setdefault(label, set()).add(given[row])
    if len(spellings) < least_classes:
        found = f"only one class, {next(iter(spellings))!r}" if spellings else "no labelled text"
        raise CrosstoneError(f"The sources have {found}. Give examples of at least two classes.")
    # Predictions come back as the caller wrote them, unless several spellings mean one class.
    one_to_one = all(len(values) == 1 for values in spellings.values())
    one_type = len({type(v) for values in spellings.values() for v in values}) == 1
    value_of = {c: next(iter(v)) if one_to_one and one_type else c for c, v in spellings.items()}
    classes = tuple(sorted(value_of, key=value_of.__getitem__))
    return Task(
        texts=[cleaned[row] for row in rows],
        labels=np.array([classes.index(label) for label in rows.values()], dtype=np.int64),
        classes=classes,
        values=tuple(value_of[name] for name in classes),
        domains=np.array([names[row] for row in rows], dtype=np.str_),
        target=[text for text in as_texts(() if target is None else target, "target") if text],
        aspects=[subjects[row] if isinstance(subjects[row], str) else None for row in rows],
        implicit=[bool(flags[row]) if isinstance(flags[row], int) else None for row in rows],
        unlabelled=spare,
    )


def as_column(values: Iterable[Any] | None, name: str, length: int) -> list[Any]:
    if values is None:
        return [None] * length
    column = [value.item() if isinstance(value, np.generic) else value for value in values]
    if len(column) != length:
        raise CrosstoneError(f"There are {length} texts but {len(column)} values in `{name}`.")
    return column
