"""Giving one name to themes that say the same thing."""

from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from crosstone.insights.opinions import PRAISE
from crosstone.insights.themes.model import COLUMNS, Themes
from crosstone.insights.themes.phrases import is_specific
from crosstone.insights.themes.words import Vocabulary, stems

# The cosines from which two themes are one: if they share their leading word for the problem and a
# thing, that word alone, or any word for the problem.
_RELATED, _NEARBY, _CLOSE = 0.35, 0.42, 0.55


class _Wording(NamedTuple):
    """Stems from a theme's name and keywords."""

    leading: set[str]
    faults: set[str]
    things: set[str]

    @classmethod
    def of(cls, row: dict[str, Any], vocabulary: Vocabulary) -> "_Wording":
        named = stems(" ".join(filter(is_specific, row["theme"].lower().split())))
        said = [*named, *stems(" ".join(row["keywords"]))]
        # There are many ways to fault a thing, and few to praise it.
        things = set() if row["kind"] == PRAISE else vocabulary.things
        leading = set(stems(" ".join(row["keywords"][:1])))
        return cls(leading, set(said) - things, things.intersection(named))

    def needed(self, earlier: "_Wording") -> float:
        """The cosine from which this theme is the same as an earlier one."""
        if self.leading & earlier.faults:
            return _RELATED if self.things & earlier.things else _NEARBY
        return _CLOSE if self.faults & earlier.faults else float("inf")


def with_synonyms_merged(themes: Themes, first_new: int, vocabulary: Vocabulary) -> Themes:
    """A new theme takes the name of an earlier, nearby one that has its word for the problem.

    "Card declined" joins "Payment declined", while "Card lost" shares only a thing with it.
    """
    rows, cosines = themes.table.to_dicts(), themes.centres @ themes.centres.T
    wordings = {i: _Wording.of(row, vocabulary) for i, row in enumerate(rows) if row["theme"]}
    lists = themes.table.select("kind", "question").rows()
    for new in (i for i in wordings if i >= first_new):
        twins = [
            (cosines[old, new], old)
            for old, wording in wordings.items()
            if old < new
            and lists[old] == lists[new]
            and cosines[old, new] >= wordings[new].needed(wording)
        ]
        if twins:
            twin = rows[max(twins)[1]]
            rows[new].update(theme=twin["theme"], aspect=twin["aspect"])
    return replace(themes, table=pl.DataFrame(rows, COLUMNS))
