import polars as pl
import pytest
from running_app import Served


@pytest.fixture(scope="session")
def months(example):
    """Two short exports of one layout, cut from the English reviews of the example."""
    reviews = pl.read_csv(example, infer_schema=False).filter(~pl.col("Review").str.contains("é"))
    return reviews[:50].write_csv().encode(), reviews[50:100].write_csv().encode()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("app") / "analyses") as app:
        yield app


@pytest.fixture(scope="module")
def tab(browser, served):
    """One for all of a module's tests, since opening it costs as much as most of them."""
    with browser.new_page(base_url=served.address, viewport={"width": 1280, "height": 800}) as page:
        problems, requests = [], []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        page.set_default_timeout(60_000)
        yield page, problems, requests


@pytest.fixture
def page(tab, served):
    """The app's first page. The test fails on a script's error, or a request to anywhere else."""
    page, problems, requests = tab
    problems.clear()
    page.goto(served.address)
    yield page
    assert [problem for problem in problems if "status of 422" not in problem] == []
    assert [url for url in requests if not url.startswith(served.address)] == []
