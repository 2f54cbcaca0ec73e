"""Reading the report in a browser."""

from crosstone.insights.findings import find
from crosstone.report import render_page


def html_of(evidence):
    return render_page(evidence, find(evidence))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def listed(page):
    """The words of the listed reviews, once the list is ready."""
    page.wait_for_selector("#filters:visible")
    return texts(page, "#list .words")
