"""The opinions and the themes as the corrections so far have left them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from crosstone.arrays import Floats, Ints
from crosstone.files.spool import Spool
from crosstone.insights.aspects import AspectModel
from crosstone.insights.corrections.correction import Correction
from crosstone.insights.corrections.quotes import plain, ways_of_saying
from crosstone.insights.corrections.space import Space
from crosstone.insights.themes import Subject, Themes
from crosstone.parts import Parts

# The rows of one opinion follow each other, and differ only in their aspects.
_SAID = pl.col("record", "quote", "target", "kind", "question", "sentiment")
_OPINION = pl.any_horizontal(_SAID.ne_missing(_SAID.shift())).cum_sum() - 1
_CORRECTED = ("kind", "sentiment", "typicality", "vague")
# A large file has ten million opinions, so each name takes four bytes and no text is among these.
_STATE = {
    **{name: pl.col(name) for name in ("opinion", "typicality", "vague")},
    **{
        name: pl.col(name).cast(pl.Categorical)
        for name in ("question", "theme", "kind", "sentiment")
    },
    "record": pl.col("record").cast(pl.UInt32),
    "aspect": pl.when(pl.col("theme").is_not_null()).then("aspect").cast(pl.Categorical),
    "lost": pl.lit(None, pl.Categorical),
    **dict.fromkeys(("pinned", "changed"), pl.lit(False)),
}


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
        words: Each opinion's `quote`, and the same as `plain` text.
        themes: A row for each of the `centres`. `origin` stays the same under any name.
        steps: What a saved model needs in order to give the same themes.
        earlier: The steps of last time, whose added themes keep their centres.
    """

    rows: Parts
    opinions: pl.DataFrame
    words: Parts
    space: Space
    themes: pl.DataFrame
    centres: Floats
    steps: Sequence[Step] = ()
    earlier: Sequence[Step] = ()
    questions: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, rows: Parts, model: AspectModel | None, earlier: Sequence[Step] = ()) -> "Ledger":
        """From what `model.opinions` gave, with or without vectors."""
        themes, subject = (model.themes, model.subject) if model else (Themes(), Subject())
        spool, count = Spool(), 0
        numbers, words, states = [], [], []
        for part in rows:
            numbers.append(part.select(opinion=(_OPINION + count).cast(pl.UInt32)))
            opinions = _standing(part.hstack(numbers[-1]))
            said = opinions.select("quote", pl.selectors.by_name("vector", require_all=False))
            words.append(Parts.of([said.with_columns(plain=plain(said["quote"]))], spool))
            states.append(opinions.select(**_STATE))
            count += opinions.height
        quotes = Parts.concat(words)
        vectors = quotes["vector"].to_numpy() if "vector" in quotes.schema and count else None
        space = Space(quotes.select("quote"), vectors, themes, subject)
        table = themes.table.select("question", "kind", "theme", "aspect")
        table = table.with_columns(origin=pl.int_range(pl.len()).cast(pl.String))
        questions = table["question"].drop_nulls().unique().to_list()
        rows, state = rows.drop("vector").beside(numbers, spool), pl.concat(states)
        return cls(
            rows, state, quotes.drop("vector"), space, table, themes.centres, (), earlier, questions
        )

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

    def saying(self, words: str, *conditions: pl.Expr, in_part: bool = False) -> Ints:
        """The numbers of those that also have these words, in the closest way that any has them."""
        for way in ways_of_saying(words, in_part):
            has_them = self.words.select("plain").compute(way).to_series()
            if len(found := self.where(pl.lit(has_them), *conditions)):
                break
        return found

    def quoted(self, chosen: Ints) -> pl.DataFrame:
        """These opinions with their words."""
        opinions = self.opinions[chosen].cast({pl.Categorical: pl.String})
        return opinions.hstack(self.words.gather(chosen))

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

    def table(self) -> Parts:
        """The corrected opinions, with a row for each aspect as `AspectModel.opinions` gives."""
        changed = self.opinions.filter("changed")
        return Parts.of(_corrected(part, changed) for part in self.rows)


def _standing(rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each opinion: the one with the theme, or else the first."""
    numbers, is_themed = rows["opinion"].to_numpy(), rows["theme"].is_not_null().to_numpy()
    _, standing, places = np.unique(numbers, return_index=True, return_inverse=True)
    standing[places[is_themed]] = np.flatnonzero(is_themed)
    return rows[standing]


def _corrected(part: pl.DataFrame, changed: pl.DataFrame) -> pl.DataFrame:
    numbers = pl.lit(part["opinion"])
    changed = changed.filter(pl.col("opinion").is_between(numbers.min(), numbers.max()))
    changed = changed.cast({pl.Categorical: pl.String})
    is_changed = pl.col("opinion").is_in(changed["opinion"].implode())
    new = changed.select("opinion", "theme", "lost", "pinned", *_CORRECTED, own="aspect")
    old = part.filter(is_changed).drop("theme", *_CORRECTED)
    rows = old.join(new, "opinion", maintain_order="left").with_columns(
        confidence=pl.when("pinned").then(1.0).otherwise("confidence")
    )
    aspect, theme = pl.col("aspect"), pl.col("theme")
    kept = rows.with_columns(pl.when(aspect.ne_missing(pl.col("lost"))).then(aspect))
    own = rows.filter(theme.is_not_null()).with_columns(aspect="own")
    rows = pl.concat([kept, own]).unique(["opinion", "aspect"], keep="first", maintain_order=True)
    is_own = theme.is_not_null() & aspect.eq_missing(pl.col("own"))
    is_needed = aspect.is_not_null() | is_own | (pl.len().over("opinion") == 1)
    rows = rows.filter(is_needed).with_columns(theme=pl.when(is_own).then(theme))
    both = pl.concat([part.filter(~is_changed), rows.select(part.columns)])
    return both.sort("opinion", maintain_order=True).drop("opinion")


def _positions(table: pl.DataFrame, condition: pl.Expr) -> Ints:
    return table.with_columns(chosen=condition)["chosen"].arg_true().to_numpy()
