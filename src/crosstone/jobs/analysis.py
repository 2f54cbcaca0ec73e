"""The main job: from review exports to sentiment, aspects, findings and how far to trust them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl

from crosstone.encoders.memo import remembering
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.insights.aspects import AspectModel, Spec, check_spec, fit_aspects, review_columns
from crosstone.insights.checks import RANDOM, UNSURE, rows_to_check
from crosstone.insights.findings import Evidence, find, repeated
from crosstone.insights.trust import POLAR, assess
from crosstone.jobs.adaptation import Choices, adapt_default, read_sources
from crosstone.jobs.inputs import read_checked, read_target, several
from crosstone.jobs.outputs import plan_outputs
from crosstone.jobs.result import Analysis
from crosstone.jobs.scorer import STAGE, Scorer
from crosstone.methods.fitted import Model, probability_column
from crosstone.model.loading import load
from crosstone.model.sampling import shuffled_distinct
from crosstone.progress import progress
from crosstone.reviews import SENTIMENTS, Overrides

_CHUNK_ROWS = 20_000
# Up to here, what adaptation computed is kept in memory for scoring.
_REMEMBERED_CHARS = 15_000_000
# One in this many of the rows with stars or labels is kept from learning, to measure accuracy.
_HELD_OUT_EVERY = 3
_NO_OPINIONS = {
    "record": pl.Int64,
    "aspect": pl.String,
    "sentiment": pl.String,
    "confidence": pl.Float64,
    "quote": pl.String,
}


def analyze(
    reviews: Any,
    *,
    out: PathLike | None = None,
    sources: Any = None,
    labels: Any = None,
    aspects: Spec = None,
    model: PathLike | Model | None = None,
    effort: str = "balanced",
    encoder: str | None = None,
    teacher: str | None = None,
    multilingual_encoder: str | None = None,
    seed: int = 0,
    **reading: Any,
) -> Analysis:
    """Analyse a file, a pandas or polars frame, a list of texts, or several files.

    Args:
        out: A folder to write the results to. Without it nothing is written.
        sources: Labelled files or frames from other domains.
        labels: Labelled rows of the target itself, such as a filled-in to-check.csv.
        aspects: Names, a built-in scheme or a file. None discovers them.
        model: A saved model to use, with its aspects, in place of adapting a new one.
        reading: Overrides such as `text="Comment"` or `scale=(1, 10)`.
    """
    choices = Choices(effort, encoder, teacher, multilingual_encoder, seed)
    recipe = choices.recipe()
    check_spec(aspects)
    files, source_files, label_files = several(reviews), several(sources), several(labels)
    if model is not None and source_files:
        raise CrosstoneError(
            "A saved model has finished learning: give --source or --model, not both."
        )
    inputs, reused = [*files, *source_files], [*label_files, aspects, model]
    if out is not None:
        plan_outputs(Path(out), inputs, reused)
    if isinstance(reading.get("text"), str | int):
        reading["text"] = [reading["text"]]
    target = read_target(files, Overrides(**reading))
    fields, checked = target.fields, read_checked(label_files, target.fields)
    labelled = read_sources(source_files)

    with ExitStack() as stack:
        if fields["text"].str.len_bytes().cast(pl.Int64).sum() <= _REMEMBERED_CHARS:
            stack.enter_context(remembering())
        if model is None:
            fields, checked = _hold_out(fields, checked, seed)
            seen = fields.with_columns(
                stars=pl.when(pl.col("held_out_stars").is_null()).then("stars")
            )
            fitted = adapt_default(recipe, seen, labelled, checked.filter(~pl.col("held_out")))
        else:
            fields = fields.with_columns(held_out_stars="stars")
            checked = checked.with_columns(held_out=pl.col("reason").ne_missing(UNSURE))
            fitted = load(model) if not isinstance(model, Model) else model
        scored = _score(fitted, fields)
        fields = fields.drop("note").hstack(scored)
        aspect_model = _aspects(fitted, fields, aspects, choices)
        opinions = (
            aspect_model.opinions(_readable(fields))
            if aspect_model
            else pl.DataFrame(schema=_NO_OPINIONS)
        )

    given = checked.select("text", given="label", held_out_label=pl.when("held_out").then("label"))
    fields = fields.join(given, "text", how="left", maintain_order="left")
    counted = fields.filter(~repeated(fields))
    trust = assess(counted, fitted.classes)
    trust["stages"] = dict(Counter(scored[STAGE].drop_nulls()))
    fields = _corrected(fields.hstack(review_columns(opinions, fields.height)), fitted.classes)
    to_check = rows_to_check(fields, fitted.classes, seed)
    discovered = aspect_model.discovered if aspect_model else []
    evidence = Evidence(
        target.readings, fields, target.records, opinions, discovered, to_check, trust
    )
    analysis = Analysis(fitted, aspect_model, evidence, find(evidence), inputs, reused)
    if out is not None:
        analysis.save(out)
    return analysis


def _hold_out(
    fields: pl.DataFrame, checked: pl.DataFrame, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Set aside stars and labels that will measure the model, by text so that no copy leaks."""

    def drawn(texts: pl.Series) -> pl.Expr:
        order = shuffled_distinct(texts.fill_null("").to_list(), seed + 1)
        return pl.col("text").is_in(texts.gather(order[::_HELD_OUT_EVERY]).implode())

    # With the user's own classes there is no starter set, and every label is needed for learning.
    can_spare = pl.col("label").is_in([*SENTIMENTS, "mixed"]).all() & pl.col("record").is_not_null()
    unmarked = pl.col("reason").is_null() & drawn(checked["text"])
    checked = checked.with_columns(
        held_out=can_spare & (pl.col("reason").eq_missing(RANDOM) | unmarked)
    )
    rated = fields["text"].filter(fields["stars"].is_not_null())
    unseen = drawn(rated) & ~pl.col("text").is_in(checked["text"].implode())
    return fields.with_columns(held_out_stars=pl.when(unseen).then("stars")), checked


