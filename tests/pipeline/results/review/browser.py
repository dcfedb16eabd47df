"""Pages from disk in headless Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.helpers import lacking

_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        lacking("chromium on the PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=_FLAGS)


@contextmanager
def watched_tab(browser):
    """Fails if a script raises, or if a page asks for anything that is not on this disk."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
    tab = context.new_page()
    problems, requests = [], []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("request", lambda request: requests.append(request.url))
    yield tab
    context.close()
    assert not problems
    assert all(url.startswith(("file:", "blob:")) for url in requests), requests


def wait_until_ready(tab):
    tab.wait_for_selector("body:not([inert])", state="attached")


def visit(tab, path):
    tab.goto(path.as_uri())
    wait_until_ready(tab)


def reload(tab):
    tab.reload()
    wait_until_ready(tab)


@contextmanager
def opened(path):
    with chromium() as browser, watched_tab(browser) as tab:
        visit(tab, path)
        yield tab
