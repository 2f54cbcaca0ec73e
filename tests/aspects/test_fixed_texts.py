import pytest

from crosstone.encoders.fixed_texts import encode_fixed
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.topics import ENCODERS, topic_encoder
from crosstone.training.topics.fixed_texts import fixed_texts


@pytest.mark.parametrize("side", ENCODERS)
def test_the_lexicons_vectors_are_shipped(side, monkeypatch):
    """If this fails after a change to the lexicon, run `crosstone train topics`."""
    encoder, texts = topic_encoder(side), fixed_texts()
    fresh = encoder.encode(texts[::50])
    monkeypatch.delattr(FrozenEncoder, "encode")
    shipped = encode_fixed(encoder, texts)[::50]
    # Processors round the int8 network differently.
    assert (fresh * shipped).sum(axis=1).min() > 0.95


def test_other_texts_are_encoded_among_them():
    encoder, texts = topic_encoder("english"), ["Our spaniel was made welcome", "Awful", "Zip"]
    cosines = encode_fixed(encoder, texts) @ encoder.encode(texts).T
    assert cosines.diagonal().min() > 0.95
