"""Pages from disk in headless Chromium."""

import shutil
from contextlib import contextmanager

import pytest

_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=_FLAGS)


@contextmanager
def watched_tab(browser):
    """Fails if a script raises, or if a page asks for anything that is not on this disk."""
    tab = browser.new_page(viewport={"width": 1400, "height": 900}, offline=True)
    problems, requests = [], []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("request", lambda request: requests.append(request.url))
    yield tab
    tab.close()
    assert not problems
    assert all(url.startswith(("file:", "blob:")) for url in requests), requests


@contextmanager
def opened(path):
    with chromium() as browser, watched_tab(browser) as tab:
        tab.goto(path.as_uri())
        yield tab
