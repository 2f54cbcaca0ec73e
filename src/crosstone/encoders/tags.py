"""What the trained encoder says of each token, and the windows in which it reads a text."""

from itertools import pairwise

import numpy as np

from crosstone.arrays import Bools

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

#: With its two special tokens, a window has at most 128.
WINDOW_TOKENS = 126
SENTENCE_ENDS = (".", "!", "?")


def sentence_windows(ends_sentence: Bools) -> list[tuple[int, int]]:
    """The token ranges of a text's windows, each of which stops at a sentence's end if it can."""
    edges, ends = [0], np.flatnonzero(ends_sentence) + 1
    while (left := len(ends_sentence) - edges[-1]) > WINDOW_TOKENS:
        even = edges[-1] + left // -(-left // WINDOW_TOKENS)
        first, last = np.searchsorted(ends, edges[-1] + np.array([30, WINDOW_TOKENS]), "right")
        near = ends[first:last]
        edges.append(int(near[np.abs(near - even).argmin()]) if len(near) else even)
    return list(pairwise([*edges, len(ends_sentence)]))
