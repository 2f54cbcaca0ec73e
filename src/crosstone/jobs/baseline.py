"""What the models made of the reviews, and the evidence that it gives under any corrections."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from crosstone.insights.aspects import AspectModel
from crosstone.insights.aspects.columns import review_columns_in_parts
from crosstone.insights.audit import Audit
from crosstone.insights.checks import rows_to_check
from crosstone.insights.corrections import (
    LABEL,
    Correction,
    Kept,
    Ledger,
    Outcome,
    apply,
    inherited,
    renamed_counts,
)
from crosstone.insights.findings import Evidence, repeated
from crosstone.insights.trust import assess
from crosstone.jobs.checking import corrected
from crosstone.jobs.labelling import NO_LABELS, answered, label_review, with_labels
from crosstone.jobs.scorer import STAGE
from crosstone.methods.fitted import Model, probability_column
from crosstone.parts import Parts
from crosstone.report.privacy import mask_columns
from crosstone.reviews import Reading

#: The counts that a model keeps, so that the next analysis with it can say what changed.
SNAPSHOT = "snapshot"


@dataclass(frozen=True)
class Corrected:
    """The work so far, from which one more correction takes one more step."""

    outcomes: Sequence[Outcome] = ()
    #: None until a correction needs it.
    ledger: Ledger | None = None
    labels: pl.DataFrame = field(default_factory=NO_LABELS.clone)

    @property
    def corrections(self) -> list[Correction]:
        return [outcome.correction for outcome in self.outcomes]


@dataclass(frozen=True)
class Baseline:
    """An analysis before its corrections, which never change it.

    Attributes:
        model: It still has last time's counts, and what it kept of last time's corrections.
        reviews: The fields and scores, with `given` and `held_out_label` from files of labels.
        opinions: With `vector`, unless the file is too large to keep them.
        inherited: The corrections that came with the model.
        learned: The labels among the corrections that were known before the models ran.
    """

    model: Model
    aspect_model: AspectModel | None
    readings: Sequence[Reading]
    records: Parts
    reviews: Parts
    opinions: Parts
    signs: Audit
    seed: int
    inherited: Sequence[Correction] = ()
    learned: Sequence[Correction] = ()

    def corrected(
        self,
        corrections: Sequence[Correction],
        so_far: Corrected | None = None,
        is_new: bool = False,
    ) -> Corrected:
        """`is_new` corrections were made on this very analysis, so its record numbers hold."""
        so_far = so_far or Corrected()
        outcomes, ledger, labels = list(so_far.outcomes), so_far.ledger, so_far.labels
        of_themes = [each for each in (*so_far.corrections, *corrections) if each.action != LABEL]
        names = {name for each in of_themes for name in (each.theme, each.to) if name}
        for wanted in corrections:
            if wanted.action == LABEL:
                # An inherited record's number is that of another file.
                by_number = is_new or not (wanted.quote or wanted in self.inherited)
                evidence = self._plain if by_number else None
                labelled, outcome = label_review(wanted, self.reviews, self.model, evidence)
                labels = pl.concat([labels, labelled])
            else:
                taken = names - {wanted.to}
                ledger, outcome = apply(ledger or self._ledger, wanted, self._mask, taken, is_new)
            is_inherited = not is_new and any(map(wanted.covers, self.inherited))
            outcomes.append(inherited(outcome) if is_inherited else outcome)
        return Corrected(outcomes, ledger, labels)

    def evidence(self, done: Corrected) -> Evidence:
        classes = self.model.classes
        opinions = self._opinions(done)
        fields = with_labels(self.reviews, done.labels)
        scores = [*map(probability_column, classes), "given"]
        measured = fields.select(*scores, "held_out_label", "held_out_stars").collect()
        trust = assess(measured.filter(~self._repeats), classes, self.model.prior, self.signs)
        stages = fields[STAGE].drop_nulls()
        counts = stages.unique(maintain_order=True), stages.unique_counts()
        trust["stages"] = dict(zip(*counts, strict=True))
        fields = fields.beside(review_columns_in_parts(opinions, fields.height))
        shown = fields.select(*scores, "sentiment", "confidence", "note", "mixed")
        unmatched = [
            {"number": number, "correction": str(outcome.correction), "why": outcome.problem}
            for number, outcome in enumerate(done.outcomes, 1)
            if outcome.problem
        ]
        return replace(
            self._plain,
            reviews=fields.beside(corrected(part, classes) for part in shown),
            opinions=opinions,
            to_check=answered(self._plain.to_check, done.labels),
            trust=trust,
            previous=self._last_time(done),
            corrections={
                "applied": len(done.outcomes) - len(unmatched),
                "unmatched": len(unmatched),
                "from_earlier_file": sum(each.from_earlier_file for each in done.outcomes),
                "matched_nothing": unmatched,
            },
        )

    def versions(self, corrections: Sequence[Correction]) -> Iterator[pl.DataFrame]:
        """The opinions at first, and after each of the corrections."""
        yield self._opinions(done := Corrected()).collect()
        for correction in corrections:
            if correction.action != LABEL:
                yield self._opinions(done := self.corrected([correction], done)).collect()

    def _opinions(self, done: Corrected) -> Parts:
        return done.ledger.table() if done.ledger else self.opinions.drop("vector")

    @cached_property
    def _plain(self) -> Evidence:
        """The part of the evidence that no correction changes."""
        labels = [label_review(each, self.reviews, self.model)[0] for each in self.learned]
        fields = with_labels(self.reviews, pl.concat([NO_LABELS, *labels]))
        to_check = rows_to_check(fields, self.model.classes, self.seed)
        discovered = self.aspect_model.discovered if self.aspect_model else []
        evidence = Evidence(
            self.readings, self.reviews, self.records, self.opinions, discovered, to_check, {}
        )
        is_hasty = bool(self.aspect_model and self.aspect_model.reader.hasty)
        masked = mask_columns(to_check, evidence, "text")
        return replace(evidence, to_check=masked, is_hasty=is_hasty)

    @cached_property
    def _repeats(self) -> pl.Series:
        return repeated(self.reviews)

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger.of(self.opinions, self.aspect_model, Kept.of(self.model).steps)

    def _mask(self, quotes: pl.DataFrame) -> list[str]:
        """Corrections travel further than the reviews that they quote."""
        return mask_columns(quotes, self._plain, "quote")["quote"].to_list()

    def _last_time(self, done: Corrected) -> dict[str, object] | None:
        if not (stored := self.model.attachments.get(SNAPSHOT)):
            return None
        if not done.ledger and not Kept.of(self.model).checksums:
            return stored.settings
        return renamed_counts(stored.settings, self._as_last_time, done.ledger or self._ledger)

    @cached_property
    def _as_last_time(self) -> Ledger:
        """These opinions under the corrections that the model's counts were made with."""
        kept, by_checksum = Kept.of(self.model), {each.checksum: each for each in self.inherited}
        corrections = kept.corrections
        if by_checksum.keys() >= set(kept.checksums):
            corrections = [by_checksum[checksum] for checksum in kept.checksums]
        return self.corrected([c for c in corrections if c.action != LABEL]).ledger or self._ledger
