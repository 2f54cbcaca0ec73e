"""The words of a batch of tagged texts, and the stretches of text that they make."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats, Ints
from crosstone.encoders import tags
from crosstone.encoders.tags import Tagged
from crosstone.spans import Spans

# The probability from which a word is part of a target.
_TARGET = 0.2
# The marks inside a link, a time or a number join nothing.
_JOINING_MARK = re.compile(r"[;()—–,:](?!(?<=[,:])//|(?<=\d[,:])\d)")
_LINKING_WORDS = "but and yet while although though however except despite with than"
_LINKING_WORD = re.compile(rf"(?i)(?:{_LINKING_WORDS.replace(' ', '|')})\b")
_CLOSING = re.compile(r"[.!?]+")


@dataclass(frozen=True)
class Words:
    """A word has the mean probabilities of its tokens, but the place of its first."""

    #: All the texts, each on a line of its own.
    text: str
    #: The characters of each text in `text`, and those of each word.
    lines: Spans
    characters: Spans
    #: Punctuation or a linking word, after which a clause may start.
    is_joint: Bools
    is_target: Bools
    #: The probability that it carries a verdict.
    verdict: Floats
    place: Floats
    polarity: Floats
    request: Floats

    @classmethod
    def of(cls, tagged: Tagged) -> "Words":
        tokens, probabilities = tagged.tokens, tagged.probabilities
        text = "\n".join(tokens.texts)
        lines = Spans.end_to_end(np.array([len(own) + 1 for own in tokens.texts], np.intp))
        words = Spans.end_to_end(np.bincount(tokens.words))
        shifts = np.repeat(lines.starts, tokens.by_text.lengths)[words.starts]
        starts, ends = tokens.starts[words.starts] + shifts, tokens.ends[words.ends - 1] + shifts
        roles = probabilities[:, tags.ROLE]
        return cls(
            text,
            lines,
            Spans(starts, ends),
            _starts_joint(text)[starts],
            words.mean(roles[:, tags.TARGET]) > _TARGET,
            words.mean(roles[:, tags.OPINION_WORD]),
            probabilities[words.starts, tags.PLACE].astype(float),
            words.mean(probabilities[:, tags.POLARITY]),
            words.mean(probabilities[:, tags.REQUEST][:, 1]),
        )

    def __len__(self) -> int:
        return len(self.characters)

    def first_from(self, characters: Ints) -> Ints:
        """The first word that starts at or after each of these positions in `text`."""
        return np.searchsorted(self.characters.starts, characters)

    def extent(self, spans: Spans) -> Spans:
        """The characters of spans of words."""
        return Spans(self.characters.starts[spans.starts], self.characters.ends[spans.ends - 1])

    def said(self, spans: Spans) -> list[str]:
        return [self.text[start:end] for start, end in self.extent(spans).pairs()]

    def quoted(self, spans: Spans) -> pl.Series:
        """Without the marks that join them to their neighbours, but with those that close them."""
        quotes = [
            self.text[start:end].strip(" ,;:-")
            + (closing[0] if (closing := _CLOSING.match(self.text, end)) else "")
            for start, end in self.extent(spans).pairs()
        ]
        return pl.Series(quotes, dtype=pl.String)


def _starts_joint(text: str) -> Bools:
    """For each character."""
    # On a Turkish keyboard, "with" comes out as "wıth".
    text = text.replace("ı", "i").replace("İ", "I")
    # `re` takes longer to search for words than all the rest of decoding, so it only confirms
    # what polars finds. Polars counts bytes, of which ASCII has one for each character.
    plain = pl.Series([text.encode("ascii", "replace").decode()]).str
    found = plain.find_many(_LINKING_WORDS.split(), ascii_case_insensitive=True, overlapping=True)
    starts_joint = np.zeros(len(text), bool)
    starts_joint[[start for start in found[0].to_list() if _LINKING_WORD.match(text, start)]] = True
    starts_joint[[mark.start() for mark in _JOINING_MARK.finditer(text)]] = True
    return starts_joint
