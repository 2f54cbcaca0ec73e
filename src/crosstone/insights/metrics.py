"""How well probabilities match known labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crosstone.arrays import Floats, normalised

_BINS = 10


def measure(probabilities: Floats, classes: Sequence[str], labels: Sequence[str]) -> dict[str, Any]:
    """Accuracy, macro-F1, confusion and calibration, from 0 to 1. `labels` are among `classes`.

    The model chooses among the classes that the labels use: a file with no neutral label doesn't
    count "neutral" as a mistake.
    """
    from sklearn.metrics import confusion_matrix, f1_score

    used = [name for name in classes if name in set(labels)]
    used = used if len(used) > 1 else list(classes)
    offered = normalised(probabilities[:, [list(classes).index(name) for name in used]] + 1e-12)
    truth, guess = np.array([used.index(label) for label in labels]), offered.argmax(axis=1)
    right, confidence = guess == truth, offered.max(axis=1)
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    confusion = confusion_matrix(truth, guess, labels=range(len(used))).tolist()
    return {
        "rows": len(truth),
        "accuracy": float(right.mean()),
        "macro_f1": float(f1_score(truth, guess, labels=np.unique(truth), average="macro")),
        "confusion": {
            name: dict(zip(used, row, strict=True))
            for name, row in zip(used, confusion, strict=True)
        },
        "mean_confidence": float(confidence.mean()),
        "calibration_error": float(
            np.abs(np.bincount(bins, right - confidence)).sum() / len(truth)
        ),
    }
