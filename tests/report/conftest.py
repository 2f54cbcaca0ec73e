from contextlib import contextmanager

import pytest


@pytest.fixture
def opened(browser, tmp_path):
    """Open a page, and fail if it logs anything or asks for anything but itself."""

    @contextmanager
    def open_page(html, address="", **options):
        path = tmp_path / "report.html"
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        problems, requests = [], []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        page.set_default_timeout(15_000)
        page.goto(path.as_uri() + address)
        yield page
        page.close()
        assert problems == []
        assert set(requests) == {path.as_uri()}

    return open_page
