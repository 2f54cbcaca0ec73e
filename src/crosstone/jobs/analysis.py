"""The main job: from review exports to sentiment, aspects, findings and how far to trust them."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from crosstone.arrays import Floats
from crosstone.encoders.cache import caching
from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.indexed import index_of
from crosstone.insights.aspects import AspectModel, Spec, check_spec, fit_aspects, with_new_themes
from crosstone.insights.audit import audit
from crosstone.insights.corrections import LABEL, Kept
from crosstone.insights.trust import POLAR
from crosstone.jobs.adaptation import Choices, adapt_default, read_labels
from crosstone.jobs.ahead import prepare_models
from crosstone.jobs.annotation import Annotator, Mapper, annotate, readable, with_scores
from crosstone.jobs.baseline import SNAPSHOT, Baseline
from crosstone.jobs.checking import checked_rows, hold_out
from crosstone.jobs.correcting import Corrections, Standing
from crosstone.jobs.inputs import read_target, several
from crosstone.jobs.labelling import label_rows, labels_for, with_labels
from crosstone.jobs.outputs import plan_outputs
from crosstone.jobs.result import Analysis, Origin
from crosstone.jobs.sample import draw_sample, text_keys
from crosstone.jobs.verification import verify_ratings
from crosstone.methods.fitted import Model
from crosstone.model.loading import load
from crosstone.parts import Parts
from crosstone.reviews import Overrides, ReviewSource, read_labelled

if TYPE_CHECKING:
    from crosstone.methods.estimator import Estimator

_LOG = logging.getLogger(__name__)
_SEEN_STARS = pl.when(pl.col("held_out_stars").is_null()).then("stars")
# Up to here, opinions keep their vectors for corrections: about 50 MB.
_CHARS_WITH_VECTORS = 5_000_000


class _Fitted(NamedTuple):
    """A model, the file's fields with what it held out, and a sample of them that it has scored."""

    model: Model
    fields: Parts
    sample: pl.DataFrame
    known: pl.DataFrame

    @property
    def positivity(self) -> Floats:
        """From 0 for a record that is surely negative to 1, and NaN for one that is unscored."""
        sample, values = self.sample, np.full(self.fields.height, np.nan)
        values[sample["record"] - 1] = (1 + sample["p_positive"] - sample["p_negative"]) / 2
        return values


