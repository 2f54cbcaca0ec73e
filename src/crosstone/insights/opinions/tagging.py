"""In a large file the compact tagger reads every window, and the encoder those it is unsure of."""

import numpy as np

from crosstone.arrays import Floats
from crosstone.encoders import compact, tags
from crosstone.encoders.tags import Tagged
from crosstone.encoders.tokens import Tokens
from crosstone.encoders.trained import TrainedEncoder
from crosstone.model.scorers import NEGATIVE
from crosstone.spans import Spans

# A word with a verdict decides its clause's sentiment, and any other word counts this much.
_PLAIN_WORD = 0.05
# What the encoder spends on a window besides its tokens.
_WINDOW_COST = 4


def tag(texts: list[str], ask_encoder_above: float | None = None) -> Tagged:
    """With no threshold on the compact tagger's doubt, the encoder reads everything."""
    encoder = TrainedEncoder()
    tokens = encoder.tokenize(texts)
    windows, _ = encoder.sentence_windows(tokens)
    logits = np.tile(tags.SILENT, (len(tokens.ids), 1))
    if ask_encoder_above is not None:
        logits[windows.positions], doubts = _first_reading(encoder, tokens, windows)
        windows = windows[doubts > ask_encoder_above]
    logits[windows.positions] = encoder.tag_logits(tokens, windows)
    return Tagged.from_logits(tokens, logits)


def doubt_threshold(texts: list[str], share: float) -> float:
    """The doubt above which the encoder would read this share of these texts' tokens."""
    encoder = TrainedEncoder()
    tokens = encoder.tokenize(texts)
    windows, _ = encoder.sentence_windows(tokens)
    if not windows.lengths.sum():
        return 0.0
    _, doubts = _first_reading(encoder, tokens, windows)
    return float(np.quantile(doubts, 1 - share, weights=windows.lengths, method="inverted_cdf"))


def _first_reading(
    encoder: TrainedEncoder, tokens: Tokens, windows: Spans
) -> tuple[Floats, Floats]:
    """The compact tagger's logits, and each window's doubt for the cost of reading it again."""
    logits, _ = compact.read_windows(tokens.ids, encoder.ends_sentence[tokens.ids], windows)
    return logits, _doubts(logits, windows)


def _doubts(logits: Floats, windows: Spans) -> Floats:
    """Only complaints and requests count, since they decide what is to be fixed."""
    chances = tags.probabilities(logits)
    complaint = chances[:, tags.POLARITY][:, NEGATIVE]
    request = chances[:, tags.REQUEST][:, 1]
    weight = 2 * (chances[:, tags.ROLE][:, tags.OPINION_WORD] + _PLAIN_WORD)
    each = weight * complaint * (1 - complaint) + request * (1 - request)
    return np.bincount(windows.owners, each, len(windows)) / (windows.lengths + _WINDOW_COST)
