"""The opinions and the themes as the corrections so far have left them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from crosstone.arrays import Floats, Ints
from crosstone.insights.aspects import AspectModel
from crosstone.insights.corrections.correction import Correction
from crosstone.insights.corrections.quotes import plain
from crosstone.insights.corrections.space import Space
from crosstone.insights.themes import Subject, Themes

# The rows of one opinion follow each other, and differ only in their aspects.
_SAID = pl.col("record", "quote", "target", "kind", "question", "sentiment")
_OPINION = pl.any_horizontal(_SAID.ne_missing(_SAID.shift())).cum_sum() - 1
_CORRECTED = ("kind", "sentiment", "typicality", "vague")


class Theme(NamedTuple):
    """Without a question, it is the theme of that kind and name under every question."""

    name: str
    kind: str
    question: str | None = None


class Step(NamedTuple):
    """A correction of themes as it was carried out, with no review's words."""

    correction: Correction
    #: Of an added theme: its centre, and the checksum of the examples that it came from.
    centre: Floats | None = None
    examples: int = 0


@dataclass(frozen=True)
class Ledger:
    """Each change gives a new ledger.

    Attributes:
        rows: The model's opinions, with a row for each aspect, which never change.
        opinions: One row for each opinion. `aspect` is its theme's, `lost` is an aspect that a
            person took it out of, and it is `pinned` once they have placed it themselves.
        themes: A row for each of the `centres`. `origin` stays the same under any name.
        steps: What a saved model needs in order to give the same themes.
        earlier: The steps of last time, whose added themes keep their centres.
    """

    rows: pl.DataFrame
    opinions: pl.DataFrame
    space: Space
    themes: pl.DataFrame
    centres: Floats
    steps: Sequence[Step] = ()
    earlier: Sequence[Step] = ()
    questions: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, rows: pl.DataFrame, model: AspectModel | None, earlier: Sequence[Step] = ()
    ) -> "Ledger":
        """From what `model.opinions` gave, with or without vectors."""
        themes, subject = (model.themes, model.subject) if model else (Themes(), Subject())
        rows = rows.with_columns(opinion=_OPINION)
        # The row with the theme stands for its opinion.
        numbers, is_themed = rows["opinion"].to_numpy(), rows["theme"].is_not_null().to_numpy()
        standing = np.unique(numbers, return_index=True)[1]
        standing[numbers[is_themed]] = np.flatnonzero(is_themed)
        opinions = rows[standing]
        vectors = opinions["vector"].to_numpy() if "vector" in rows and len(rows) else None
        space = Space(opinions["quote"], vectors, themes, subject)
        opinions = opinions.select(
            *("opinion", "record", "quote", "question", "theme", *_CORRECTED),
            aspect=pl.when(pl.col("theme").is_not_null()).then("aspect"),
            plain=plain(opinions["quote"]),
            lost=pl.lit(None, pl.String),
            pinned=False,
            changed=False,
        )
        table = themes.table.select("question", "kind", "theme", "aspect")
        table = table.with_columns(origin=pl.int_range(pl.len()).cast(pl.String))
        questions = table["question"].drop_nulls().unique().to_list()
        rows = rows.drop("vector", strict=False)
        return cls(rows, opinions, space, table, themes.centres, (), earlier, questions)

    def under(self, question: str | None) -> pl.Expr:
        """A question that the model doesn't know shares the themes of all the others."""
        if question is None:
            return pl.lit(True)
        asked = pl.col("question")
        is_unknown = ~asked.is_in(self.questions).fill_null(False)
        return asked.eq_missing(question) | (is_unknown & (question in self.questions))

    def inside(self, theme: Theme) -> pl.Expr:
        """Which rows of `opinions` or of `themes` are the theme's."""
        is_named = pl.col("theme").eq_missing(theme.name) & (pl.col("kind") == theme.kind)
        return is_named & self.under(theme.question)

    def open_to(self, question: str | None) -> pl.Expr:
        """Which rows of `themes` an answer to the question can be in."""
        return self.under(question) if question in self.questions else pl.lit(True)

    def rows_of(self, theme: Theme) -> Ints:
        """The theme's rows of `themes` and of `centres`."""
        is_inside = self.inside(theme._replace(question=None)) & self.open_to(theme.question)
        return _positions(self.themes, is_inside)

    def aspect_of(self, theme: Theme) -> str | None:
        aspect: str | None = self.themes["aspect"].gather(self.rows_of(theme)).item(0)
        return aspect

    def where(self, *conditions: pl.Expr) -> Ints:
        """The numbers of the opinions that meet all the conditions."""
        return _positions(self.opinions, pl.all_horizontal(conditions))

    def own_cosines(self, chosen: Ints) -> Floats:
        """With their own themes, or 0. `typicality` won't do, since it counts keywords too."""
        cosines = np.zeros(len(chosen))
        opinions = self.opinions[chosen].with_row_index().drop_nulls("theme")
        for theme, group in opinions.group_by("theme", "kind", "question"):
            centres = self.centres[self.rows_of(Theme(*theme))]
            found = self.space.cosines(group["opinion"].to_numpy(), centres.T)
            cosines[group["index"]] = found.max(axis=1, initial=0)
        return cosines

    def with_opinions(self, chosen: Ints, **values: object) -> "Ledger":
        """Each value is one for all the `chosen` opinions, or a sequence with one for each."""
        if not len(chosen):
            return self
        columns = (
            self.opinions[name].clone().scatter(chosen, value)  # type: ignore[arg-type]
            for name, value in (values | {"changed": True}).items()
        )
        return replace(self, opinions=self.opinions.with_columns(columns))

    def with_step(self, step: Step, themes: pl.DataFrame) -> "Ledger":
        centres = self.centres if step.centre is None else np.vstack([self.centres, step.centre])
        return replace(self, themes=themes, centres=centres, steps=(*self.steps, step))

    def table(self) -> pl.DataFrame:
        """The corrected opinions, with a row for each aspect as `AspectModel.opinions` gives."""
        changed = self.opinions.filter("changed")
        is_changed = pl.col("opinion").is_in(changed["opinion"].implode())
        new = changed.select("opinion", "theme", "lost", "pinned", *_CORRECTED, own="aspect")
        old = self.rows.filter(is_changed).drop("theme", *_CORRECTED)
        rows = old.join(new, "opinion", maintain_order="left").with_columns(
            confidence=pl.when("pinned").then(1.0).otherwise("confidence")
        )
        aspect, theme = pl.col("aspect"), pl.col("theme")
        kept = rows.with_columns(pl.when(aspect.ne_missing(pl.col("lost"))).then(aspect))
        own = rows.filter(theme.is_not_null()).with_columns(aspect="own")
        rows = pl.concat([kept, own]).unique(
            ["opinion", "aspect"], keep="first", maintain_order=True
        )
        is_own = theme.is_not_null() & aspect.eq_missing(pl.col("own"))
        is_needed = aspect.is_not_null() | is_own | (pl.len().over("opinion") == 1)
        rows = rows.filter(is_needed).with_columns(theme=pl.when(is_own).then(theme))
        both = pl.concat([self.rows.filter(~is_changed), rows.select(self.rows.columns)])
        return both.sort("opinion", maintain_order=True).drop("opinion")


def _positions(table: pl.DataFrame, condition: pl.Expr) -> Ints:
    return table.with_columns(chosen=condition)["chosen"].arg_true().to_numpy()
