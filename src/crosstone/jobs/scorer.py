"""The one predictor behind the command, the server and Ray."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Self

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.forks import check_polars
from crosstone.methods.fitted import Model
from crosstone.model.loading import load
from crosstone.reviews.cells import text_series
from crosstone.reviews.columns import TextColumns
from crosstone.reviews.texts import text_fields

#: Which stage of the model answered: counted in summaries, and never written out.
STAGE = "stage"

_PARTS = ("title", "body", "liked", "disliked", "answers")
_BARE_TEXT = TextColumns(["text"], title=None, liked=[], disliked=[], by_name=True)


class Scorer:
    """Texts to the columns of reviews.csv. `opinions` adds what is said on what."""

    def __init__(self, model: PathLike | Model, opinions: bool = False) -> None:
        self.model = model if isinstance(model, Model) else load(model)
        #: The columns of the reader's `fields` that a result depends on.
        self.fields = ["text", "note", *(_PARTS * opinions)]
        self._opinions = None
        if opinions:
            if "aspects" not in self.model.attachments:
                raise CrosstoneError(
                    "This model has no aspects. Use the model folder that `crosstone analyze` "
                    "writes, or don't ask for aspects and opinions."
                )
            from crosstone.insights.aspects import AspectModel
            from crosstone.insights.corrections import Kept

            aspects = AspectModel.from_stored(self.model.attachments["aspects"])
            self._opinions = partial(Kept.of(self.model).opinions, aspects)

    def __call__(self, texts: Iterable[object]) -> pl.DataFrame:
        """A row for each text, which is read as a cell of a file would be."""
        check_polars()
        strings = (text if isinstance(text, str) else None for text in texts)
        fields, _ = text_fields(text_series("text", strings).to_frame(), _BARE_TEXT)
        columns, opinions = self._score(fields)
        if opinions is None:
            return columns.drop(STAGE)
        listed = opinions.group_by("record").agg(
            opinions=pl.struct(pl.exclude("record", "question"))
        )
        records = pl.select(record=pl.int_range(1, fields.height + 1))
        each = records.join(listed, "record", how="left", maintain_order="left")["opinions"]
        return columns.drop(STAGE).with_columns(each.fill_null([]))

    def score_fields(self, fields: pl.DataFrame) -> pl.DataFrame:
        """A row for each of the reader's, with its stage and without the list of opinions."""
        return self._score(fields)[0]

    def _score(self, fields: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame | None]:
        scores = self.model.scores_of_clean(fields["text"].fill_null("").to_list())
        columns, opinions = scores.frame(), None
        language = columns["language"]
        last = [
            language,
            fields["note"].fill_null(columns["note"]),
            pl.Series(STAGE, scores.stages.tolist(), pl.String),
        ]
        columns = columns.drop("language", "note")
        if self._opinions:
            from crosstone.insights.aspects import OPINION_COLUMNS, review_columns

            opinions = self._opinions(fields.with_columns(language, columns["sentiment"]))
            opinions = opinions.select(OPINION_COLUMNS.names())
            columns = columns.hstack(review_columns(opinions, fields.height)).with_columns(
                mixed=pl.when(pl.col("sentiment").is_not_null()).then("mixed")
            )
            last.append(columns.drop_in_place("themes"))
        return columns.hstack(last), opinions


@dataclass(frozen=True)
class Summary:
    """What a run scored. `resumed` rows had been scored by an earlier, interrupted run."""

    rows: int
    unscored: int
    classes: dict[str, int]
    stages: dict[str, int]
    resumed: int = 0

    @classmethod
    def of(cls, counts: Iterable[pl.DataFrame], resumed: int = 0) -> Self:
        """Add up the results of `tally`."""
        table = pl.concat(counts)
        classes, stages = (
            dict(table.drop_nulls("sentiment").group_by(by).agg(pl.sum("rows")).sort(by).rows())
            for by in ("sentiment", STAGE)
        )
        rows = int(table["rows"].sum())
        return cls(rows, rows - sum(classes.values()), classes, stages, resumed)


def tally(scored: pl.DataFrame) -> pl.DataFrame:
    """How many rows each class has at each stage."""
    return scored.group_by("sentiment", STAGE).agg(rows=pl.len().cast(pl.Int64))
