"""Static word vectors, from a word2vec, GloVe or fastText file or a hub model's input table."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from crosstone.arrays import Floats
from crosstone.encoders.hub import ENCODER, source_folder
from crosstone.errors import CrosstoneError
from crosstone.extras import needs_extra
from crosstone.storage import Stored

# Published files list their words by falling frequency.
MOST_WORDS = 100_000
_WORD = re.compile(r"\w+(?:'\w+)?")
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_TABLES = ("word_embeddings", "word_embedding", "tok_embeddings", "embed_tokens", "shared", "wte")


def split_words(text: str) -> list[str]:
    """Lower-case words without punctuation. Contractions such as "didn't" stay whole."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'"))


class WordVectors:
    """Row i of `matrix` is the vector of `words[i]`.

    With a `tokenizer` the rows are word pieces, and any word can be spelled from them. The
    vocabulary is that of the file or model, so saving it says nothing about the reviews.
    """

    def __init__(
        self, words: Sequence[str], matrix: Floats, tokenizer: Tokenizer | None = None
    ) -> None:
        self.words = list(words)
        self.matrix = matrix
        self.tokenizer = tokenizer
        if tokenizer:
            tokenizer.no_padding()
            tokenizer.no_truncation()

    @classmethod
    def load(cls, source: str | Path = ENCODER) -> "WordVectors":
        """From a file of vectors, or else from the hub model or model folder of that name."""
        return _from_file(Path(source)) if Path(source).is_file() else _from_model(str(source))

    @cached_property
    def _row_of(self) -> dict[str, int]:
        # Backwards, so that the most frequent spelling of a word wins.
        return {word.lower(): row for row, word in reversed(list(enumerate(self.words)))}

    def rows(self, words: Sequence[str]) -> list[list[int]]:
        """The rows of `matrix` that make up each lower-case word: none if it is unknown."""
        if self.tokenizer is None:
            return [[self._row_of[word]] if word in self._row_of else [] for word in words]
        pieces = self.tokenizer.encode_batch_fast(list(words), add_special_tokens=False)
        return [word.ids for word in pieces]

    def lookup(self, words: Sequence[str]) -> Floats:
        """A vector for each lower-case word: the mean of its pieces, or zeros if it is unknown."""
        vectors = np.zeros((len(words), self.matrix.shape[1]), np.float32)
        for vector, rows in zip(vectors, self.rows(words), strict=True):
            if rows:
                vector[:] = self.matrix[rows].mean(axis=0, dtype=np.float32)
        return vectors

    def to_stored(self) -> Stored:
        spelling = self.tokenizer.to_str() if self.tokenizer else "\n".join(self.words)
        return Stored(
            {"pieces": self.tokenizer is not None},
            {"matrix": self.matrix, "spelling": np.frombuffer(spelling.encode(), np.uint8)},
        )

    @classmethod
    def from_stored(cls, stored: Stored) -> "WordVectors":
        spelling, matrix = stored.arrays["spelling"].tobytes().decode(), stored.arrays["matrix"]
        if stored.settings["pieces"]:
            return _from_pieces(Tokenizer.from_str(spelling), matrix)
        return cls(spelling.split("\n"), matrix)


def _from_file(path: Path) -> WordVectors:
    with needs_extra("train", "Reading a file of word vectors"):
        from gensim.models import KeyedVectors, fasttext
        from gensim.utils import open as open_compressed

    try:
        with open_compressed(str(path), "rb") as file:
            first_line = file.readline(100)
        if first_line.startswith(_FASTTEXT_MAGIC):
            vectors = fasttext.load_facebook_vectors(str(path))
        else:
            vectors = KeyedVectors.load_word2vec_format(
                str(path),
                binary=".bin" in path.suffixes,
                no_header=not re.fullmatch(rb"\d+ \d+\s*", first_line),
                limit=MOST_WORDS,
                unicode_errors="replace",
            )
        if not vectors.vectors.size:
            raise ValueError("it holds no numbers")
    except (ValueError, EOFError, OSError, TypeError) as error:
        raise CrosstoneError(
            f"{path} is not a word2vec, GloVe or fastText file ({error}). A text file has a word "
            "and its numbers on each line; a binary file's name must end in .bin."
        ) from error
    # A repeated word leaves an unused row at the end.
    words = [word for word in vectors.index_to_key[:MOST_WORDS] if word is not None]
    return WordVectors(words, vectors.vectors[: len(words)].copy())


def _from_model(name: str) -> WordVectors:
    with needs_extra("train", f"Reading the word vectors of {name}"):
        import safetensors.torch
        import torch

    folder = source_folder(name)
    for path in [*sorted(folder.glob("model*.safetensors")), *folder.glob("pytorch_model*.bin")]:
        is_safe = path.suffix == ".safetensors"
        weights = safetensors.torch.load_file(path) if is_safe else torch.load(path, "cpu")
        for key, table in weights.items():
            if key.removesuffix(".weight").rpartition(".")[2] in (*_TABLES, "embeddings"):
                return _from_pieces(_tokenizer(folder), table.float().numpy().copy())
    raise CrosstoneError(f"{name} has no table of word vectors. Name a text model or a file.")


def _tokenizer(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    with needs_extra("train", "Reading a tokenizer without a tokenizer.json"):
        from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder).backend_tokenizer


def _from_pieces(tokenizer: Tokenizer, matrix: Floats) -> WordVectors:
    pieces = [tokenizer.id_to_token(row) or "" for row in range(len(matrix))]
    return WordVectors(pieces, matrix, tokenizer)
