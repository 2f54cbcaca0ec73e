import gzip
import math

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from crosstone import CrosstoneError
from crosstone.encoders.weighted_words import WeightedWords
from crosstone.encoders.word_vectors import WordVectors, split_words

WORDS = ["good", "Café", "not", "the", "Good"]
MATRIX = np.arange(10, dtype=np.float32).reshape(5, 2)
GLOVE = "".join(f"{word} {a} {b}\n" for word, (a, b) in zip(WORDS, MATRIX, strict=True)).encode()


@pytest.mark.parametrize("name", ["glove.txt", "glove.txt.gz", "words.vec", "words.bin"])
def test_each_format_gives_the_same_vectors(tmp_path, name):
    path = tmp_path / name
    if name.startswith("glove"):
        path.write_bytes(gzip.compress(GLOVE) if name.endswith("gz") else GLOVE)
    else:
        keyed = KeyedVectors(2)
        keyed.add_vectors(WORDS, MATRIX)
        keyed.save_word2vec_format(path, binary=name.endswith("bin"))
    vectors = WordVectors.from_stored(WordVectors.load(path).to_stored())
    assert vectors.words == WORDS
    assert vectors.lookup(["café", "unheard", "good"]).tolist() == [[2, 3], [0, 0], [0, 1]]


def test_a_fasttext_model_is_read(tmp_path):
    model = FastText([["good", "bed"]], vector_size=4, min_count=1, bucket=10, workers=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    found = WordVectors.load(tmp_path / "model.bin").lookup(["bed"])[0]
    np.testing.assert_allclose(found, model.wv["bed"], atol=1e-6)


@pytest.mark.parametrize(
    "content", [b"", b"review,stars\nGood stay,5\n", b"a\nb\n", b"3 2\na 1 2\n"]
)
def test_another_kind_of_file_is_refused(tmp_path, content):
    (tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(CrosstoneError, match="not a word2vec"):
        WordVectors.load(tmp_path / "words.txt")


def test_a_hub_table_spells_any_word_from_pieces():
    vectors = WordVectors.from_stored(WordVectors.load().to_stored())
    (whole,), pieces = vectors.rows(["hotel", "duvets"])
    assert vectors.words[whole] == "hotel"
    assert "".join(vectors.words[row].lstrip("#") for row in pieces) == "duvets"
    np.testing.assert_allclose(vectors.lookup(["duvets"])[0], vectors.matrix[pieces].mean(0))


def test_words_are_normalised():
    assert split_words("DIDN’T work—at ａｌｌ!") == ["didn't", "work", "at", "all"]


def test_a_text_is_the_tf_idf_mean_without_stop_words():
    texts = [f"good {'not' if n < 25 else ''} {n}" for n in range(100)]
    encoder = WeightedWords.fit(WordVectors(WORDS, MATRIX), texts)
    good, negator = math.log(3) * math.log(1 + 100 / 100), math.log(2) * math.log(1 + 100 / 25)
    expected = (good * MATRIX[0] + negator * MATRIX[2]) / (good + negator)
    found = encoder.encode(["The good? Not good.", "the unheard"])
    np.testing.assert_allclose(found, [expected, [0, 0]], rtol=1e-6)


def test_a_rare_word_weighs_the_same_as_an_unseen_one():
    texts = [f"good {'café' if n < 15 else ''} {n}" for n in range(100)] + ["café café"] * 50
    idf = WeightedWords.fit(WordVectors(WORDS, MATRIX), texts).idf
    assert idf[1] == idf[2] > idf[0]
