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
    assert all(url.startswith(("file:", "blob:", "data:")) for url in requests), requests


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


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page, path):
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(path)
    return path


def chosen(page):
    return int(page.get_attribute("#lines", "aria-activedescendant").removeprefix("line-")) - 1


def misfits(page):
    """The corrections that the page says no longer fit."""
    if not page.is_visible("#show-misfits"):
        return []
    page.click("#show-misfits")
    listed = page.locator("#misfits li p").all_text_contents()
    press(page, "Escape")
    return listed


def retype(page, words):
    """Retypes the chosen line. It is split where `words` has a bar."""
    press(page, "w")
    page.fill("#editor textarea", words.replace("|", ""))
    if "|" in words:
        move = "(box, at) => box.setSelectionRange(at, at)"
        page.eval_on_selector("#editor textarea", move, words.index("|"))
    press(page, "Shift+Enter" if "|" in words else "Enter")
