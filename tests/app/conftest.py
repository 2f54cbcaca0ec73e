import shutil

import pytest
from running_app import Served


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """One app for all the tests that don't stop it, so that its models are loaded once."""
    with Served(tmp_path_factory.mktemp("app") / "analyses") as app:
        yield app


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)
