import pytest

from pipeline.results.review.page import write_review
from tests.pipeline.results.review.browser import chromium, reload, visit, watched_tab


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser):
    with watched_tab(browser) as tab:
        yield tab


@pytest.fixture
def remake(tab, tmp_path):
    """Writes the page and opens it, with whatever the browser has kept."""

    def remake(review, name="review.html"):
        write_review(path := tmp_path / "pages" / name, review)
        visit(tab, path)
        return tab

    return remake


@pytest.fixture
def show(remake):
    def show(review):
        tab = remake(review)
        if tab.evaluate("localStorage.length"):
            tab.evaluate("localStorage.clear()")
            reload(tab)
        return tab

    return show
