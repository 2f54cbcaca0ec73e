import shutil

import polars as pl
import pytest
from correction_aids import BED, DIRT, WIFI, theme_of

import crosstone


@pytest.fixture(scope="session")
def first(example_analysis):
    """The example's analysis, never to be saved without a folder."""
    return example_analysis


@pytest.fixture(scope="session")
def names(first):
    found = {"dirt": DIRT, "wifi": WIFI, "bed": BED}
    found = {key: theme_of(first, quote) for key, quote in found.items()}
    assert len(set(found.values()) - {None}) == 3
    return found


@pytest.fixture
def folder(first, tmp_path):
    return shutil.copytree(first.folder, tmp_path / "january")


@pytest.fixture(scope="session")
def february(example):
    """Another export with much the same complaints, under other numbers and later dates."""
    records = pl.read_csv(example, infer_schema=False)
    date = crosstone.reviews.read_reviews(example).reading.date
    return records.reverse().head(170).with_columns(pl.lit("2030-02-01").alias(date))
