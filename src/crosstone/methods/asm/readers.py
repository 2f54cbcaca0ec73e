"""Choosing the vectors that the networks read."""

import os
from pathlib import Path

import numpy as np

from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.trained_vectors import train_vectors
from crosstone.encoders.word_vectors import WordVectors
from crosstone.errors import CrosstoneError
from crosstone.extras import check_extra
from crosstone.files import PathLike
from crosstone.methods.asm.corpus import Corpus
from crosstone.methods.asm.tokens import ContextualReader, Reader, StaticReader
from crosstone.methods.asm.words import LEAST_REVIEWS

#: With fewer words of text than this, trained vectors add more noise than knowledge.
WORDS_TO_TRAIN_ON = 300_000
_LEAST_VOCABULARY = 10
_FILE_SUFFIXES = (".txt", ".vec", ".bin", ".gz")


def make_reader(vectors: PathLike, encoder: PathLike, corpus: Corpus) -> Reader:
    """`vectors` and `encoder` are the parameters of `ASM`."""
    names = os.fspath(vectors), os.fspath(encoder)
    return corpus.cached(names, lambda: _new_reader(*names, corpus))


def _new_reader(choice: str, model: str, corpus: Corpus) -> Reader:
    if choice == "contextual":
        return ContextualReader(FrozenEncoder(model))
    if Path(choice).suffix in _FILE_SUFFIXES and not Path(choice).exists():
        raise CrosstoneError(f"There is no file {choice}. Check the path of the word vectors.")
    is_ample = sum(map(len, corpus.reviews)) >= WORDS_TO_TRAIN_ON
    can_train = len(corpus.common) >= _LEAST_VOCABULARY
    if choice == "trained" and not can_train:
        raise CrosstoneError(
            f"Training word vectors needs at least {_LEAST_VOCABULARY} words that "
            f"{LEAST_REVIEWS} different reviews each use, and there are {len(corpus.common)}. "
            'Give more unlabelled text, or leave `vectors` at "auto".'
        )
    trains = choice == "trained" or (choice == "auto" and is_ample and can_train)
    if trains:
        check_extra("train", "Training word vectors on the reviews", ["gensim"])
    tables = []
    if choice != "trained":
        tables.append(WordVectors.load(model if choice == "auto" else choice))
    if trains:
        tables.append(train_vectors(corpus.reviews, list(corpus.common), corpus.seed))
    return StaticReader([_standardised(table) for table in tables])


def _standardised(table: WordVectors) -> WordVectors:
    """Centred and of length one on average, so that joined tables count alike."""
    centred = table.matrix - table.matrix.mean(axis=0)
    length = np.sqrt(np.square(centred).sum(axis=1).mean()) or 1
    return WordVectors(table.words, (centred / length).astype(np.float16), table.tokenizer)
