"""From the tags of many texts' tokens to their clauses and targets."""

import numpy as np
import polars as pl

from crosstone.arrays import Bools, Floats, normalised
from crosstone.encoders import tags
from crosstone.encoders.tags import Tagged
from crosstone.insights.opinions.boundaries import find_clauses, find_sentences
from crosstone.insights.opinions.words import Words
from crosstone.reviews import SENTIMENTS
from crosstone.spans import Spans

SCHEMA = {
    **dict.fromkeys(("passage", "start"), pl.Int64),
    **dict.fromkeys(("clause", "quote", "target", "subject"), pl.String),
    **dict.fromkeys(("request", "stated", *SENTIMENTS), pl.Float64),
}
_LONGEST_TARGET, _FRAGMENT_WORDS, _LONGEST_QUOTE = 5, 3, 300
_NEUTRAL = np.array([0.0, 1.0, 0.0])


def statements(tagged: Tagged) -> pl.DataFrame:
    """A row for each clause and target, in order. Narration is neutral, and has no target.

    No text affects another's rows. The columns are those of `SCHEMA`:

    - `passage`: the text's number in the batch, from 1.
    - `start`: where the clause starts in its text, which tells it from an equal one.
    - `quote`: the `clause` or, if that can't stand alone, the clause with the one before it.
    - `subject`: for a clause with no `target`, that of the clause before it in the sentence.
    - `request`: the probability that it asks for something.
    - `stated`: the probability that it has a word with a verdict, or shares that of the clause
      before it.
    - `negative`, `neutral` and `positive`: the probabilities of each.
    """
    words = Words.of(tagged)
    sentences = find_sentences(words)
    clauses = find_clauses(words, sentences)
    homes = sentences.holding(clauses.starts)
    rows = [
        _opinions(words, clauses, follows=np.diff(homes, prepend=-1) == 0),
        _narration(words, sentences[np.bincount(homes, minlength=len(sentences)) == 0]),
    ]
    found = pl.concat(rows, how="diagonal").sort("word", maintain_order=True)
    starts = words.characters.starts[found["word"].to_numpy()]
    texts = words.lines.holding(starts)
    found = found.with_columns(passage=texts + 1, start=starts - words.lines.starts[texts])
    return found.select(*SCHEMA)


def _opinions(words: Words, clauses: Spans, follows: Bools) -> pl.DataFrame:
    """`follows` tells the clauses that have another before them in their sentence."""
    targets = _targets(words, clauses)
    owners = clauses.holding(targets.starts)
    has_target = np.bincount(owners, minlength=len(clauses)) > 0
    is_short, verdict = clauses.lengths <= _FRAGMENT_WORDS, clauses.max(words.verdict)
    is_fragment = (verdict < 0.3) | (is_short & ~has_target)
    said = words.quoted(clauses)
    shared = pl.DataFrame(
        {
            "word": clauses.starts,
            "clause": said,
            "quote": _quotes(words, clauses, said, follows & is_fragment),
            "request": clauses.mean(words.request),
            # In "dirty rooms, halls and stairs", the halls share a verdict.
            "stated": np.where(follows & has_target & is_short, 1.0, verdict),
        }
    )
    ending = Spans(np.maximum(targets.starts, targets.ends - _LONGEST_TARGET), targets.ends)
    names = pl.Series("target", words.said(ending), pl.String)
    subjects = pl.repeat(None, len(clauses) + 1, dtype=pl.String, eager=True)
    is_last = np.diff(owners, append=len(clauses)) > 0
    subjects = subjects.scatter(owners[is_last] + 1, names.filter(is_last))[:-1]
    with_target = shared[owners].with_columns(names, *_sentiments(targets.mean(words.polarity)))
    without = shared.with_columns(
        *_sentiments(_overall_polarity(words, clauses, verdict)),
        subject=pl.when(pl.Series(follows)).then(subjects),
    )
    return pl.concat([with_target, without.filter(~has_target)], how="diagonal")


def _targets(words: Words, clauses: Spans) -> Spans:
    runs = clauses.runs(words.is_target)
    return runs[np.array([any(map(str.isalnum, said)) for said in words.said(runs)], bool)]


def _quotes(words: Words, clauses: Spans, said: pl.Series, needs_context: Bools) -> pl.Series:
    rows = np.flatnonzero(needs_context)
    extended = Spans(clauses.starts[rows - 1], clauses.ends[rows])
    fits = words.extent(extended).lengths <= _LONGEST_QUOTE
    return said.clone().scatter(rows[fits], words.quoted(extended[fits]))


def _overall_polarity(words: Words, clauses: Spans, verdict: Floats) -> Floats:
    """That of each clause as a whole, in which words with a verdict count most."""
    polarity = normalised(clauses.mean((words.verdict[:, None] + 0.02) * words.polarity))
    # Narration was taught no polarity, so any doubt that this is an opinion is neutral.
    doubt = np.minimum(clauses.mean(words.place[:, tags.OUTSIDE]), 1 - verdict)
    return np.asarray(polarity + doubt[:, None] * (_NEUTRAL - polarity))


def _narration(words: Words, sentences: Spans) -> pl.DataFrame:
    said, zeros = words.quoted(sentences), np.zeros(len(sentences))
    columns = {"clause": said, "quote": said, "request": zeros, "stated": zeros}
    neutral = _sentiments(np.tile(_NEUTRAL, (len(sentences), 1)))
    return pl.DataFrame({"word": sentences.starts, **columns}).with_columns(neutral)


def _sentiments(polarity: Floats) -> list[pl.Series]:
    return [pl.Series(name, column) for name, column in zip(SENTIMENTS, polarity.T, strict=True)]
