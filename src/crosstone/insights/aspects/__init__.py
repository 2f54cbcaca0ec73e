"""Opinions at clause level: what each is about, and whether it is praise or a complaint."""

from crosstone.insights.aspects.columns import review_columns
from crosstone.insights.aspects.fitting import fit_aspects, with_new_themes
from crosstone.insights.aspects.model import NO_OPINIONS, OPINION_COLUMNS, AspectModel
from crosstone.insights.aspects.spec import Spec, check_spec

__all__ = [
    "NO_OPINIONS",
    "OPINION_COLUMNS",
    "AspectModel",
    "Spec",
    "check_spec",
    "fit_aspects",
    "review_columns",
    "with_new_themes",
]
