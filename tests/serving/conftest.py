import polars as pl
import pytest

import crosstone

TEXTS = [
    "The room was wonderful and the staff were lovely.",
    "Dirty bathroom, and nobody at reception cared.",
    "We stayed two nights in March.",
    "Great breakfast, but the bed was terrible.",
    '=HYPERLINK("x") was the wifi name &amp; it\nnever worked',
    "N/A",
    None,
    "far too long " * 8000,
    "The room was wonderful and the staff were lovely.",
]


@pytest.fixture(scope="session")
def texts():
    return TEXTS


@pytest.fixture(scope="session")
def export(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "export.csv"
    pl.DataFrame({"id": [f"{n:03}" for n in range(len(TEXTS))], "review": TEXTS}).write_csv(path)
    return path


@pytest.fixture(scope="session")
def by_command(example_model, export, tmp_path_factory):
    """The scores that `predict` gives TEXTS, with aspects."""
    from crosstone.jobs.predict import predict_file

    out = tmp_path_factory.mktemp("scored") / "scored.parquet"
    predict_file(example_model, export, out, aspects=True)
    return pl.read_parquet(out).drop("id", "review")


@pytest.fixture(scope="session")
def plain_model(example_model, tmp_path_factory):
    """The example's model without its aspects."""
    model = crosstone.load(example_model)
    model.attachments.clear()
    model.save(folder := tmp_path_factory.mktemp("plain") / "model")
    return folder
