"""Going through the doubtful answers: keys, clicks, undo and saving."""

from pathlib import Path

import pytest

from pipeline.talk.transcripts.corrections import saved_copy
from pipeline.talk.transcripts.read import read_transcript
from tests.pipeline.results.review.browser import chosen, press, reload, saved
from tests.pipeline.results.review.reviews import (
    PLAYERS,
    doubtful_review,
    edges,
    labels_in,
    make_review,
    review_of_file,
    said_in,
    talk,
)

LINES = talk(*(f"{PLAYERS[row % 3]}: You, number {row}?" for row in range(6)), timed=True)
# Lines 1, 3 and 4 are doubtful. Their answers are Cy, Bob and Cy.
REVIEW = doubtful_review(LINES, confidences={0: 0.9, 2: 0.9, 5: 0.9})


@pytest.fixture
def page(show):
    return show(REVIEW)


@pytest.fixture
def labels(page, tmp_path):
    """The saved file's labels, by the line's index."""
    return lambda: {
        row: name for row, name in enumerate(labels_in(saved(page, tmp_path / "a.csv"))) if name
    }


def test_the_doubtful_answers_are_counted_down_and_then_it_stops(page, labels):
    press(page, "j")
    for left in "321":
        assert page.text_content("[data-filter=doubtful] span") == left
        press(page, "Enter")
    press(page, "Enter", "j", "Enter")
    assert page.text_content("[data-filter=doubtful] span") == "0"
    assert "Nothing is left" in page.text_content("#note")
    assert labels() == {1: "Cy", 3: "Bob", 4: "Cy"}


@pytest.mark.parametrize("button", ["[data-filter=doubtful]", "[title='Bob to Cy']"])
def test_enter_accepts_after_a_button_was_pressed_by_keyboard(page, labels, button):
    page.focus(button)
    press(page, "Enter", "j", "Enter")
    assert labels() == {1: "Cy"}


def test_a_double_click_gives_one_label(page, labels):
    press(page, "j")
    page.dblclick("#options button >> nth=0")
    assert labels() == {1: "Ann"}


def test_a_count_lists_its_lines_with_their_shares(page, tmp_path):
    press(page, "j", "1")
    page.click("[title='Bob to Ann']")
    assert page.locator("#lines li:visible .share").all_text_contents() == [
        "adds 1.00 to Ann",
        "adds 0.25 to Ann",
    ]
    assert page.text_content("#shares").endswith("which makes 1.3.")
    assert edges(saved(page, tmp_path / "a.csv"))["Bob", "Ann"] == 1.25


def test_a_page_made_from_the_saved_file_shows_its_corrections_as_checked(page, show, tmp_path):
    press(page, "j", "1", "3")
    show(review_of_file(saved(page, tmp_path / "game (1).csv")))
    assert page.locator(".checked .verdict").all_text_contents() == ["→ Ann", "→ Cy"]
    assert page.text_content("#progress") == "2 checked" and not page.is_visible("#score")
    page.click("#line-2")
    press(page, "Backspace")
    with page.expect_download() as download:
        press(page, "s")
    assert download.value.suggested_filename == "game.csv"
    download.value.save_as(tmp_path / "b.csv")
    assert labels_in(tmp_path / "b.csv") == [None, None, None, "Cy", None, None]


def test_work_is_not_saved_until_the_person_says_that_the_file_arrived(page, labels):
    press(page, "j", "Enter", "y")
    page.evaluate("HTMLAnchorElement.prototype.click = () => {}")  # a browser refuses in silence
    press(page, "s")
    assert page.text_content("#progress") == "1 checked · not saved"
    reload(page)
    assert page.text_content("#progress") == "1 checked · not saved"
    assert labels() == {1: "Cy"} and page.is_visible("#download")
    press(page, "y")
    assert page.text_content("#progress") == "1 checked" and not page.is_visible("#download")


