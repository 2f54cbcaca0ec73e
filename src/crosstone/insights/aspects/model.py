"""A fitted set of aspects, which turns reviews into opinions."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import polars as pl

from crosstone.arrays import Floats
from crosstone.files import PathLike
from crosstone.insights.aspects.keywords import mentions
from crosstone.insights.aspects.matching import Matcher
from crosstone.insights.aspects.meanings import spelled_out
from crosstone.insights.aspects.spec import Aspect, write_spec
from crosstone.insights.opinions import OpinionReader
from crosstone.model.adapted import AdaptedModel
from crosstone.model.scorers import NEUTRAL
from crosstone.progress import progress
from crosstone.reviews import SENTIMENTS
from crosstone.storage import Stored

_CHUNK_CHARS = 500_000
# F1 is greatest at a threshold of half its own value, which is about 0.8.
_REQUEST = 0.4
#: Each sentiment's kind of opinion, and the kind that any of them may be instead.
_KINDS = ("complaint", "mention", "praise", "request")


class AspectModel:
    """Safe to share between threads. A review's opinions never depend on its batch."""

    def __init__(self, aspects: Sequence[Aspect], matcher: Matcher, reader: OpinionReader) -> None:
        self._aspects, self._matcher, self._reader = list(aspects), matcher, reader
        self.names = [aspect.name for aspect in aspects]
        #: The names that the user did not give.
        self.discovered = self.names[matcher.given :]

    def opinions(self, fields: pl.DataFrame) -> pl.DataFrame:
        """Find the opinions in reviews.

        Parameters
        ----------
        fields : polars.DataFrame
            `Reviews.fields`, or any frame with a `text` column.

        Returns
        -------
        polars.DataFrame
            A row for each opinion and aspect, with the columns of aspects.csv. `polarity` is the
            probability of positive less that of negative.
        """
        lengths = fields["text"].cast(pl.String).str.len_chars().fill_null(0).to_numpy()
        chunk_numbers = np.cumsum(lengths + 100, dtype=np.int64) // _CHUNK_CHARS
        starts = [0, *(np.flatnonzero(np.diff(chunk_numbers)) + 1).tolist()]
        found = []
        with progress("Finding opinions", total=fields.height) as bar:
            for start, end in zip(starts, [*starts[1:], fields.height], strict=True):
                chunk = self._opinions(self._reader.read(fields[start:end]))
                found.append(chunk.with_columns(pl.col("record") + start))
                bar.update(end - start)
        return pl.concat(found)

    def _opinions(self, statements: pl.DataFrame) -> pl.DataFrame:
        sentiments = statements.select(SENTIMENTS).to_numpy()
        likeliest, certainty = sentiments.argmax(axis=1), sentiments.max(axis=1)
        is_request = statements["request"].to_numpy() > _REQUEST
        is_opinion = (likeliest != NEUTRAL) | is_request
        chances = self._chances(statements)
        if self._matcher.whole is not None:
            # Otherwise all narration would be a neutral opinion on the thing reviewed.
            chances[:, self._matcher.whole] *= is_opinion
        matches = chances > 0.5
        is_worth_a_row = is_opinion | statements["target"].is_not_null().to_numpy()
        matches = np.column_stack([matches, ~matches.any(axis=1) & is_worth_a_row])
        chances = np.column_stack([chances, np.ones(len(chances))])
        rows, columns = np.nonzero(matches)
        found = statements[rows]
        return pl.DataFrame(
            {
                "record": found["record"],
                "aspect": pl.Series([*self.names, None], dtype=pl.String).gather(columns),
                "sentiment": pl.Series(SENTIMENTS).gather(likeliest[rows]),
                "confidence": (chances[rows, columns] * certainty[rows]).round(4),
                "quote": found["quote"],
                "target": found["target"],
                "kind": pl.Series(_KINDS).gather(np.where(is_request, 3, likeliest)[rows]),
                "polarity": found["positive"] - found["negative"],
            }
        )

    def _chances(self, statements: pl.DataFrame) -> Floats:
        """An aspect goes to the targets that name it, or else to those that name none."""
        is_first = statements.select(pl.struct("record", "start").is_first_distinct()).to_series()
        starts, clause = is_first.arg_true().to_numpy(), is_first.to_numpy().cumsum() - 1
        chances = self._matcher.chances(statements.filter(is_first))[clause]
        named = mentions(statements["target"].fill_null(""), self._matcher.keywords)
        is_free = ~named.any(axis=1, keepdims=True)
        is_claimed, has_free = (np.logical_or.reduceat(x, starts)[clause] for x in (named, is_free))
        return np.asarray(chances * np.where(is_claimed, named, is_free | ~has_free))

    def write_file(self, path: PathLike) -> None:
        """Write the aspects as TOML, to edit and pass back as `spec`."""
        write_spec(list(map(spelled_out, self._aspects)), path)

    def to_stored(self) -> Stored:
        """Examples are left out, since users copy them from reviews."""
        aspects = [asdict(replace(aspect, examples=())) for aspect in self._aspects]
        sentiment = self._reader.clause_model.to_stored()
        parts = {"matcher": self._matcher.to_stored(), "sentiment": sentiment}
        return Stored({"aspects": aspects, "hasty": self._reader.hasty}, parts=parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "AspectModel":
        aspects = [
            Aspect(entry["name"], entry["description"], tuple(entry["keywords"]))
            for entry in stored.settings["aspects"]
        ]
        sentiment = AdaptedModel.from_stored(stored.parts["sentiment"])
        reader = OpinionReader(sentiment, stored.settings.get("hasty", False))
        return cls(aspects, Matcher.from_stored(stored.parts["matcher"]), reader)
