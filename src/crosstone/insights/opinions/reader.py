"""Which model reads a review's opinions, and how much of a long one."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from crosstone.encoders.selection import most_telling
from crosstone.insights.opinions.decoding import SCHEMA, statements
from crosstone.insights.opinions.kinds import with_kinds
from crosstone.insights.opinions.passages import in_boxes, passages
from crosstone.insights.opinions.tagging import doubt_threshold, tag
from crosstone.model.adapted import AdaptedModel
from crosstone.model.routing import ENGLISH_ROUTE, MULTILINGUAL_LANGUAGES
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.clauses import split_clauses
from crosstone.reviews.language import UNDETERMINED

_BOX_NAME = "^(?:Liked|Disliked)(?:: |$)"
# The characters of one review that are kept for opinions. A clause costs its own, the teacher's
# prompt and the name of each emoji. docs/models.md states the same figures.
_REVIEW_BUDGET, _CLAUSE_COST, _EMOJI_COST = 20_000, 40, 30


@dataclass(frozen=True)
class OpinionReader:
    """The trained encoder reads English. `clause_model` scores whole clauses of other languages."""

    clause_model: AdaptedModel
    #: If set, the compact tagger reads English first, and keeps the windows that it doubts less.
    ask_encoder_above: float | None = None

    @property
    def hasty(self) -> bool:
        return self.ask_encoder_above is not None

    def with_compact_tagger(self, sample: pl.DataFrame, share: float) -> "OpinionReader":
        """The encoder is left about this `share` of the English in reviews like the `sample`."""
        english = passages(sample).filter(pl.col("language").is_in(ENGLISH_ROUTE))["text"]
        threshold = doubt_threshold(english.drop_nulls().to_list(), share)
        return replace(self, ask_encoder_above=threshold)

    def with_encoder_alone(self) -> "OpinionReader":
        return replace(self, ask_encoder_above=None)

    def read(self, fields: pl.DataFrame) -> pl.DataFrame:
        """A row for each clause and target, in order. No review affects another's rows.

        Besides those of `statements` and of `with_kinds`, the columns are `record` (from 1),
        `question`, `language`, `foreign`, `readable` (by some encoder), and two numbers:
        `passage` and `clause_id`.
        """
        sources = passages(fields)
        by_network = pl.col("language").is_in(ENGLISH_ROUTE)
        found = pl.concat(
            [
                _tagged(
                    sources.select(pl.when(by_network).then("text"))["text"], self.ask_encoder_above
                ),
                self._scored(sources.with_columns(pl.when(~by_network).then("text"))),
            ]
        ).sort("passage", maintain_order=True)
        sources = sources[found["passage"] - 1]
        found = found.hstack(sources.select("record", "question", "language")).with_columns(
            pl.col("clause", "quote").str.replace(_BOX_NAME, ""),
            foreign=~pl.col("language").is_in(ENGLISH_ROUTE),
            readable=pl.col("language").is_in(MULTILINGUAL_LANGUAGES),
        )
        # Words in no known language, such as romanised Hindi, give no opinion. Emoji do.
        clause = pl.col("clause").str
        is_unread = (pl.col("language") == UNDETERMINED) & (clause.count_matches(r"\p{L}+") > 3)
        found = in_boxes(found, sources).filter(clause.contains(r"[\p{L}\p{So}]"), ~is_unread)
        return with_kinds(found).with_columns(clause_id=pl.struct("passage", "start").rle_id())

    def _scored(self, fields: pl.DataFrame) -> pl.DataFrame:
        clauses = _within_budget(split_clauses(fields["text"]).rename({"record": "passage"}))
        said = clauses.select("clause", language=fields["language"].gather(clauses["passage"] - 1))
        distinct = said.unique(maintain_order=True).with_row_index()
        copies = said.join(distinct, on=said.columns, how="left", maintain_order="left")["index"]
        texts, languages = (distinct[name].to_list() for name in said.columns)
        scores = self.clause_model.scores_in(texts, languages)
        probabilities = pl.DataFrame(
            scores.probabilities[copies.to_numpy()], SENTIMENTS, orient="row"
        )
        rows = clauses.hstack(probabilities).with_columns(
            start=pl.int_range(pl.len()),
            quote="clause",
            target=None,
            subject=None,
            request=0.0,
            stated=1.0,
        )
        return rows.drop_nans().select(pl.col(name).cast(kind) for name, kind in SCHEMA.items())


def _tagged(texts: pl.Series, ask_encoder_above: float | None) -> pl.DataFrame:
    distinct = texts.drop_nulls().unique(maintain_order=True)
    if distinct.is_empty():
        return pl.DataFrame(schema=SCHEMA)
    said = _within_budget(statements(tag(distinct.to_list(), ask_encoder_above)))
    return _for_each_copy(said, distinct, texts)


def _for_each_copy(said: pl.DataFrame, distinct: pl.Series, texts: pl.Series) -> pl.DataFrame:
    """The statements of the `distinct` texts, at every passage of `texts` that has one of them."""
    originals = texts.replace_strict(distinct, np.arange(1, len(distinct) + 1), default=None)
    copies = pl.DataFrame({"passage": np.arange(1, len(texts) + 1), "original": originals})
    return copies.join(
        said.rename({"passage": "original"}), on="original", maintain_order="left_right"
    ).drop("original")


def _within_budget(clauses: pl.DataFrame) -> pl.DataFrame:
    """A very long review keeps only its most telling clauses."""
    text = pl.col("clause").str
    cost = text.len_chars() + _CLAUSE_COST + _EMOJI_COST * text.count_matches(r"\p{So}")
    costed = clauses.select("passage", "clause", cost=cost).with_row_index()
    too_long = costed.filter(pl.col("cost").sum().over("passage") > _REVIEW_BUDGET)
    is_kept = np.ones(clauses.height, bool)
    for review in too_long.partition_by("passage"):
        rows = review["index"].to_numpy()
        chosen = most_telling(review["clause"].to_list(), review["cost"].to_numpy(), _REVIEW_BUDGET)
        is_kept[rows] = False
        is_kept[rows[chosen]] = True
    return clauses.filter(is_kept)
