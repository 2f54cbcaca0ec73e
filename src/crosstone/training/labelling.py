"""From an example to windows of token ids, and the tags that each token may have."""

from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from crosstone.arrays import Bools, Ints
from crosstone.encoders import tags
from crosstone.encoders.engines import TokenIds
from crosstone.encoders.legibility import spelled_with_origins
from crosstone.reviews import SENTIMENTS
from crosstone.training.examples import FULLY_MARKED, REQUEST, Example, Span

# A request may come with irritation or without, and neither is marked.
_POLARITIES = {REQUEST: ("negative", "neutral"), "mixed": ("negative", "positive")}


@dataclass(frozen=True)
class Tokenised:
    """A label is the set of classes that it allows, so an unknown one allows them all."""

    example: Example
    windows: list[TokenIds]
    #: For each token of all the windows, the tags that it may have.
    tags: Bools
    sentiments: Bools


def tokenised(example: Example, tokenizer: Tokenizer) -> Tokenised:
    spelled, origins = spelled_with_origins(example.text)
    encoding = tokenizer.encode(spelled, add_special_tokens=False)
    starts = origins[[start for start, _ in encoding.offsets]]
    ranges = tags.sentence_windows(np.isin(encoding.tokens, tags.SENTENCE_ENDS))
    windows = [encoding.ids[start:end] for start, end in ranges]
    return Tokenised(example, windows, _allowed_tags(example, starts), _sentiments(example.label))


def _sentiments(label: str | None) -> Bools:
    return np.isin(SENTIMENTS, _POLARITIES.get(label, [label]) if label else SENTIMENTS)


def _allowed_tags(example: Example, starts: Ints) -> Bools:
    allowed = np.ones((len(starts), tags.WIDTH), bool)
    if example.opinions is None:
        return allowed
    role, place, polarity, request = (allowed[:, group] for group in tags.GROUPS)
    only = np.eye(3, dtype=bool)

    def within(*spans: Span) -> Bools:
        return np.asarray(sum((a <= starts) & (starts < b) for a, b in (*spans, (0, 0))), bool)

    role[:] = only[tags.NO_ROLE]
    role[:, tags.OPINION_WORD] = example.source == "mams"  # It marks no opinion words.
    if example.source in FULLY_MARKED:
        place[:] = only[tags.OUTSIDE]
    judged = np.zeros(len(starts), bool)
    for opinion in example.opinions:
        role[within(*opinion.words)] = only[tags.OPINION_WORD]
        role[within(*opinion.targets)] = only[tags.TARGET]
        if opinion.clause:
            inside = within(opinion.clause)
            place[inside] = only[tags.INSIDE]
            place[inside.argmax()] = only[tags.FIRST]
            request[inside] = [opinion.label != REQUEST, opinion.label == REQUEST]
        else:
            inside = within(*opinion.targets, *opinion.words)
            place[inside & (opinion.label != "neutral"), tags.OUTSIDE] = False
        # A target that is both praised and faulted may be read either way.
        polarity[inside & ~judged] = False
        polarity[inside] |= _sentiments(opinion.label)
        judged |= inside
    if example.source in FULLY_MARKED:
        request[~judged] = [True, False]
    return allowed