def _score(model: Model, fields: pl.DataFrame) -> pl.DataFrame:
    """Each distinct text once, in chunks."""
    scorer = Scorer(model)
    keys = fields.select(scorer.fields).hash_rows().alias("key").to_frame()
    first = keys["key"].is_first_distinct()
    distinct, chunks = fields.select(scorer.fields).filter(first), []
    with progress("Scoring", total=distinct.height) as bar:
        for chunk in distinct.iter_slices(_CHUNK_ROWS):
            chunks.append(scorer.score_fields(chunk))
            bar.update(chunk.height)
    scored = pl.concat(chunks).hstack(keys.filter(first))
    if scored["sentiment"].null_count() == scored.height:
        causes = "; ".join(scored["note"].drop_nulls().unique(maintain_order=True).head(3))
        raise CrosstoneError(f"No review could be scored: {causes}.")
    return keys.join(scored, "key", how="left", maintain_order="left").drop("key")


def _readable(fields: pl.DataFrame) -> pl.DataFrame:
    """A review that was left unscored gives no opinions either."""
    return fields.with_columns(text=pl.when(pl.col("sentiment").is_not_null()).then("text"))


def _aspects(
    model: Model, fields: pl.DataFrame, spec: Spec, choices: Choices
) -> AspectModel | None:
    """The model's own aspects, or new ones, which it then keeps."""
    if spec is None and "aspects" in model.attachments:
        return AspectModel.from_stored(model.attachments["aspects"])
    if spec is None and not set(POLAR) <= set(model.classes):
        return None
    aspects = fit_aspects(
        _readable(fields),
        spec,
        effort=choices.effort,
        encoder=choices.recipe().encoder,
        teacher=choices.teacher,
        seed=choices.seed,
    )
    model.attachments["aspects"] = aspects.to_stored()
    return aspects


def _corrected(fields: pl.DataFrame, classes: Sequence[str]) -> pl.DataFrame:
    """A row that a person checked shows their label."""
    given = pl.col("given")
    known = given.is_in(classes).fill_null(False)
    certain = {
        "sentiment": given,
        "confidence": pl.lit(1.0),
        "note": pl.lit("checked by you"),
        **{probability_column(name): (given == name).cast(pl.Float64) for name in classes},
    }
    return fields.with_columns(
        *(
            pl.when(known).then(value).otherwise(name).alias(name)
            for name, value in certain.items()
        ),
        mixed=pl.when(pl.col("text").is_not_null()).then(
            pl.col("mixed") | given.eq_missing("mixed")
        ),
        checked=given.is_not_null(),
    )
