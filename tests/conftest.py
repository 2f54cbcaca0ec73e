import shutil
from importlib.resources import files
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Public data sets and real exports, which live beside the checkout and are optional."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the shared data folder is absent")
    return folder


@pytest.fixture(scope="session")
def labelled():
    """Model-written, model-labelled reviews of three trades, most with no opinion word.

    Nothing is trained on them.
    """
    return pl.read_csv(Path(__file__).with_name("labelled.tsv"), separator="\t", quote_char=None)


@pytest.fixture(scope="session")
def example():
    """The bundled, fictional hotel export."""
    return Path(str(files("crosstone") / "example.csv"))


@pytest.fixture(scope="session")
def example_analysis(example, tmp_path_factory):
    """One default analysis of the example, written to `.folder`. Don't change it."""
    import crosstone

    return crosstone.analyze(example, out=tmp_path_factory.mktemp("example") / "analysis")


@pytest.fixture(scope="session")
def example_model(example_analysis):
    """The folder of that analysis's saved model, with its aspects."""
    return example_analysis.folder / "model"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
