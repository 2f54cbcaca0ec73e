"""The main job: from review exports to sentiment, aspects, findings and how far to trust them."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from crosstone.encoders.cache import caching
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.insights.aspects import AspectModel, Spec, check_spec, fit_aspects, review_columns
from crosstone.insights.checks import rows_to_check
from crosstone.insights.findings import Evidence, find, repeated
from crosstone.insights.trust import POLAR, assess
from crosstone.jobs.adaptation import Choices, adapt_default, read_sources
from crosstone.jobs.checking import corrected, hold_out, read_checked
from crosstone.jobs.inputs import read_target, several
from crosstone.jobs.outputs import plan_outputs
from crosstone.jobs.result import Analysis
from crosstone.jobs.scorer import STAGE, Scorer
from crosstone.methods.fitted import Model
from crosstone.model.loading import load
from crosstone.progress import progress
from crosstone.report.privacy import mask_columns
from crosstone.reviews import Overrides

_CHUNK_ROWS = 20_000
# Up to here, what adaptation computed is kept in memory for scoring.
_CACHED_CHARS = 15_000_000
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
        plan_outputs(Path(out).expanduser(), inputs, reused)
    if unknown := sorted(set(reading) - set(vars(Overrides()))):
        known = ", ".join(vars(Overrides()))
        raise CrosstoneError(f"There is no option {unknown[0]!r}. Those for reading are {known}.")
    if isinstance(reading.get("text"), str | int):
        reading["text"] = [reading["text"]]
    target = read_target(files, Overrides(**reading))
    checked = read_checked(label_files, target.fields)
    fields, checked = hold_out(target.fields, checked, seed, learning=model is None)
    labelled = read_sources(source_files)

    with ExitStack() as stack:
        if fields["text"].str.len_bytes().cast(pl.Int64).sum() <= _CACHED_CHARS:
            stack.enter_context(caching())
        if model is None:
            seen = fields.with_columns(
                stars=pl.when(pl.col("held_out_stars").is_null()).then("stars")
            )
            fitted = adapt_default(recipe, seen, labelled, checked.filter(~pl.col("held_out")))
        else:
            fitted = _own_copy(model)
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
    fields = corrected(fields.hstack(review_columns(opinions, fields.height)), fitted.classes)
    to_check = rows_to_check(fields, fitted.classes, seed)
    discovered = aspect_model.discovered if aspect_model else []
    evidence = Evidence(
        target.readings, fields, target.records, opinions, discovered, to_check, trust
    )
    evidence = replace(evidence, to_check=mask_columns(to_check, evidence, "text"))
    analysis = Analysis(fitted, aspect_model, evidence, find(evidence), inputs, reused)
    if out is not None:
        analysis.save(out)
    return analysis


def _own_copy(model: Any) -> Model:
    """From a folder, a loaded model or a fitted estimator, whose aspects must stay as they are."""
    fitted = getattr(model, "model_", model)
    return (
        type(fitted).from_stored(fitted.to_stored()) if isinstance(fitted, Model) else load(model)
    )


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
