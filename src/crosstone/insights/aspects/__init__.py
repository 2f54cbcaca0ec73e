"""Opinions at clause level: what each is about, and whether it is praise or a complaint."""

from crosstone.insights.aspects.columns import review_columns
from crosstone.insights.aspects.fitting import fit_aspects
from crosstone.insights.aspects.model import AspectModel
from crosstone.insights.aspects.spec import Spec, check_spec

__all__ = ["AspectModel", "Spec", "check_spec", "fit_aspects", "review_columns"]
