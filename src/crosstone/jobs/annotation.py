"""Scoring a whole file and finding its opinions, a batch at a time, here or on other machines."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import polars as pl

from crosstone.encoders.cache import forgetting
from crosstone.files.spool import Spool
from crosstone.insights.aspects import NO_OPINIONS, AspectModel
from crosstone.jobs.scorer import Scorer
from crosstone.methods.fitted import Model
from crosstone.parts import Parts
from crosstone.progress import progress
from crosstone.storage import Stored

#: The networks' outputs for this many characters are in memory at once.
BATCH_CHARS, _CHARS_PER_REVIEW = 2_000_000, 100
_KEY = pl.struct("text", "note").hash().alias("key")


class Batch(NamedTuple):
    """Consecutive records' `fields`, and the scores by `key` of any that have been scored."""

    fields: pl.DataFrame
    known: pl.DataFrame


class Annotated(NamedTuple):
    """A row of `scores` for each record of a batch, and the records' `opinions`."""

    scores: pl.DataFrame
    opinions: pl.DataFrame


@dataclass(frozen=True)
class Annotator:
    """What is done to each batch. No review's result depends on the others in it."""

    model: Model
    aspects: AspectModel | None
    with_vectors: bool

    def __call__(self, batch: Batch) -> Annotated:
        fields, opinions = batch.fields, NO_OPINIONS
        # Sentiment and opinions share one pass of the encoder.
        with forgetting():
            scores = _scores(self.model, fields, batch.known)
            if self.aspects:
                read = readable(fields.with_columns(scores))
                opinions = self.aspects.opinions(read, self.with_vectors)
        return Annotated(scores, opinions.with_columns(pl.col("record") + fields["record"][0] - 1))

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels to a worker as plain data."""
        aspects = self.aspects.to_stored() if self.aspects else None
        return _restored, (type(self.model), self.model.to_stored(), aspects, self.with_vectors)


def _restored(
    kind: type[Model], model: Stored, aspects: Stored | None, with_vectors: bool
) -> Annotator:
    found = AspectModel.from_stored(aspects) if aspects else None
    return Annotator(kind.from_stored(model), found, with_vectors)


#: As the built-in `map`: results in the order of the batches, of which it holds only a few.
Mapper: TypeAlias = Callable[[Annotator, Iterable[Batch]], Iterable[Annotated]]


def with_scores(model: Model, fields: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A sample with its scores, and the same scores as `annotate` takes them for `known`."""
    batches: list[pl.DataFrame] = []
    with progress("Scoring", total=fields.height) as bar:
        for batch in _batches(fields):
            batches.append(_scores(model, batch))
            bar.update(batch.height)
    scores = pl.concat(batches)
    return fields.with_columns(scores), scores.hstack(fields.select(_KEY)).unique("key")


def annotate(
    fields: Parts, annotator: Annotator, known: pl.DataFrame, mapper: Mapper
) -> tuple[Parts, Parts]:
    """The fields with their scores, and their opinions. No review's opinions span two parts."""
    batches = (
        Batch(batch, known.filter(pl.col("key").is_in(batch.select(_KEY).to_series().implode())))
        for part in fields
        for batch in _batches(part)
    )
    spool, scores, opinions = Spool(), [], []
    with progress("Going through the reviews", total=fields.height) as bar:
        for done in mapper(annotator, batches):
            scores.append(Parts.of([done.scores], spool))
            opinions.append(Parts.of([done.opinions], spool))
            bar.update(done.scores.height)
    return fields.beside(Parts.concat(scores), spool), Parts.concat(opinions)


def readable(fields: pl.DataFrame) -> pl.DataFrame:
    """A review that was left unscored gives no opinions either."""
    return fields.with_columns(text=pl.when(pl.col("sentiment").is_not_null()).then("text"))


def _batches(fields: pl.DataFrame) -> Iterator[pl.DataFrame]:
    cost = fields["text"].str.len_bytes().fill_null(0).cast(pl.Int64) + _CHARS_PER_REVIEW
    start = 0
    for rows in (cost.cum_sum() // BATCH_CHARS).unique_counts():
        yield fields[start : (start := start + rows)]


def _scores(model: Model, fields: pl.DataFrame, known: pl.DataFrame | None = None) -> pl.DataFrame:
    """A row for each record. Each distinct text is scored once, unless it is `known`."""
    keyed = fields.select("text", "note", _KEY)
    new, found = keyed.unique("key", maintain_order=True), []
    if known is not None:
        new, found = new.join(known, "key", "anti", maintain_order="left"), [known]
    if new.height:
        found.append(Scorer(model).score_fields(new).hstack(new.select("key")))
    scores = keyed.select("key").join(pl.concat(found), "key", "left", maintain_order="left")
    return scores.drop("key")
