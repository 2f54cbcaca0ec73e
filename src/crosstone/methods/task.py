"""What every method learns from, checked once."""

import math
import reprlib
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from crosstone.arrays import Ints
from crosstone.errors import CrosstoneError
from crosstone.reviews.cleaning import clean_texts
from crosstone.reviews.labels import canonical_labels

#: A list, array, series or one-column frame. None, NaN and pandas' NA stand for no text.
Texts: TypeAlias = Iterable[str | None]
#: A class or a domain, as the caller names it.
Name: TypeAlias = str | int | float | bool
Names: TypeAlias = Iterable[Name | None]
#: From labels as they were written to class names.
Naming: TypeAlias = Callable[[Names], list[str | None]]


@dataclass(frozen=True)
class Task:
    """Clean, non-empty texts. `labels` index `classes`, whose sentiments have their usual names.

    `values` are the same classes as the caller wrote them. `target` may be empty.
    """

    texts: list[str]
    labels: Ints
    classes: tuple[str, ...]
    values: tuple[Name, ...]
    domains: NDArray[np.str_]
    target: list[str]
    aspects: list[str | None]
    implicit: list[bool | None]
    unlabelled: dict[str, list[str]] = field(default_factory=dict)


def as_texts(texts: Texts, name: str = "texts") -> list[str]:
    """Cleaned strings from a list, array, series or one-column frame; missing ones become ""."""
    return clean_texts(
        [
            text if isinstance(text, str) else _no_text(text, name, position)
            for position, text in enumerate(_in_order(texts, name))
        ]
    )


def as_column(values: Iterable[object] | None, name: str, length: int | None = None) -> list[Any]:
    """Plain Python values, with None for every kind of missing one. None gives `length` Nones."""
    if values is None:
        return [None] * (length or 0)
    column = [_plain(value) for value in _in_order(values, name)]
    if length is not None and len(column) != length:
        raise CrosstoneError(f"There are {length} texts but {len(column)} values in `{name}`.")
    for position, value in enumerate(column):
        if not isinstance(value, Hashable):
            raise _unusable(value, name, position, "Give one value for each text")
    return column


def make_task(
    texts: Texts,
    labels: Names,
    domains: Names | None = None,
    target: Texts | None = None,
    aspects: Names | None = None,
    implicit: Iterable[bool | None] | None = None,
    unlabelled: Mapping[Any, Texts] | None = None,
    least_classes: int = 2,
    naming: Naming = canonical_labels,
) -> Task:
    """Rows with no text are dropped; rows with no label join their domain's unlabelled text."""
    cleaned = as_texts(texts)
    given = as_column(labels, "labels", len(cleaned))
    names = [
        str(d) if d is not None else "source" for d in as_column(domains, "domains", len(given))
    ]
    subjects = as_column(aspects, "aspects", len(given))
    flags = _as_flags(implicit, "implicit", len(given))
    canonical = naming(given)

    spare = _unlabelled_by_domain(unlabelled, set(names))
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
        raise one_class(spellings)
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
        aspects=[None if subjects[row] is None else str(subjects[row]) for row in rows],
        implicit=[flags[row] for row in rows],
        unlabelled=spare,
    )


def one_class(names: Collection[str]) -> CrosstoneError:
    found = f"only one class, {next(iter(names))!r}" if names else "no labelled text"
    return CrosstoneError(f"The sources have {found}. Give examples of at least two classes.")


def _as_flags(values: Iterable[object] | None, name: str, length: int) -> list[bool | None]:
    """1 and 0 count too: pandas turns a column of booleans with gaps into them."""
    column = as_column(values, name, length)
    for position, value in enumerate(column):
        if value not in (True, False, None):
            raise _unusable(value, name, position, "Give True, False, or None where unknown")
    return [None if value is None else bool(value) for value in column]


def _unlabelled_by_domain(
    unlabelled: Mapping[Any, Texts] | None, domains: set[str]
) -> dict[str, list[str]]:
    if unlabelled is None:
        return {}
    if not isinstance(unlabelled, Mapping):
        raise CrosstoneError(
            '`unlabelled` maps a source domain to more of its text, as in {"books": reviews}. '
            "Pass the reviews to adapt to as `target`."
        )
    by_domain: dict[str, list[str]] = {}
    for domain, more in unlabelled.items():
        if str(domain) not in domains:
            raise CrosstoneError(
                f"`unlabelled` has text of {domain!r}, which is no source's domain. "
                f"The domains are {reprlib.repr(sorted(domains))}."
            )
        texts = as_texts(more, f"unlabelled[{domain!r}]")
        by_domain.setdefault(str(domain), []).extend(filter(None, texts))
    return by_domain


def _in_order(values: Iterable[object], name: str) -> Iterable[object]:
    """Iterating a string, dict, set or frame would silently give something other than its rows."""
    shape = tuple(getattr(values, "shape", [0]))
    if len(shape) == 2:
        if shape[1] != 1:
            raise CrosstoneError(f"`{name}` has {shape[1]} columns: pass only one of them.")
        column: Iterable[object] = np.asarray(values)[:, 0]
        return column
    has_rows = isinstance(values, Iterable) and len(shape) == 1
    if not has_rows or isinstance(values, str | bytes | bytearray | Mapping | set | frozenset):
        found = "one string" if isinstance(values, str) else f"of the type {type(values).__name__}"
        raise CrosstoneError(f"`{name}` must be a list, array or series, not {found}.")
    return values


def _plain(value: object) -> object:
    value = value.item() if isinstance(value, np.generic) else value
    # By name, since pandas need not be installed.
    is_pandas_gap = type(value).__name__ in ("NAType", "NaTType")
    return None if is_pandas_gap or (isinstance(value, float) and math.isnan(value)) else value


def _no_text(value: object, name: str, position: int) -> str:
    if _plain(value) is None:
        return ""
    advice = "Decode bytes first" if isinstance(value, bytes) else "Give a string, or None"
    raise _unusable(value, name, position, advice)


def _unusable(value: object, name: str, position: int, advice: str) -> CrosstoneError:
    shown = f"{reprlib.repr(value)} ({type(value).__name__})"
    return CrosstoneError(f"`{name}` has {shown} at position {position}. {advice}.")
