"""Labels that a person gave as corrections, which count as those of a file of labels do."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import polars as pl

from crosstone.insights.corrections import NO_REVIEW, Correction, Outcome
from crosstone.insights.findings import Evidence
from crosstone.jobs.checking import CHECKED, matched, measurable
from crosstone.methods.fitted import Model
from crosstone.parts import Parts
from crosstone.report.privacy import MASK, mask_columns
from crosstone.reviews import clean_texts
from crosstone.reviews.labels import SENTIMENT_LABELS

NO_LABELS = pl.DataFrame(schema={**CHECKED, "held_out": pl.Boolean})


def labels_for(classes: Collection[str]) -> set[str]:
    """What a review may be labelled. A stray word must not become a class of its own."""
    return set(SENTIMENT_LABELS if set(classes) <= SENTIMENT_LABELS else classes)


def label_rows(
    labels: Sequence[Correction], fields: Parts, allowed: Collection[str]
) -> pl.DataFrame:
    """As `checked_rows` gives them. A label knows its review by text, since exports renumber."""
    spellings = {name.casefold(): name for name in allowed}
    rows = [
        (each.record if MASK.search(each.quote) else None, each.quote, label, each.reason)
        for each in labels
        if each.quote and (label := spellings.get(str(each.to).casefold()))
    ]
    return matched(pl.DataFrame(rows, CHECKED, orient="row"), fields)


def label_review(
    wanted: Correction, reviews: Parts, model: Model, made_on: Evidence | None = None
) -> tuple[pl.DataFrame, Outcome]:
    """Its row of labels, if it has one. A record's number means something only in `made_on`."""
    allowed = labels_for(model.classes)
    if str(wanted.to).casefold() not in map(str.casefold, allowed):
        return NO_LABELS, Outcome(wanted, problem=f"the labels are {', '.join(sorted(allowed))}")
    if made_on:
        wanted = _with_text(wanted, made_on, allowed)
    found = measurable(label_rows([wanted], reviews, allowed).drop_nulls("record"), model)
    if found.is_empty():
        return NO_LABELS, Outcome(wanted, problem=NO_REVIEW)
    copies = sum(int((part["text"] == found["text"][0]).sum()) for part in reviews.select("text"))
    return found, Outcome(wanted, copies)


def _with_text(wanted: Correction, evidence: Evidence, allowed: Collection[str]) -> Correction:
    """With the review's text as to-check.csv shows it, and why it was listed there."""
    record = wanted.record
    if record is None:
        cleaned = replace(wanted, quote=next(iter(clean_texts(pl.Series([wanted.quote])))))
        found = label_rows([wanted, cleaned], evidence.reviews, allowed)["record"].drop_nulls()
        record = next(iter(found), None)
    rows = [record - 1] if record and record <= evidence.reviews.height else []
    review = evidence.reviews.select("record", "text").gather(rows).drop_nulls()
    if review.is_empty():
        return wanted
    reason = next(iter(evidence.to_check.filter(record=record)["reason"]), wanted.reason)
    text = mask_columns(review, evidence, "text")["text"][0]
    return replace(wanted, record=record, quote=text, reason=reason)


def with_labels(reviews: Parts, labels: pl.DataFrame) -> Parts:
    """Set `given` and `held_out_label` for every copy of a labelled text. The last label holds."""
    if labels.is_empty():
        return reviews
    latest = labels.unique("text", keep="last").select("text", "label", "held_out")
    label = pl.col("label")
    measured = pl.when("held_out").then(label)
    return reviews.beside(
        part.join(latest, "text", how="left", maintain_order="left").select(
            given=pl.coalesce(label, "given"),
            held_out_label=pl.when(label.is_null()).then("held_out_label").otherwise(measured),
        )
        for part in reviews.select("text", "given", "held_out_label")
    )


def answered(to_check: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """The rows stay while a person works through them, and show the labels so far."""
    answers = dict(labels.select("record", "label").iter_rows())
    return to_check.with_columns(
        label=pl.Series(map(answers.get, to_check["record"]), dtype=pl.String)
    )
