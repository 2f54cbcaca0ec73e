"""A fitted set of aspects, which turns reviews into opinions."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import polars as pl

from crosstone.encoders.cache import caching
from crosstone.files import PathLike
from crosstone.insights.aspects.evidence import clauses_of, sentiments_of
from crosstone.insights.aspects.matching import Matcher
from crosstone.insights.aspects.meanings import spelled_out
from crosstone.insights.aspects.spec import Aspect, write_spec
from crosstone.model.adapted import AdaptedModel
from crosstone.model.scorers import NEUTRAL
from crosstone.progress import progress
from crosstone.reviews import SENTIMENTS
from crosstone.storage import Stored

_CHUNK_CHARS = 2_000_000


class AspectModel:
    """Safe to share between threads. A review's opinions never depend on its batch."""

    def __init__(
        self, aspects: Sequence[Aspect], matcher: Matcher, sentiment: AdaptedModel
    ) -> None:
        self._aspects, self._matcher = list(aspects), matcher
        #: The model that gives each clause its sentiment.
        self.sentiment = sentiment
        self.names = [aspect.name for aspect in aspects]
        #: The names that the user did not give.
        self.discovered = self.names[matcher.given :]

    def opinions(self, fields: pl.DataFrame) -> pl.DataFrame:
        """A row for each clause and aspect: record, aspect, sentiment, confidence and quote.

        `record` counts from 1, and `confidence` is that both aspect and sentiment are right.
        Praise or a complaint that is about none of the aspects has a null aspect.
        """
        lengths = fields["text"].cast(pl.String).str.len_chars().fill_null(0).to_numpy()
        chunk_numbers = np.cumsum(lengths + 100, dtype=np.int64) // _CHUNK_CHARS
        starts = [0, *(np.flatnonzero(np.diff(chunk_numbers)) + 1).tolist()]
        found = []
        with progress("Finding opinions", total=fields.height) as bar:
            for start, end in zip(starts, [*starts[1:], fields.height], strict=True):
                with caching():
                    chunk = self._opinions(clauses_of(fields[start:end]))
                found.append(chunk.with_columns(pl.col("record") + start))
                bar.update(end - start)
        return pl.concat(found)

    def _opinions(self, clauses: pl.DataFrame) -> pl.DataFrame:
        chances = self._matcher.chances(clauses)
        sentiments = sentiments_of(clauses, self.sentiment, matters=chances.max(axis=1) > 0.5)
        likeliest, certainty = sentiments.argmax(axis=1), sentiments.max(axis=1)
        is_polar = likeliest != NEUTRAL
        if self._matcher.whole is not None:
            # Otherwise all narration would be a neutral opinion on the thing reviewed.
            chances[:, self._matcher.whole] *= is_polar
        matches = chances > 0.5
        matches = np.column_stack([matches, ~matches.any(axis=1) & is_polar])
        chances = np.column_stack([chances, np.ones(len(chances))])
        rows, columns = np.nonzero(matches & ~np.isnan(certainty)[:, None])
        return pl.DataFrame(
            {
                "record": clauses["record"].gather(rows).cast(pl.Int64),
                "aspect": pl.Series([*self.names, None], dtype=pl.String).gather(columns),
                "sentiment": pl.Series(SENTIMENTS).gather(likeliest[rows]),
                "confidence": (chances[rows, columns] * certainty[rows]).round(4),
                "quote": clauses["quote"].gather(rows),
            }
        )

    def write_file(self, path: PathLike) -> None:
        """Write the aspects as TOML, to edit and pass back as `spec`."""
        write_spec(list(map(spelled_out, self._aspects)), path)

    def to_stored(self) -> Stored:
        """Examples are left out, since users copy them from reviews."""
        aspects = [asdict(replace(aspect, examples=())) for aspect in self._aspects]
        parts = {"matcher": self._matcher.to_stored(), "sentiment": self.sentiment.to_stored()}
        return Stored({"aspects": aspects}, parts=parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "AspectModel":
        aspects = [
            Aspect(entry["name"], entry["description"], tuple(entry["keywords"]))
            for entry in stored.settings["aspects"]
        ]
        sentiment = AdaptedModel.from_stored(stored.parts["sentiment"])
        return cls(aspects, Matcher.from_stored(stored.parts["matcher"]), sentiment)
