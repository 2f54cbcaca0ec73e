"""What is read by itself, a review or one answer of a survey, and what its box says of it."""

import numpy as np
import polars as pl

from crosstone.arrays import normalised
from crosstone.model.scorers import NEGATIVE, NEUTRAL, POSITIVE
from crosstone.reviews import SENTIMENTS, is_empty_answer
from crosstone.reviews.language import ENGLISH, detect_languages

# "Breakfast" under disliked is a complaint, yet "it was all lovely" there is still praise.
_BOX_ODDS = 4.0
_BOXES = {"liked": POSITIVE, "disliked": NEGATIVE}
_PARTS = ("title", "body", *_BOXES)


def with_languages(fields: pl.DataFrame) -> pl.DataFrame:
    """Reviews with a `text` and a `language` column, both of strings."""
    fields = fields.with_columns(pl.col("text").cast(pl.String))
    if "language" in fields.columns:
        return fields.with_columns(pl.col("language").cast(pl.String).fill_null(ENGLISH))
    languages = detect_languages(fields["text"].fill_null("").to_list())
    return fields.with_columns(language=pl.Series(languages, dtype=pl.String))


def passages(fields: pl.DataFrame) -> pl.DataFrame:
    """The columns record, question, text, language, the parts of the text, and tone.

    The tone is the sentiment of the whole passage, where that is known.
    """
    known = {"body": "text"} | {name: name for name in fields.columns}
    reviews = with_languages(fields)
    reviews = reviews.select(
        pl.int_range(1, pl.len() + 1).alias("record"),
        "text",
        "language",
        *(_column(known.get(name)).alias(name) for name in (*_PARTS, "question")),
        tone=_column(known.get("sentiment")),
    )
    if "answers" not in fields.columns or fields["answers"].null_count() == fields.height:
        return reviews
    in_survey = fields["answers"].is_not_null()
    answers = reviews.with_columns(fields["answers"]).filter(
        in_survey, pl.col("text").is_not_null()
    )
    answer = pl.col("answers").struct
    answers = answers.with_columns(pl.when(pl.col("answers").list.len() == 1).then("tone"))
    answers = answers.explode("answers").with_columns(
        answer.field("question", "text"),
        *(pl.when(answer["box"] == box).then(answer["text"]).alias(box) for box in _BOXES),
        title=_column(None),
        body=answer["text"],
    )
    both = [reviews.filter(~in_survey), answers.drop("answers")]
    return pl.concat(both).sort("record", maintain_order=True)


def _column(name: str | None) -> pl.Expr:
    return (pl.col(name) if name else pl.lit(None)).cast(pl.String)


def in_boxes(statements: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    """What would be neutral elsewhere leans the way of its box, which is then its tone too.

    `sources` has the passage of each statement.
    """
    weights = statements.select(SENTIMENTS).to_numpy(writable=True)
    words = statements["clause"].str.strip_chars_end(".")
    # Where every part is empty, the text is the reader's stand-in and not the reviewer's words.
    is_empty = pl.lit(sources.select(pl.all_horizontal(pl.col(_PARTS).is_null())).to_series())
    tone, stated = pl.lit(sources["tone"]), pl.col("stated")
    for box, leaning in _BOXES.items():
        found = pl.select(pl.lit(sources[box]).str.contains(pl.lit(words), literal=True))
        inside = found.to_series().fill_null(False)
        rows = np.flatnonzero(inside.to_numpy())
        weights[rows, leaning] = _BOX_ODDS * weights[rows][:, [leaning, NEUTRAL]].sum(axis=1)
        is_empty |= is_empty_answer(pl.when(inside).then("clause"), box)
        stated = pl.when(inside).then(1.0).otherwise(stated)
        tone = pl.when(inside).then(pl.lit(SENTIMENTS[leaning])).otherwise(tone)
    leaning_rows = pl.DataFrame(normalised(weights), SENTIMENTS, orient="row")
    return statements.with_columns(*leaning_rows, tone=tone, stated=stated).filter(~is_empty)