def test_a_held_z_undoes_once_and_redo_puts_it_back(page, labels):
    press(page, "j", "Enter", "Enter", "Enter")
    for _ in range(5):
        page.keyboard.down("z")
    page.keyboard.up("z")
    assert labels() == {1: "Cy", 3: "Bob"} and chosen(page) == 4
    press(page, "Control+z", "Control+Shift+Z")
    assert labels() == {1: "Cy", 3: "Bob"}
    assert page.text_content("#note") == "Redone: said to Bob."


def test_z_undoes_the_last_step_after_a_rename_and_after_a_reload(page, labels):
    press(page, "j", "Enter", "Enter", "p")
    page.fill("#names input >> nth=2", "Cyril")
    press(page, "Enter")
    assert labels() == {1: "Cyril", 3: "Bob"}
    press(page, "z")
    assert labels() == {1: "Cy", 3: "Bob"}
    reload(page)
    press(page, "z")
    assert labels() == {1: "Cy"}


def test_k_goes_back_through_what_was_checked_or_skipped(page, labels):
    press(page, "j", "Enter", "j", "k")
    assert chosen(page) == 3
    press(page, "k", "1")
    assert labels() == {1: "Ann"}
    reload(page)
    press(page, "k")
    assert chosen(page) == 1


def test_the_threshold_outlives_a_reload(page):
    page.fill("#threshold", "95")
    reload(page)
    assert page.input_value("#threshold") == "95" and page.text_content("#threshold-value") == "95%"
    assert page.text_content("[data-filter=doubtful] span") == "6"


def test_a_name_of_42_letters_fits(show, tmp_path):
    name = "Maria Wilhelmina Featherstonehaugh-Mwangwa"
    lines = talk(f"{name}: You?", "Bob: Me?", "Cy: And you?")
    page = show(doubtful_review(lines, (name, "Bob", "Cy")))
    overflows = "boxes => boxes.some((box) => box.scrollWidth > box.clientWidth)"
    for _ in lines:
        press(page, "j")
        assert page.inner_text("#question").endswith(" talking to?")
        assert not page.eval_on_selector_all("#question, #lines, #counts, body", overflows)
        assert not page.evaluate(Path(__file__).with_name("covered.js").read_text())
        assert page.eval_on_selector(".arrow path", "shaft => shaft.getTotalLength()") > 100
    press(page, "1")
    assert labels_in(saved(page, tmp_path / "a.csv")) == [None, None, name]


def test_of_two_saved_files_the_later_counts_in_either_order(page, tmp_path):
    press(page, "j", "1", "3")
    earlier = saved(page, tmp_path / "game.csv")
    press(page, "z", "z", "3")
    later = saved(page, tmp_path / "game (1).csv")
    assert edges(earlier)["Bob", "Cy"] == 0.5
    assert edges(earlier, later)["Bob", "Cy"] == edges(later, earlier)["Bob", "Cy"] == 1.5


def test_someone_who_is_renamed_na_counts(page, tmp_path):
    press(page, "p")
    page.fill("#names input >> nth=0", "NA")
    press(page, "Enter", "j", "1")
    path = saved(page, tmp_path / "a.csv")
    assert edges(path)["Bob", "NA"] == 1.25 and labels_in(path)[1] == "NA"


def test_a_file_that_release_0_2_saved_opens_with_its_corrections(show, tmp_path):
    path = Path(__file__).with_name("saved_by_0.2.csv")
    page = show(make_review(read_transcript(path), [], saved=saved_copy(path)))
    assert page.text_content("#progress") == "3 checked" and not page.is_visible("#score")
    assert said_in(saved(page, tmp_path / "a.csv")) == said_in(path)
    assert said_in(path)[1] == "Bob: 🙂 Did he[Ann] take your card? [To Cy]"
    assert edges(path) == {("Ann", "Bob"): 1.9, ("Ann", "Cy"): 0.1, ("Bob", "Cy"): 1}
