import polars as pl
import pytest

from crosstone.encoders.cache import caching
from crosstone.insights.aspects import fit_aspects
from crosstone.reviews import read_reviews


@pytest.fixture(scope="module", autouse=True)
def _encode_each_text_once(tmp_path_factory):
    with caching(tmp_path_factory.getbasetemp() / "aspect-vectors.sqlite"):
        yield


@pytest.fixture(scope="session")
def hotel_fields(example):
    return read_reviews(example).fields


@pytest.fixture(scope="module")
def four_aspects(hotel_fields, _encode_each_text_once):
    return fit_aspects(hotel_fields, "staff,cleanliness,value,location")


@pytest.fixture(scope="session")
def verdicts():
    """The (aspect, sentiment) pairs that a model finds in one review."""

    def find(model, text=None, **boxes):
        fields = read_reviews(pl.DataFrame(boxes or {"text": text})).fields
        return set(model.opinions(fields).drop_nulls("aspect")["aspect", "sentiment"].rows())

    return find
