"""Which model reads a review's opinions, and what its liked and disliked boxes add."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from crosstone.arrays import normalised
from crosstone.encoders.selection import most_telling
from crosstone.encoders.trained import TrainedEncoder
from crosstone.insights.opinions.decoding import statements
from crosstone.model.adapted import AdaptedModel
from crosstone.model.routing import ENGLISH_ROUTE
from crosstone.model.scorers import NEGATIVE, NEUTRAL, POSITIVE
from crosstone.reviews import SENTIMENTS
from crosstone.reviews.clauses import split_clauses
from crosstone.reviews.language import ENGLISH, UNDETERMINED, detect_languages

_SCHEMA = {
    **dict.fromkeys(("record", "start"), pl.Int64),
    **dict.fromkeys(("clause", "quote", "target", "subject"), pl.String),
    **dict.fromkeys(("request", *SENTIMENTS), pl.Float64),
}
# "Breakfast" under disliked is a complaint, yet "it was all lovely" there is still praise.
_BOX_ODDS = 4.0
_BOX_NAME = "^(?:Liked|Disliked)(?:: |$)"
_EMPTY_ANSWER = (
    r"(?i)^(?:absolutely |really |there (?:is|was) )?(?:nothing|none|nil|n/?a)"
    r"(?: (?:really|much|at all|in particular|to \w+(?: about)?))*\W*$"
)
# The characters of one review that are kept for opinions. A clause costs its own, the teacher's
# prompt and the name of each emoji. docs/models.md states the same figures.
_REVIEW_BUDGET, _CLAUSE_COST, _EMOJI_COST = 20_000, 40, 30


@dataclass(frozen=True)
class OpinionReader:
    """The trained encoder reads English. `clause_model` scores whole clauses of other languages.

    If `hasty`, it scores the English ones too, so that no opinion has a target.
    """

    clause_model: AdaptedModel
    hasty: bool = False

    def read(self, fields: pl.DataFrame) -> pl.DataFrame:
        """A row for each clause and target, in order. No review affects another's rows.

        The columns are `record` (from 1), those of a `Statement`, `language` and `foreign`.
        """
        fields = with_languages(fields)
        by_network = pl.col("language").is_in(ENGLISH_ROUTE) & (not self.hasty)
        found = pl.concat(
            [
                _tagged(fields.select(pl.when(by_network).then("text"))["text"]),
                self._scored(fields.with_columns(pl.when(~by_network).then("text"))),
            ]
        ).sort("record", maintain_order=True)
        spoken = fields["language"].gather(found["record"] - 1)
        found = found.with_columns(
            pl.col("clause", "quote").str.replace(_BOX_NAME, ""),
            language=spoken,
            foreign=~spoken.is_in(ENGLISH_ROUTE),
        )
        # Words in no known language, such as romanised Hindi, give no opinion. Emoji do.
        clause = pl.col("clause").str
        is_unread = (pl.col("language") == UNDETERMINED) & (clause.count_matches(r"\p{L}+") > 3)
        return _in_boxes(found.filter(clause.contains(r"[\p{L}\p{So}]"), ~is_unread), fields)

    def _scored(self, fields: pl.DataFrame) -> pl.DataFrame:
        clauses = _within_budget(split_clauses(fields["text"]))
        said = clauses.select("clause", language=fields["language"].gather(clauses["record"] - 1))
        distinct = said.unique(maintain_order=True).with_row_index()
        copies = said.join(distinct, on=said.columns, how="left", maintain_order="left")["index"]
        scores = self.clause_model.scores_in(*(distinct[name].to_list() for name in said.columns))
        probabilities = pl.DataFrame(
            scores.probabilities[copies.to_numpy()], SENTIMENTS, orient="row"
        )
        rows = clauses.hstack(probabilities).with_columns(
            start=pl.int_range(pl.len()), quote="clause", target=None, subject=None, request=0.0
        )
        return rows.drop_nans().select(pl.col(name).cast(kind) for name, kind in _SCHEMA.items())


def with_languages(fields: pl.DataFrame) -> pl.DataFrame:
    """Reviews with a `text` and a `language` column, both of strings."""
    fields = fields.with_columns(pl.col("text").cast(pl.String))
    if "language" in fields.columns:
        return fields.with_columns(pl.col("language").cast(pl.String).fill_null(ENGLISH))
    languages = detect_languages(fields["text"].fill_null("").to_list())
    return fields.with_columns(language=pl.Series(languages, dtype=pl.String))


def _tagged(texts: pl.Series) -> pl.DataFrame:
    distinct = texts.drop_nulls().unique(maintain_order=True).to_list()
    tagged = TrainedEncoder().tag(distinct) if distinct else []
    said = {text: list(statements(text, t)) for text, t in zip(distinct, tagged, strict=True)}
    rows = [
        (record, *statement[:-1], *statement.polarity.tolist())
        for record, text in enumerate(texts, 1)
        for statement in said.get(text, ())
    ]
    return _within_budget(pl.DataFrame(rows, _SCHEMA, orient="row"))


def _within_budget(clauses: pl.DataFrame) -> pl.DataFrame:
    """A very long review keeps only its most telling clauses."""
    text = pl.col("clause").str
    cost = text.len_chars() + _CLAUSE_COST + _EMOJI_COST * text.count_matches(r"\p{So}")
    costed = clauses.select("record", "clause", cost=cost).with_row_index()
    too_long = costed.filter(pl.col("cost").sum().over("record") > _REVIEW_BUDGET)
    is_kept = np.ones(clauses.height, bool)
    for review in too_long.partition_by("record"):
        rows = review["index"].to_numpy()
        chosen = most_telling(review["clause"].to_list(), review["cost"].to_numpy(), _REVIEW_BUDGET)
        is_kept[rows] = False
        is_kept[rows[chosen]] = True
    return clauses.filter(is_kept)


def _in_boxes(found: pl.DataFrame, fields: pl.DataFrame) -> pl.DataFrame:
    """What would be neutral elsewhere leans the way of its box."""
    if not {"liked", "disliked"} <= set(fields.columns):
        return found
    boxes = fields.select(pl.col("^(title|body|liked|disliked)$").cast(pl.String))
    boxes = boxes[found["record"] - 1]
    words = pl.lit(found["clause"]).str.strip_chars_end(".")
    inside = boxes.select(pl.col("liked", "disliked").str.contains(words, literal=True))
    inside = inside.fill_null(False)
    weights = found.select(SENTIMENTS).to_numpy(writable=True)
    for rows, leaning in zip(inside.to_numpy().T, (POSITIVE, NEGATIVE), strict=True):
        weights[rows, leaning] = _BOX_ODDS * weights[rows][:, [leaning, NEUTRAL]].sum(axis=1)
    is_empty = (inside["liked"] | inside["disliked"]) & found["clause"].str.contains(_EMPTY_ANSWER)
    if "body" in boxes.columns:
        # Where every box is empty, the text is the reader's stand-in and not the reviewer's words.
        is_empty |= boxes.select(pl.all_horizontal(pl.all().is_null())).to_series()
    leaning_rows = pl.DataFrame(normalised(weights), SENTIMENTS, orient="row")
    return found.with_columns(leaning_rows).filter(~is_empty)
