"""In larger files, the static student estimates the vectors that the encoder would give."""

from dataclasses import replace

import polars as pl
import pytest

from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.static import estimate_vectors, token_counts
from crosstone.encoders.topics import ENGLISH, topic_encoder
from crosstone.insights.aspects import AspectModel, fit_aspects
from crosstone.insights.themes.words import Bags
from crosstone.model.settings import EFFORTS, Settings

MEDIUM, LARGE, HUGE = 500_000, 5_000_000, 10**9


@pytest.fixture(scope="module")
def models(hotel_fields, four_aspects):
    """Saved models of the example as if it were larger, whose opinions the encoder still reads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(EFFORTS, "balanced", Settings(opinion_chars=10**6, least_encoder_share=0))
        fitted = {
            size: fit_aspects(hotel_fields, "hotels-paper", file_chars=size)
            for size in (MEDIUM, LARGE, HUGE)
        }
    return {
        size: replace(AspectModel.from_stored(model.to_stored()), reader=four_aspects.reader)
        for size, model in fitted.items()
    }


def pairs(model, fields, column):
    return set(model.opinions(fields).drop_nulls(column)["record", "quote", column].rows())


def test_an_estimate_is_nearest_to_its_own_texts_vector():
    texts = ["The zipper broke", "Rude waiters, cold soup!", "won't sync w/ my phone", "Too pricey"]
    bags = Bags(pl.Series(texts))
    estimates = estimate_vectors(token_counts(bags.words, bags.counts))
    cosines = estimates @ topic_encoder(ENGLISH).encode(texts).T
    assert cosines.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert cosines.diagonal().min() > 0.65


@pytest.mark.parametrize("column", ["theme", "aspect"])
def test_estimates_agree_with_the_encoder_and_keep_its_counts(models, hotel_fields, column):
    exact = pairs(replace(models[HUGE], least_doubt=None), hotel_fields, column)
    found = [pairs(models[size], hotel_fields, column) for size in (MEDIUM, LARGE, HUGE)]
    medium, large, huge = (len(exact & each) / len(exact | each) for each in found)
    assert medium > large > huge > 0.75
    assert [len(each) for each in found] == pytest.approx([len(exact)] * 3, rel=0.05)


@pytest.mark.parametrize(("size", "share"), [(MEDIUM, 0.88), (LARGE, 0.2), (HUGE, 0)])
def test_the_encoder_reads_its_share(models, hotel_fields, monkeypatch, size, share):
    texts, encode = [], FrozenEncoder.encode
    monkeypatch.setattr(FrozenEncoder, "encode", lambda e, t: texts.extend(t) or encode(e, t))
    replace(models[size], least_doubt=None).opinions(hotel_fields)
    everything = len(texts)
    models[size].opinions(hotel_fields)
    assert len(texts) / everything - 1 == pytest.approx(share, abs=0.07 * bool(share))


def test_estimated_opinions_do_not_depend_on_the_batch(models, hotel_fields, monkeypatch):
    odd = pl.DataFrame({"text": [None, "👍", "@hotel", "Séjour parfait."]})
    odd = odd.with_columns(language=pl.Series(["en", "en", "en", "fr"]))
    fields = pl.concat([hotel_fields[:15], odd], how="diagonal")
    together = models[LARGE].opinions(fields)
    monkeypatch.setattr("crosstone.insights.aspects.model._CHUNK_CHARS", 1)
    assert models[LARGE].opinions(fields).equals(together)


@pytest.mark.parametrize("text", [None, "We came on a Tuesday.", "Rude staff."])
def test_a_large_file_may_have_no_theme(text):
    fields = pl.DataFrame({"text": [text]}, {"text": pl.String})
    review = pl.DataFrame({"text": ["Far too expensive."]})
    assert "value" in fit_aspects(fields, effort="fast", file_chars=HUGE).opinions(review)["aspect"]
