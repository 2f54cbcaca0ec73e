"""A saved model against a labelled file."""

from typing import Any

import numpy as np

from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.insights.metrics import measure
from crosstone.model.loading import load
from crosstone.reviews import Overrides, ReviewSource, read_labelled


def evaluate_file(
    model_folder: PathLike, source: ReviewSource, overrides: Overrides | None = None
) -> dict[str, Any]:
    """The measures, with how many rows were `unscored` or have `other_labels` than the model's."""
    model = load(model_folder)
    labelled = read_labelled(source, overrides).named_for(model.classes)
    by_lower_case = {name.casefold(): name for name in model.classes}
    labels = np.array([by_lower_case.get(label.casefold()) for label in labelled.labels], object)
    known = labels.astype(bool)
    if not known.any():
        raise CrosstoneError(
            f"{labelled.name} has the labels {sorted(set(labelled.written))[:10]}, "
            f"and the model's classes are {list(model.classes)}."
        )
    probabilities = model.predict_proba(np.array(labelled.texts, object)[known])
    scored = ~np.isnan(probabilities[:, 0])
    if not scored.any():
        raise CrosstoneError(f"The model can read none of the reviews in {labelled.name}.")
    return measure(probabilities[scored], model.classes, labels[known][scored].tolist()) | {
        "unscored": int((~scored).sum()),
        "other_labels": int((~known).sum()),
    }
