"""Training the student that ships in the package, on the same texts as the encoder."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from crosstone.arrays import normalised
from crosstone.methods.student import Student
from crosstone.model.dataset import one_hot
from crosstone.model.skimmer import NGRAMS
from crosstone.reviews import SENTIMENTS, clean_texts
from crosstone.training.examples import Example

_PENALTY, _LEAST_TEXTS, _MOST_FEATURES = 1.5, 3, 200_000
# Of neutral texts, in a source that has none: rare there, but not because of what they say.
_LEAST_SHARE = 0.02
# Some public sets are tokenised, and users write "didn't".
_SPLIT_ENDING = re.compile(r" (n't|'(?:s|m|re|ve|d|ll))\b")


def train_student(examples: Iterable[Example]) -> Student:
    """Its logits assume equal priors, since each source's own is added while it learns."""
    taught = [each for each in examples if each.label in SENTIMENTS]
    texts = clean_texts(_SPLIT_ENDING.sub(r"\1", each.text) for each in taught)
    labels = one_hot(np.array([each.label for each in taught], object), SENTIMENTS)
    _, sources = np.unique([each.source for each in taught], return_inverse=True)
    priors = normalised(np.eye(sources.max() + 1)[sources].T @ labels).clip(_LEAST_SHARE)
    student = Student.fit(texts, labels, _PENALTY, np.log(priors)[sources], NGRAMS, _LEAST_TEXTS)
    kept = np.sort(np.argsort(-np.ptp(student.weights, axis=1), kind="stable")[:_MOST_FEATURES])
    weights = student.weights[kept].astype(np.float16)
    return replace(student, buckets=student.buckets[kept], weights=weights)
