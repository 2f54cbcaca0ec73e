"""Giving one name to themes that say the same thing."""

from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from crosstone.encoders.topics import Topics
from crosstone.insights.opinions import PRAISE
from crosstone.insights.themes.model import COLUMNS, Themes
from crosstone.insights.themes.phrases import is_specific
from crosstone.insights.themes.words import CIRCUMSTANCE, Vocabulary, stems

# The cosines from which two themes are one: if they share their leading word for the problem and a
# thing, that word alone, or any word for the problem.
_RELATED, _NEARBY, _CLOSE = 0.35, 0.42, 0.55
# The cosine of two names that say the same, as "bag problems" and "luggage problems" do.
_SYNONYMS = 0.75


class _Wording(NamedTuple):
    """Stems from a theme's name and keywords."""

    leading: set[str]
    faults: set[str]
    things: set[str]
    named: set[str]

    @classmethod
    def of(cls, row: dict[str, Any], vocabulary: Vocabulary) -> "_Wording":
        named, keywords = _telling(row["theme"].lower().split()), _telling(row["keywords"])
        # There are many ways to fault a thing, and few to praise it.
        things = set() if row["kind"] == PRAISE else vocabulary.things
        return cls(
            set(keywords[:1]), {*named, *keywords} - things, things.intersection(named), set(named)
        )

    def needed(self, earlier: "_Wording") -> float:
        """The cosine from which this theme is the same as an earlier one."""
        if self.named - self.things and (
            self.named <= earlier.named or earlier.named <= self.named
        ):
            return _RELATED
        if self.leading & earlier.faults:
            return _RELATED if self.things & earlier.things else _NEARBY
        return _CLOSE if self.faults & earlier.faults else float("inf")


def _telling(words: list[str]) -> list[str]:
    return stems(" ".join(w for w in words if is_specific(w) and not CIRCUMSTANCE.fullmatch(w)))


def with_synonyms_merged(themes: Themes, first_new: int, vocabulary: Vocabulary) -> Themes:
    """A new theme takes the name of an earlier, nearby one that has its word for the problem.

    "Card declined" joins "Payment declined", while "Card lost" shares only a thing with it.
    """
    rows, cosines = themes.table.to_dicts(), themes.centres @ themes.centres.T
    wordings = {i: _Wording.of(row, vocabulary) for i, row in enumerate(rows) if row["theme"]}
    names = Topics.of([(row["theme"] or "").lower() for row in rows]).vectors
    are_synonyms = themes.centred(names) @ themes.centred(names).T >= _SYNONYMS
    lists = themes.table.select("kind", "question").rows()
    for new in (i for i in wordings if i >= first_new):
        twins = [
            (cosines[old, new], old)
            for old, wording in wordings.items()
            if old < new
            and lists[old] == lists[new]
            and cosines[old, new]
            >= (_RELATED if are_synonyms[old, new] else wordings[new].needed(wording))
        ]
        if twins:
            twin = rows[max(twins)[1]]
            rows[new].update(theme=twin["theme"], aspect=twin["aspect"])
    return replace(themes, table=pl.DataFrame(rows, COLUMNS))
