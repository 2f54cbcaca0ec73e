"""A vector for each topic, drawn from its examples and then towards the file's own wording."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crosstone.arrays import Bools, Floats, softmax, unit_length
from crosstone.encoders.fixed_texts import encode_fixed
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.insights.aspects.lexicon import BACKGROUND, OVERALL, Topic
from crosstone.storage import Stored

# A mean of fewer clauses than this would be close to one of them, and prototypes are saved.
LEAST_CLAUSES = 5

_FIRST_TEMPERATURE, _TEMPERATURE = 0.05, 0.07
_KEYWORD_LOG_ODDS = 4.0
# An example counts as this many of the file's clauses.
_EXAMPLE_WEIGHT = 5.0
_UNSPECIFIC_SHARE, _UNKNOWN_SHARE = 1 / 8, 1 / 30
VERDICTS = [
    f"{subject} {verdict}"
    for subject in ("It was", "This is", "They were", "Everything is")
    for verdict in ("good", "great", "amazing", "okay", "bad", "terrible", "disappointing")
] + ["I love it", "I hate it", "I liked it", "I did not like it", "Very nice!", "Not good", "Awful"]
_VERDICT_DIRECTIONS, _MUTING = 4, 0.8


@dataclass(frozen=True)
class Prototypes:
    """A clause belongs to the topics whose vectors are nearest, the commoner ones first."""

    encoder: FrozenEncoder
    #: All of an encoder's vectors point much the same way: only their offsets from here tell.
    centre: Floats
    #: Directions of bare verdicts. Unmuted, "The dosa was good" is nearer "It was good" than food.
    muted: Floats
    vectors: Floats
    log_prior: Floats

    @classmethod
    def from_examples(
        cls, encoder: FrozenEncoder, topics: Sequence[Topic], clauses: Floats, mentioned: Bools
    ) -> "Prototypes":
        """`clauses` are vectors; `mentioned` says which topics' keywords each of them holds."""
        examples = encode_fixed(encoder, [text for topic in topics for text in topic.examples])
        usual = examples.mean(axis=0)
        is_enough = len(clauses) >= LEAST_CLAUSES
        centre = (clauses.sum(axis=0) + 30 * usual) / (len(clauses) + 30) if is_enough else usual
        verdicts = encode_fixed(encoder, VERDICTS) - centre
        muted = np.linalg.svd(verdicts, full_matrices=False).Vh[:_VERDICT_DIRECTIONS]
        starts = np.cumsum([0] + [len(topic.examples) for topic in topics[:-1]])
        sums = np.add.reduceat(_directions(examples - (usual + centre) / 2, muted), starts)
        expected = mentioned.sum(axis=0) + 1 + len(clauses) * _unmentioned_share(topics)
        return cls(encoder, centre, muted, _EXAMPLE_WEIGHT * sums, np.log(expected))

    def adapted(self, topics: Sequence[Topic], clauses: Floats, mentioned: Bools) -> "Prototypes":
        """Move each vector to the clauses that hold its keywords in the right sense."""
        shares = softmax(self._logits(clauses, _FIRST_TEMPERATURE) + _KEYWORD_LOG_ODDS * mentioned)
        is_unspecific = np.array([topic.name in (OVERALL, BACKGROUND) for topic in topics])
        has_none = ~mentioned[:, ~is_unspecific].any(axis=1, keepdims=True)
        # Where few keywords are known, a clause that is clearly nearest has to do.
        is_sketch = np.array([topic.is_sketch for topic in topics])
        trusted = np.where(is_unspecific, has_none, mentioned | (is_sketch & (shares > 0.5)))
        weights = shares * trusted
        weights *= (weights > 0.25).sum(axis=0) >= LEAST_CLAUSES
        vectors = self.vectors + weights.T @ _directions(clauses - self.centre, self.muted)
        return replace(self, vectors=vectors, log_prior=np.log(shares.sum(axis=0) + 0.5))

    def shares(self, clauses: Floats) -> Floats:
        """For each clause's vector, the chance that each topic is its main one."""
        return softmax(self._logits(clauses, _TEMPERATURE))

    def cosines(self, clauses: Floats) -> Floats:
        # In single precision, the last digits would depend on the size of the batch.
        offsets = np.subtract(clauses, self.centre, dtype=np.float64)
        # As with `_directions` of the offsets, but muting the few topics and not the many clauses.
        squares = np.vecdot(offsets, offsets)
        squares -= _MUTING * (2 - _MUTING) * np.square(offsets @ self.muted.T).sum(axis=1)
        topics = _muted(unit_length(self.vectors), self.muted)
        return np.asarray(offsets @ topics.T / np.sqrt(squares.clip(1e-24))[:, None])

    def _logits(self, clauses: Floats, temperature: float) -> Floats:
        return self.cosines(clauses) / temperature + self.log_prior

    def to_stored(self) -> Stored:
        arrays = {name: getattr(self, name) for name in ("centre", "muted", "vectors", "log_prior")}
        return Stored(arrays=arrays, parts={"encoder": self.encoder.to_stored()})

    @classmethod
    def from_stored(cls, stored: Stored) -> "Prototypes":
        return cls(FrozenEncoder.from_stored(stored.parts["encoder"]), **stored.arrays)


def _directions(offsets: Floats, muted: Floats) -> Floats:
    return unit_length(_muted(offsets, muted))


def _muted(vectors: Floats, muted: Floats) -> Floats:
    return vectors - _MUTING * (vectors @ muted.T) @ muted


def _unmentioned_share(topics: Sequence[Topic]) -> Floats:
    """A guess at the share of clauses that are on each topic without a keyword to show it."""
    return np.array(
        [
            _UNSPECIFIC_SHARE
            if topic.name in (OVERALL, BACKGROUND)
            else _UNKNOWN_SHARE * topic.is_sketch
            for topic in topics
        ]
    )
