"""Chromium can lose what a page from disk stores, if the page reaches for it too soon."""

import pytest

from pipeline.results.review.page import write_review
from tests.pipeline.results.review.browser import wait_until_ready, watched_tab
from tests.pipeline.results.review.reviews import make_review
from tests.pipeline.results.test_identities import CLEAR, build

HELD_BACK = """
window.uses = 0;
const reply = new Promise((resolve, reject) => (window.reply = { resolve, reject }));
navigator.storage.persisted = () => reply;
const { get } = Object.getOwnPropertyDescriptor(window, "localStorage");
Object.defineProperty(window, "localStorage", { get: () => (uses++, get.call(window)) });
const listen = addEventListener;
window.addEventListener = (type, ...rest) => ((uses += type === "storage"), listen(type, ...rest));
"""


def review_page(folder):
    write_review(folder / "review.html", make_review())
    return folder / "review.html"


def identity_page(folder):
    build(folder, [CLEAR])
    return folder / "out" / "index.html"


@pytest.mark.parametrize("reply", ["resolve", "reject"])
@pytest.mark.parametrize("write", [review_page, identity_page])
def test_a_page_leaves_its_storage_alone_until_the_browser_has_replied(
    browser, write, reply, tmp_path
):
    with watched_tab(browser) as tab:
        tab.add_init_script(HELD_BACK)
        tab.goto(write(tmp_path).as_uri())
        for key in ("j", "1"):
            tab.keyboard.press(key)
        tab.mouse.click(300, 500)
        assert tab.evaluate("[uses, document.body.inert]") == [0, True]
        tab.evaluate(f"reply.{reply}()")
        wait_until_ready(tab)
        assert tab.evaluate("uses") == 2  # the storage, and the listener for other tabs