def analyze(
    reviews: ReviewSource | Sequence[ReviewSource],
    *,
    out: PathLike | None = None,
    sources: ReviewSource | Sequence[ReviewSource] | None = None,
    labels: ReviewSource | Sequence[ReviewSource] | None = None,
    aspects: Spec = None,
    model: "PathLike | Model | Estimator | None" = None,
    corrections: Corrections = None,
    effort: str = "balanced",
    encoder: str | None = None,
    teacher: str | None = None,
    multilingual_encoder: str | None = None,
    seed: int = 0,
    text: str | int | Sequence[str | int] | None = None,
    title: str | int | None = None,
    rating: str | int | None = None,
    scale: tuple[float, float] | None = None,
    date: str | int | None = None,
    group: str | int | None = None,
    label: str | int | None = None,
    sheet: str | int | None = None,
    day_first: bool | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    version: str | int | None = None,
    personal: Sequence[str | int] = (),
    not_personal: Sequence[str | int] = (),
    mapper: Mapper = map,
) -> Analysis:
    """Score reviews, and find what to fix, what people like and how far to trust it.

    Parameters
    ----------
    reviews : path, pandas or polars frame, list of str, or list of paths or frames
        The reviews. Several files or frames become groups.
    out : str or Path, optional
        A folder to write the results to. Without it nothing is written.
    sources : path or frame, or a list of them, optional
        Labelled reviews from other domains.
    labels : path or frame, or a list of them, optional
        Labelled rows of the target itself, such as a filled-in to-check.csv.
    aspects : list of str, str or Path, optional
        Names, a built-in scheme or a file. By default they are discovered.
    model : str, Path, model or fitted estimator, optional
        A model to use, with its aspects, in place of adapting a new one.
    corrections : path or list of Correction, optional
        A corrections.json, an analysis's folder or its edited aspects.csv. Those kept in `out`
        and with `model` hold without being named.
    effort : {"fast", "balanced", "best"}
        How much time to spend on each review.
    encoder, teacher, multilingual_encoder : str, optional
        Hub names or folders of other pretrained models.
    seed : int
        The same seed and input give the same result.
    text : str or int, or a list of them, optional
        The columns to read as the review, by name or by position from 0.
    title, rating, date, group, label : str or int, optional
        The column for each role, or "none" to do without it. By default each is found.
    scale : (float, float), optional
        The lowest and the highest rating.
    sheet : str or int, optional
        The worksheet that has the reviews.
    day_first : bool, optional
        Whether 01/02/2024 is in February.
    header_row : int, optional
        The row that has the headers, counted from 1 as a spreadsheet does. 0 means none has.
    encoding : str, optional
        The encoding of a text file, such as "cp850".
    version : str or int, optional
        The column with the version of the product that was reviewed.
    personal, not_personal : sequence of str or int, optional
        Columns to withhold from the report as personal data, and columns not to.
    mapper : callable, default `map`
        What goes through the batches of reviews once the model is fitted. It is called as the
        built-in `map` is. `crosstone.cluster.analyze_on_ray` gives one that uses Ray's workers.

    Returns
    -------
    Analysis
        The tables, the summary, the report and the model.

    Raises
    ------
    CrosstoneError
        If an input can't be read, or can be read in two ways.
    """
    choices = Choices(effort, encoder, teacher, multilingual_encoder, seed)
    recipe = choices.recipe()
    check_spec(aspects)
    files, source_files, label_files = several(reviews), several(sources), several(labels)
    if model is not None and source_files:
        raise CrosstoneError(
            "A saved model has finished learning: give --source or --model, not both."
        )
    folder = None if out is None else Path(out).expanduser()
    origin = Origin(
        [*files, *source_files, *label_files, aspects, model, corrections], index_of(files)
    )
    if folder:
        plan_outputs(folder, origin.inputs)
    columns = [text] if isinstance(text, str | int) else text
    roles = columns, title, rating, scale, date, group, label
    overrides = Overrides(
        *roles, sheet, day_first, header_row, encoding, version, personal, not_personal
    )
    target = read_target(files, overrides)
    if model is None and not source_files and not label_files:  # Other classes need other models.
        prepare_models(recipe)
    saved = None if model is None else _own_copy(model)
    standing = Standing.of(corrections, folder, model, saved)
    learned = [each for each in standing.corrections() if each.action == LABEL]
    keys = text_keys(target.fields)
    chars = int(keys["chars"].sum())

    with caching():
        if saved:
            answers = [read_labelled(given).named_for(saved.classes) for given in label_files]
            classes = set(saved.classes)
        else:
            labelled, answers = read_labels(source_files, label_files, recipe)
            classes = {label for file in (*labelled.values(), *answers) for label in file.labels}

        def fit(fields: Parts) -> _Fitted:
            corrected = label_rows(learned, fields, labels_for(classes))
            fields, checked = hold_out(
                fields, checked_rows(answers, fields, corrected), seed, saved
            )
            seen = fields.beside(fields.select("stars", "held_out_stars").compute(_SEEN_STARS))
            fitted = saved or adapt_default(recipe, seen, labelled, checked.filter(held_out=False))
            # The corrections' labels are shown with the other corrections, and can be undone.
            fields = with_labels(fields, checked.join(corrected, "text", how="anti"))
            sample, known = with_scores(fitted, draw_sample(fields, keys))
            _check_scored(sample)
            return _Fitted(fitted, fields, sample, known)

        fitted = fit(target.fields)
        # Adaptation ignores stars that contradict the texts, so its scores can judge them.
        if set(POLAR) <= set(fitted.model.classes):
            read, target = target, verify_ratings(target, fitted.positivity)
            if target.fields is not read.fields:
                fitted = fit(target.fields)
        signs = audit(fitted.model, fitted.sample)
        aspect_model = _aspects(fitted.model, readable(fitted.sample), chars, aspects, choices)
        annotator = Annotator(fitted.model, aspect_model, chars <= _CHARS_WITH_VECTORS)
        tables = target.records, *annotate(fitted.fields, annotator, fitted.known, mapper)

    baseline = Baseline(
        fitted.model,
        aspect_model,
        target.readings,
        *tables,
        signs,
        seed,
        standing.inherited,
        learned,
    )
    del fitted  # The findings need their memory.
    # Read again, since the folder's corrections may have changed while the models ran.
    wanted = standing.corrections()
    analysis = Analysis._of(baseline, baseline.corrected(wanted), origin, wanted)
    if folder and analysis.save(folder)["aspects.csv"].name != "aspects.csv" and not corrections:
        _LOG.warning("Any edits to aspects.csv count only once it is passed as --corrections.")
    return analysis


def _own_copy(model: "PathLike | Model | Estimator") -> Model:
    """From a folder, a loaded model or a fitted estimator, whose aspects must stay as they are."""
    if isinstance(model, str | os.PathLike):
        return load(model)
    fitted = getattr(model, "model_", model)
    if not isinstance(fitted, Model):
        raise CrosstoneError("`model` must be a folder, a loaded model or a fitted estimator.")
    return type(fitted).from_stored(fitted.to_stored())


def _check_scored(sample: pl.DataFrame) -> None:
    if not sample["sentiment"].count():
        causes = "; ".join(sample["note"].drop_nulls().unique(maintain_order=True).head(3))
        raise CrosstoneError(f"No review could be scored: {causes}.")


def _aspects(
    model: Model, sample: pl.DataFrame, file_chars: int, spec: Spec, choices: Choices
) -> AspectModel | None:
    """The model's own aspects with any new themes, or new aspects. The model then keeps them."""
    if spec is None and "aspects" in model.attachments:
        saved = AspectModel.from_stored(model.attachments["aspects"])
        aspects = with_new_themes(saved, sample, choices.effort, file_chars)
    elif spec is None and not set(POLAR) <= set(model.classes):
        return None
    else:
        # Counts of other themes can't be compared with these.
        model.attachments.pop(SNAPSHOT, None)
        Kept().attach_to(model)
        aspects = fit_aspects(
            sample,
            spec,
            effort=choices.effort,
            encoder=choices.recipe().encoder,
            teacher=choices.teacher,
            seed=choices.seed,
            file_chars=file_chars,
        )
    model.attachments["aspects"] = aspects.to_stored()
    return aspects
