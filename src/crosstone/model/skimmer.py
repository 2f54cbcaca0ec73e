"""The quick models that ship in the package, which skim English reviews for the slower ones."""

import re
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from crosstone.arrays import Floats, Ints
from crosstone.encoders import compact
from crosstone.encoders.cache import cached_rows
from crosstone.encoders.trained import TrainedEncoder
from crosstone.errors import CrosstoneError
from crosstone.methods.ngrams import Ngrams
from crosstone.methods.student import Student
from crosstone.model.dataset import Column, lengths
from crosstone.model.scorers import TO_NEGATIVE, ends_weighted
from crosstone.storage import Stored

#: Saved models name these weights, so new ones get a new name and these stay.
NAME = "crosstone-student-1"
WEIGHTS = Path(__file__).with_name(f"{NAME}.safetensors")
NGRAMS = Ngrams(3, 5, opening_weight=3, opening_words=6, closing_weight=1, closing_words=15)
#: A student grows surer with every word, so past this length its margin means nothing.
STUDENT_CHARS = 5_000

# A sentence, or a part of one that runs on.
_PIECE = re.compile(r"\S.{0,300}?(?:(?<=[.!?])(?=\s)|$)|\S.{0,200}(?=\s)|\S{1,200}", re.MULTILINE)
# A sentence in which the student sees nothing may still hold this many logits.
_UNSEEN = 0.3
# The first and the last sentences count this much more, fading over so many sentences.
_OPENING, _CLOSING, _FADING = 2.0, 1.0, 1.5
# An excerpt is allowed at least this share of a very long review.
_LEAST_SHARE = 0.1
# What the compact tagger's logits and the student's are multiplied by in their sum.
_COMPACT_WEIGHT, _STUDENT_WEIGHT = 0.8, 0.3
_ENDS_WEIGHT = 1.5
# The vote's weight grows toward this as an excerpt leaves more of the review out.
_LONE_VOTE = 0.8
_CHUNK = 1024
_tokenizing_encoder = cache(TrainedEncoder)


@dataclass(frozen=True)
class Skimmer:
    """It votes beside the encoder's head, and picks what the encoder and the teacher read."""

    vote_weight: float
    #: The length of an excerpt. None: they read the whole review.
    encoder_chars: int | None = None
    teacher_chars: int | None = None
    #: Whether the compact tagger reads too. It adds little to an encoder that reads everything.
    has_compact: bool = False
    name: str = NAME

    @property
    def student(self) -> Student:
        return _shipped(self.name)

    def logits(self, texts: Column) -> Floats:
        """Its own opinion of whole reviews."""
        logits = self.student.logits(texts.tolist())
        if self.has_compact:
            logits *= _STUDENT_WEIGHT * (lengths(texts) <= STUDENT_CHARS)[:, None]
            for start in range(0, len(texts), _CHUNK):
                rows = slice(start, start + _CHUNK)
                own = cached_rows(compact.WEIGHTS.stem, texts[rows].tolist(), _compact_logits)
                logits[rows] += _COMPACT_WEIGHT * own
        return logits

    def with_vote(self, texts: Column, head: Floats, own: Floats) -> Floats:
        """A weighted mean of the `head`'s logits, for the encoder's excerpts, and its `own`."""
        whole = lengths(texts)
        unread = 1 - excerpt_lengths(texts, self.encoder_chars) / whole.clip(1)
        weight = self.vote_weight + (_LONE_VOTE - self.vote_weight) * unread * (whole > 0)
        return np.asarray(head + (weight * (whole <= STUDENT_CHARS))[:, None] * (own - head))

    def excerpts(self, texts: Column, chars: int | None) -> Column:
        """Each text's opening and its most telling other sentences, in about `chars` characters."""
        excerpts, room = texts.copy(), excerpt_lengths(texts, chars)
        rows = np.flatnonzero(room < lengths(texts))
        pieces = [_PIECE.findall(text) for text in texts[rows]]
        logits = self.student.logits([piece for own in pieces for piece in own], evenly=True)
        leans = np.abs((logits - self.student.bias) @ TO_NEGATIVE)
        ends = np.cumsum([len(own) for own in pieces])
        for row, own, end in zip(rows, pieces, ends, strict=True):
            excerpts[row] = _excerpt(own, leans[end - len(own) : end], room[row])
        return excerpts

    def to_stored(self) -> Stored:
        return Stored(asdict(self))

    @classmethod
    def from_stored(cls, stored: Stored) -> "Skimmer":
        return cls(**stored.settings)


def excerpt_lengths(texts: Column, chars: int | None) -> Ints:
    """The most characters that each text's excerpt may have."""
    whole = lengths(texts)
    return whole if chars is None else whole.clip(0, (_LEAST_SHARE * whole).astype(int).clip(chars))


def _compact_logits(texts: list[str]) -> Floats:
    encoder = _tokenizing_encoder()
    tokens = encoder.tokenize(texts)
    windows, owners = encoder.sentence_windows(tokens)
    _, pooled = compact.read_windows(tokens.ids, encoder.ends_sentence[tokens.ids], windows)
    pooled *= ends_weighted(owners, _ENDS_WEIGHT)[:, None]
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    return compact.sentiment_logits(np.add.reduceat(pooled, starts))[0]


def _excerpt(pieces: list[str], leans: Floats, room: int) -> str:
    sizes, fading = lengths(pieces) + 1, np.exp(-np.arange(len(pieces)) / _FADING)
    worth = (
        (leans + _UNSEEN) / np.sqrt(sizes + 30) * (1 + _OPENING * fading + _CLOSING * fading[::-1])
    )
    worth[0] = np.inf
    kept: list[int] = []
    for piece in np.argsort(-worth, kind="stable").tolist():
        # Two at least, so that a long opening can't crowd out the verdict.
        if sizes[piece] <= room or len(kept) < 2:
            kept.append(piece)
            room -= sizes[piece]
    return " ".join(pieces[piece] for piece in sorted(kept))


@cache
def _shipped(name: str) -> Student:
    if name != NAME:
        raise CrosstoneError(f"This model needs the student {name}. Upgrade crosstone.")
    return Student(**load_file(WEIGHTS), ngrams=NGRAMS)
