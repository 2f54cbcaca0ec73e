"""One correction, in plain text that a person can read and write."""

import json
import textwrap
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from crosstone.errors import CrosstoneError
from crosstone.insights.checks import RANDOM, UNSURE
from crosstone.insights.opinions import COMPLAINT, MENTION, PRAISE, REQUEST
from crosstone.reviews import MAX_REVIEW_CHARS

RENAME, MERGE, REMOVE, ADD = "rename", "merge", "remove", "add"
MOVE, TONE, LABEL = "move", "tone", "label"
KINDS = (COMPLAINT, REQUEST, PRAISE, MENTION)
MAX_NAME_CHARS, MAX_EXAMPLES = 100, 50

# The fields that each action needs, and those that it may have besides.
_OF_THEME, _OF_QUOTE = {"kind", "question", "examples"}, {"theme", "kind", "question", "record"}
_FIELDS = {
    RENAME: (["theme", "to"], _OF_THEME),
    MERGE: (["theme", "to"], _OF_THEME | {"to_examples"}),
    REMOVE: (["theme"], _OF_THEME),
    ADD: (["theme"], _OF_THEME | {"aspect"}),
    MOVE: (["quote"], _OF_QUOTE | {"to", "to_examples"}),
    TONE: (["quote", "to"], _OF_QUOTE),
    LABEL: (["to"], {"quote", "record", "reason"}),
}
_LISTS = ("examples", "to_examples")


@dataclass(frozen=True, repr=False)
class Correction:
    """One change to an analysis, for `Analysis.correct`.

    Parameters
    ----------
    action : {"rename", "merge", "remove", "add", "move", "tone", "label"}
        What to do.
    theme : str, optional
        The theme to rename, merge, remove or add. For a quote, the theme that it is in now.
    to : str, optional
        The new name, the theme to merge into, the theme to move to (None for no theme), the
        quote's new kind, or the review's label.
    kind : {"complaint", "request", "praise", "mention"}, optional
        The kind of the theme or of the quote, where the name or the words alone don't tell.
        An added theme is one of complaints unless this says otherwise.
    question : str, optional
        In a survey, the one question that the correction is for.
    quote : str, optional
        The words to move or to flip, or the text of the review to label.
    record : int, optional
        The record, from 1, that has the quote or that is labelled.
    aspect : str, optional
        The aspect that an added theme sits under. By default, that of most of its opinions.
    reason : {"random", "unsure"}, optional
        Why a labelled row was listed to check. `correct` fills it in.
    examples, to_examples : sequence of str, optional
        Quotes that belong in `theme` and in `to`. They describe an added theme. For the other
        actions `correct` fills them in, so that the theme can be found under another name.

    Raises
    ------
    CrosstoneError
        If the action lacks a field that it needs, or has one that it can't use.
    """

    action: str
    theme: str | None = None
    to: str | None = None
    kind: str | None = None
    question: str | None = None
    quote: str | None = None
    record: int | None = None
    aspect: str | None = None
    reason: str | None = None
    examples: Sequence[str] = ()
    to_examples: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, _tidy(name, value))
        if self.action == TONE and self.to:
            object.__setattr__(self, "to", self.to.lower())
        if self.action not in _FIELDS:
            raise CrosstoneError(
                f"A correction's action is one of {', '.join(_FIELDS)}, not {self.action!r}."
            )
        if problem := self._problem():
            raise CrosstoneError(f"The correction {self.action!r} {problem}.")

    def _problem(self) -> str | None:
        (needed, optional), given = _FIELDS[self.action], self.to_dict().keys() - {"action"}
        if missing := [name for name in needed if name not in given]:
            return f"needs `{missing[0]}`"
        if unused := sorted(given - optional - set(needed)):
            return f"has no use for `{unused[0]}`"
        if self.action == LABEL and not given & {"quote", "record"}:
            return "needs `record`, or the review's text as `quote`"
        kinds = KINDS if self.action in (MOVE, TONE) else KINDS[:-1]
        choices = {"kind": kinds, "reason": (RANDOM, UNSURE)}
        for name, allowed in (choices | ({"to": KINDS} if self.action == TONE else {})).items():
            if getattr(self, name) not in (None, *allowed):
                return f"takes {', '.join(allowed)} as `{name}`, not {getattr(self, name)!r}"
        names = self.theme, self.to, self.aspect
        if any(len(name) > MAX_NAME_CHARS for name in names if name):
            return f"has a name of over {MAX_NAME_CHARS} characters"
        return None

    def to_dict(self) -> dict[str, Any]:
        """The fields that are set, as corrections.json holds them."""
        return {k: list(v) if k in _LISTS else v for k, v in vars(self).items() if v}

    @classmethod
    def from_dict(cls, entry: Mapping[str, Any]) -> "Correction":
        """The reverse of `to_dict`.

        Parameters
        ----------
        entry : mapping
            An `action`, and the fields that it needs.
        """
        names = [field.name for field in fields(cls)]
        if not isinstance(entry, Mapping) or "action" not in entry:
            raise CrosstoneError('A correction looks like {"action": "remove", "theme": "noise"}.')
        if unknown := [name for name in entry if name not in names]:
            raise CrosstoneError(
                f"A correction has no field {unknown[0]!r}. Its fields are {', '.join(names)}."
            )
        return cls(**entry)

    @property
    def checksum(self) -> int:
        """Tells one correction from another, without its words."""
        return zlib.crc32(json.dumps(self.to_dict(), sort_keys=True).encode())

    def covers(self, other: "Correction") -> bool:
        """Whether this is `other`, perhaps with blanks filled in."""
        return other.to == self.to and other.to_dict().items() <= self.to_dict().items()

    def __str__(self) -> str:
        theme = f'"{self.theme}"'
        quote = f'"{textwrap.shorten(self.quote or "", 60, placeholder="…")}"'
        return {
            RENAME: f'rename {theme} to "{self.to}"',
            MERGE: f'merge {theme} into "{self.to}"',
            MOVE: f"move {quote} to " + (f'"{self.to}"' if self.to else "no theme"),
            TONE: f"count {quote} as {'a ' * (self.to != PRAISE)}{self.to}",
            LABEL: f"label {quote if self.quote else f'record {self.record}'} {self.to}",
        }.get(self.action, f"{self.action} {theme}")

    def __repr__(self) -> str:
        return f"Correction({', '.join(f'{k}={v!r}' for k, v in self.to_dict().items())})"


def _tidy(name: str, value: Any) -> object:
    """As people type it: a blank is no value, and one example needs no list."""
    if name in _LISTS:
        texts = [value] if isinstance(value, str) else value or ()
        if not isinstance(texts, list | tuple) or len(texts) > MAX_EXAMPLES:
            raise CrosstoneError(
                f"A correction's `{name}` is a list of up to {MAX_EXAMPLES} texts."
            )
        return tuple(filter(None, (_tidy("quote", text) for text in texts)))
    if value is None or value == "":
        return None
    if name == "record":
        if not (str(value).isdecimal() and 0 < int(str(value)[:19]) < 10**18):
            raise CrosstoneError(f"A correction's `record` is a number from 1, not {value!r}.")
        return int(value)
    if not isinstance(value, str) or len(value) > MAX_REVIEW_CHARS:
        raise CrosstoneError(
            f"A correction's `{name}` must be a text of at most {MAX_REVIEW_CHARS:,} characters."
        )
    # JSON can hold half of a surrogate pair, which no table can.
    text = value.encode(errors="replace").decode()
    if name in ("quote", "question"):
        return text.strip() or None
    words = " ".join(text.split())
    return (words.lower() if name in ("action", "kind", "reason") else words) or None
