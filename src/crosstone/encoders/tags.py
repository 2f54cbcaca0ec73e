"""What the trained encoder says of each token, and the windows in which it reads a text."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crosstone.arrays import Bools, Floats, softmax
from crosstone.encoders.tokens import Tokens

# A token's logits come in four groups, each with a softmax of its own.
#: Whether the token names what is judged, or carries the verdict.
ROLE = slice(0, 3)
NO_ROLE, TARGET, OPINION_WORD = range(3)
#: Where it stands in the clause that states an opinion.
PLACE = slice(3, 6)
OUTSIDE, FIRST, INSIDE = range(3)
#: That opinion's sentiment: negative, neutral or positive.
POLARITY = slice(6, 9)
#: Whether that opinion asks for something: no or yes.
REQUEST = slice(9, 11)
GROUPS = (ROLE, PLACE, POLARITY, REQUEST)
WIDTH = GROUPS[-1].stop
#: The logits of a token that was left unread: the first tag of each group, which says nothing.
SILENT = np.isin(range(WIDTH), [group.start for group in GROUPS]) * np.float32(9)

#: With its two special tokens, a window has at most 128.
WINDOW_TOKENS = 126
SENTENCE_ENDS = (".", "!", "?")


@dataclass(frozen=True)
class Tagged:
    tokens: Tokens
    #: A row for each token, and a column for each tag.
    probabilities: Floats

    @classmethod
    def from_logits(cls, tokens: Tokens, logits: Floats) -> "Tagged":
        return cls(tokens, probabilities(logits))


def probabilities(logits: Floats) -> Floats:
    # NumPy sums a few long columns many times as fast as many short rows.
    values = np.array(logits, np.float32, order="F")
    for group in GROUPS:
        values[:, group] = softmax(values[:, group])
    return values


def sentence_windows(ends_sentence: Bools) -> list[tuple[int, int]]:
    """The token ranges of a text's windows, each of which stops at a sentence's end if it can."""
    edges, ends = [0], (ends_sentence.nonzero()[0] + 1).tolist()
    while (left := len(ends_sentence) - edges[-1]) > WINDOW_TOKENS:
        even = edges[-1] + left // -(-left // WINDOW_TOKENS)
        first, last = (bisect_right(ends, edges[-1] + size) for size in (30, WINDOW_TOKENS))
        near = [(abs(end - even), end) for end in ends[first:last]]
        edges.append(min(near)[1] if near else even)
    return list(pairwise([*edges, len(ends_sentence)]))
