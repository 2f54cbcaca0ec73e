"""What a saved model keeps of the corrections: those of themes, without any review's words."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from crosstone.insights.aspects import AspectModel
from crosstone.insights.corrections import theme_actions
from crosstone.insights.corrections.correction import ADD, Correction
from crosstone.insights.corrections.ledger import Ledger, Step
from crosstone.methods.fitted import Model
from crosstone.parts import Parts
from crosstone.storage import Stored

_PART = "corrections"


@dataclass(frozen=True)
class Kept:
    """`checksums` are of all the corrections that its analysis had, those of quotes included."""

    steps: Sequence[Step] = ()
    checksums: Sequence[int] = ()

    @classmethod
    def of(cls, model: Model) -> "Kept":
        if not (stored := model.attachments.get(_PART)):
            return cls()
        steps = [
            Step(
                Correction.from_dict(step["correction"]),
                stored.arrays.get(str(i)),
                step["examples"],
            )
            for i, step in enumerate(stored.settings["steps"])
        ]
        return cls(steps, stored.settings["checksums"])

    def attach_to(self, model: Model) -> None:
        """In place of what it kept before."""
        model.attachments.pop(_PART, None)
        if self.checksums:
            steps = [
                {"correction": s.correction.to_dict(), "examples": s.examples} for s in self.steps
            ]
            centres = {str(i): s.centre for i, s in enumerate(self.steps) if s.centre is not None}
            settings = {"steps": steps, "checksums": list(self.checksums)}
            model.attachments[_PART] = Stored(settings, centres)

    @property
    def corrections(self) -> list[Correction]:
        return [step.correction for step in self.steps]

    def opinions(self, aspects: AspectModel, fields: pl.DataFrame) -> pl.DataFrame:
        """`aspects.opinions(fields)` under the corrected themes. No review affects another's."""
        if not self.steps:
            return aspects.opinions(fields)
        adds = any(correction.action == ADD for correction in self.corrections)
        ledger = Ledger.of(Parts.of([aspects.opinions(fields, adds)]), aspects, self.steps)
        for correction in self.corrections:
            if correction.action == ADD:
                ledger = theme_actions.add(ledger, correction, thorough=True)
            else:
                ledger = theme_actions.rename_or_remove(ledger, correction, ())
        return ledger.table().collect()
