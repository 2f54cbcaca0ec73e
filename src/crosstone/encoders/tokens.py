"""A batch of texts as flat arrays of tokens, which every tagger and the decoding share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from crosstone.arrays import Bools, Ints
from crosstone.encoders.legibility import spelled_with_origins
from crosstone.spans import Spans

# The distinct pieces go to the tokenizer in lines of this many, which its threads share.
_LINE_PIECES = 256


@dataclass(frozen=True)
class Tokens:
    """The tokens of the first text, then those of the second, and so on, with no special ones."""

    texts: Sequence[str]
    ids: Ints
    #: Each token's characters in its own text. Those of an emoji's name all have the emoji's.
    starts: Ints
    ends: Ints
    #: Tokens of one word have the same number. The numbers run on from 0 through the batch.
    words: Ints
    #: Text `i` has the tokens from `edges[i]` up to `edges[i + 1]`.
    edges: Ints

    @property
    def by_text(self) -> Spans:
        return Spans.between(self.edges)


def tokenize(texts: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    """Emoji are read as their names. No token of `tokenizer` may reach across a space."""
    spelled, origins = list(texts), {}
    for row, text in enumerate(texts):
        spelled[row], own = spelled_with_origins(text)
        if spelled[row] != text:
            origins[row] = own
    tokens = _by_pieces(spelled, tokenizer)
    for row, own in origins.items():
        part = slice(tokens.edges[row], tokens.edges[row + 1])
        tokens.starts[part] = own[tokens.starts[part]]
        # An emoji's name ends where the next character of the text begins.
        tokens.ends[part] = own[np.searchsorted(own, own[tokens.ends[part] - 1], side="right")]
    return replace(tokens, texts=texts)


def _by_pieces(texts: list[str], tokenizer: Tokenizer) -> Tokens:
    """Reviews repeat their words, so each distinct piece between spaces is tokenized only once."""
    split = pl.Series(texts, dtype=pl.String).str.split(" ")
    pieces, by_text = split.explode(), Spans.end_to_end(split.list.len().to_numpy())
    distinct = pieces.unique(maintain_order=True)
    known = _encoded(distinct, tokenizer)
    copies = pieces.replace_strict(distinct, np.arange(len(distinct))).to_numpy().astype(np.intp)
    used, places = known.by_text[copies], _with_spaces(pieces).starts
    shifts = np.repeat(places - places[by_text.starts][by_text.owners], used.lengths)
    return Tokens(
        texts,
        known.ids[used.positions],
        known.starts[used.positions] + shifts,
        known.ends[used.positions] + shifts,
        _changes(known.words)[used.positions].cumsum() - 1,
        np.append(0, used.lengths.cumsum()[by_text.ends - 1]),
    )


def _encoded(pieces: pl.Series, tokenizer: Tokenizer) -> Tokens:
    """The tokens of each piece. A call for each would cost more than the tokenizing."""
    texts, characters = pieces.to_list(), _with_spaces(pieces)
    lines = [" ".join(texts[i : i + _LINE_PIECES]) for i in range(0, len(texts), _LINE_PIECES)]
    encodings = tokenizer.encode_batch(lines, add_special_tokens=False)
    ids = np.fromiter(chain.from_iterable(line.ids for line in encodings), np.int32)
    words = np.fromiter(chain.from_iterable(line.word_ids for line in encodings), np.int32)
    offsets = chain.from_iterable(chain.from_iterable(line.offsets for line in encodings))
    starts, ends = np.fromiter(offsets, np.intp).reshape(-1, 2).T
    shifts = np.repeat(characters.starts[::_LINE_PIECES], [len(line) for line in encodings])
    owners = characters.holding(starts + shifts)
    shifts -= characters.starts[owners]
    numbers = (_changes(words) | _changes(owners)).cumsum() - 1
    edges = np.searchsorted(owners, np.arange(len(texts) + 1))
    return Tokens(texts, ids, starts + shifts, ends + shifts, numbers, edges)


def _with_spaces(pieces: pl.Series) -> Spans:
    """The characters of each piece and the space after it, were they all joined."""
    return Spans.end_to_end(pieces.str.len_chars().to_numpy() + 1)


def _changes(numbers: Ints) -> Bools:
    return np.not_equal(np.diff(numbers, prepend=-1), 0)
