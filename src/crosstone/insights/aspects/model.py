"""A fitted set of aspects, which turns reviews into opinions."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import polars as pl

from crosstone.arrays import Floats
from crosstone.files import PathLike
from crosstone.insights.aspects.estimates import with_estimates
from crosstone.insights.aspects.keywords import Mentions, mentions
from crosstone.insights.aspects.matching import Matcher
from crosstone.insights.aspects.meanings import spelled_out
from crosstone.insights.aspects.recall import Recall
from crosstone.insights.aspects.spec import Aspect, write_spec
from crosstone.insights.opinions import MENTION, OpinionReader
from crosstone.insights.themes import Clauses, Subject, Themes
from crosstone.model.adapted import AdaptedModel
from crosstone.progress import progress
from crosstone.reviews import SENTIMENTS
from crosstone.storage import Stored

#: The columns of aspects.csv.
OPINION_COLUMNS = pl.Schema(
    {
        "record": pl.Int64(),
        **dict.fromkeys(("aspect", "sentiment"), pl.String()),
        "confidence": pl.Float64(),
        **dict.fromkeys(("quote", "target", "kind", "theme", "question"), pl.String()),
    }
)
NO_OPINIONS = pl.DataFrame(schema={**OPINION_COLUMNS, "vague": bool, "typicality": float})

_CHUNK_CHARS = 500_000
# The chance of an aspect that a clause has only through its theme.
_BY_THEME = 0.6


@dataclass(frozen=True)
class AspectModel:
    """Safe to share between threads. A review's opinions never depend on its batch."""

    aspects: Sequence[Aspect]
    matcher: Matcher
    reader: OpinionReader
    themes: Themes
    subject: Subject
    #: The aspects that the user took out of the file, which must not be discovered again.
    deleted: Sequence[str] = ()
    #: The encoder reads the listed clauses that are this doubtful. None: it reads every clause.
    least_doubt: float | None = None
    recall: Recall | None = field(default=None, compare=False, repr=False)

    @property
    def names(self) -> list[str]:
        return [aspect.name for aspect in self.aspects]

    @property
    def discovered(self) -> list[str]:
        """The names that the user did not give."""
        return self.places[self.matcher.given :]

    @property
    def places(self) -> list[str]:
        """The names, and then those of the aspects that only themes sit under."""
        return list(dict.fromkeys([*self.names, *self.themes.table["aspect"].drop_nulls()]))

    def opinions(self, fields: pl.DataFrame, with_vectors: bool = False) -> pl.DataFrame:
        """Find the opinions in reviews.

        Parameters
        ----------
        fields : polars.DataFrame
            `Reviews.fields`, or any frame with a `text` column.
        with_vectors : bool, default False
            Whether to add `vector`: each opinion's place in the space of the themes.

        Returns
        -------
        polars.DataFrame
            A row for each opinion and aspect, with the columns of aspects.csv and two more: `vague`
            marks a bare verdict, and `typicality` is the closeness to the theme's centre.
        """
        lengths = fields["text"].cast(pl.String).str.len_chars().fill_null(0).to_numpy()
        chunk_numbers = np.cumsum(lengths + 100, dtype=np.int64) // _CHUNK_CHARS
        starts = [0, *(np.flatnonzero(np.diff(chunk_numbers)) + 1).tolist()]
        found = []
        with progress("Finding opinions", total=fields.height) as bar:
            for start, end in zip(starts, [*starts[1:], fields.height], strict=True):
                chunk = self._on_aspects(self._clauses(fields[start:end]), with_vectors)
                found.append(chunk.with_columns(pl.col("record") + start))
                bar.update(end - start)
        return pl.concat(found)

    def _clauses(self, fields: pl.DataFrame) -> Clauses:
        if self.recall is None:
            return Clauses(self.reader.read(fields), self.subject)
        return Clauses(self.recall.read(self.reader, fields), self.subject, self.recall.memory)

    def _on_aspects(self, clauses: Clauses, with_vectors: bool) -> pl.DataFrame:
        """A row for each statement and aspect. That of its theme's own aspect has the theme."""
        searched = Mentions(clauses.table["about"])
        if self.least_doubt is not None:
            clauses = with_estimates(clauses, searched, self.themes, self.matcher, self.least_doubt)
        statements, chances = self.themes.assign(clauses), self._chances(clauses, searched)
        sentiments = statements.select(SENTIMENTS).to_numpy()
        sentiment = pl.Series("sentiment", SENTIMENTS).gather(sentiments.argmax(axis=1))
        is_opinion = ((statements["kind"] != MENTION) | (sentiment != "neutral")).to_numpy()
        if self.matcher.whole is not None:
            # Otherwise all narration would be a neutral opinion on the thing reviewed.
            chances[:, self.matcher.whole] *= is_opinion
        names = pl.Series("aspect", [*self.places, None], pl.String)
        chances = np.pad(chances, [(0, 0), (0, len(names) - chances.shape[1])])
        own = statements["aspect"].cast(pl.Enum(self.places)).to_physical().to_numpy()
        is_own = own[:, None] == np.arange(len(names))
        chances = np.maximum(chances, is_own * _BY_THEME)
        is_worth_a_row = is_opinion | statements["target"].is_not_null().to_numpy()
        chances[:, -1] = (chances.max(axis=1) <= 0.5) & is_worth_a_row
        rows, columns = np.nonzero(chances > 0.5)
        confidence = chances[rows, columns] * sentiments.max(axis=1)[rows]
        opinions = statements[rows].select(
            "record",
            names.gather(columns),
            sentiment.gather(rows),
            pl.Series("confidence", confidence.round(4)),
            *("quote", "target", "kind"),
            pl.when(pl.Series(is_own[rows, columns])).then("theme"),
            *("question", "vague", "typicality"),
        )
        if not with_vectors:
            return opinions
        vectors = self.themes.vectors(clauses).astype(np.float16)
        return opinions.with_columns(vector=pl.Series(vectors[rows]))

    def _chances(self, clauses: Clauses, searched: Mentions) -> Floats:
        """An aspect goes to the targets that name it, or else to those that name none."""
        clause, starts = clauses.rows, np.flatnonzero(np.diff(clauses.rows, prepend=-1))
        chances = self.matcher.chances(clauses, searched)[clause]
        named = mentions(clauses.statements["target"], self.matcher.keywords)
        is_free = ~named.any(axis=1, keepdims=True)
        is_claimed, has_free = (np.logical_or.reduceat(x, starts)[clause] for x in (named, is_free))
        return np.asarray(chances * np.where(is_claimed, named, is_free | ~has_free))

    def write_file(self, path: PathLike) -> None:
        """Write the aspects as TOML, to edit and pass back as `spec`."""
        write_spec(list(map(spelled_out, self.aspects)), path, self.deleted)

    def to_stored(self) -> Stored:
        """Examples are left out, since users copy them from reviews."""
        aspects = [asdict(replace(aspect, examples=())) for aspect in self.aspects]
        sentiment = self.reader.clause_model.to_stored()
        parts = {"matcher": self.matcher.to_stored(), "sentiment": sentiment}
        subject = sorted(self.subject.checksums)
        settings = {"aspects": aspects, "subject": subject}
        settings["ask_encoder_above"] = self.reader.ask_encoder_above
        settings |= {"deleted": list(self.deleted), "least_doubt": self.least_doubt}
        if self.themes.is_fitted:
            parts["themes"] = self.themes.to_stored()
        return Stored(settings, parts=parts)

    @classmethod
    def from_stored(cls, stored: Stored) -> "AspectModel":
        aspects = [
            Aspect(entry["name"], entry["description"], tuple(entry["keywords"]))
            for entry in stored.settings["aspects"]
        ]
        sentiment = AdaptedModel.from_stored(stored.parts["sentiment"])
        reader = OpinionReader(sentiment, stored.settings.get("ask_encoder_above"))
        themes = (
            Themes.from_stored(stored.parts["themes"]) if "themes" in stored.parts else Themes()
        )
        subject = Subject(frozenset(stored.settings.get("subject", ())))
        matcher = Matcher.from_stored(stored.parts["matcher"])
        deleted, doubt = stored.settings.get("deleted", ()), stored.settings.get("least_doubt")
        return cls(aspects, matcher, reader, themes, subject, deleted, doubt)
