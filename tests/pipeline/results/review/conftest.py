import pytest

from pipeline.results.review.page import write_review
from tests.pipeline.results.review.browser import chromium, reload, visit, watched_tab


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser, watched_tab(browser) as tab:
        yield tab


@pytest.fixture
def show(tab, tmp_path):
    def show(review):
        write_review(path := tmp_path / "pages" / "review.html", review)
        visit(tab, path)
        if tab.evaluate("localStorage.length"):
            tab.evaluate("localStorage.clear()")
            reload(tab)
        return tab

    return show
