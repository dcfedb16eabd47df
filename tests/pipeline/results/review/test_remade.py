"""Corrections stay with what was said, when the page is made again from a changed transcript."""

import json
from dataclasses import replace

import pytest

from pipeline.corpus.types import Alias
from tests.pipeline.results import answered
from tests.pipeline.results.review.browser import misfits, press, reload, retype, saved
from tests.pipeline.results.review.reviews import (
    doubtful_review,
    labels_in,
    make_review,
    review_of_file,
    said_in,
    talk,
)

SAID = [
    "Ann: Shall we start with the budget?",
    "Bob: Yeah.",
    "Bob: Yeah.",
    "Cy: I think he took her card.",
    "Bob: Yeah.",
    "Ann: Then that is settled for today.",
]
CORRECTED = [
    "Ann: Shall we start with the budget? [To Cy]",
    "Bob: Yeah.",
    "Bob: Yeah. [To Ann]",
    "Cy: I think he took her[Ann] card.",
    "Bob: Yeah. [To Nobody]",
    "Ann: Then that is settled for today.",
]


def correct(page):
    """Makes SAID into CORRECTED."""
    for line, keys in ((1, ["3"]), (3, ["1"]), (4, ["ArrowDown", "ArrowDown", "1"]), (5, ["n"])):
        page.click(f"#line-{line} bdi")
        press(page, *keys)


def test_corrections_outlive_changed_words_and_added_and_removed_lines(show, remake, tmp_path):
    correct(show(doubtful_review(talk(*SAID))))
    changed = [
        *("Cy: Hello.", "Ann: Shall we begin with the budget?", SAID[1], "Ann: Well?", SAID[2]),
        *("Cy: She and I think he took her cards.", "Bob: Yes."),
        SAID[5],
    ]
    page = remake(doubtful_review(talk(*changed)))
    assert said_in(saved(page, tmp_path / "a.csv")) == [
        *("Cy: Hello.", "Ann: Shall we begin with the budget? [To Cy]", "Bob: Yeah."),
        *("Ann: Well?", "Bob: Yeah. [To Ann]", "Cy: She and I think he took her[Ann] cards."),
        *("Bob: Yes. [To Nobody]", SAID[5]),
    ]
    assert not misfits(page)


def test_equal_lines_that_cannot_be_told_apart_get_no_correction(show, remake, tmp_path):
    correct(show(doubtful_review(talk(*SAID))))
    changed = ["Bob: Yeah.", "Ann: Can we start with the budget?", *SAID[1:3]]
    changed += ["Cy: I know he took her card.", "Bob: Yes.", SAID[5]]
    page = remake(doubtful_review(talk(*changed)))
    assert labels_in(saved(page, tmp_path / "a.csv")) == [None, "Cy", *[None] * 5]
    assert len(misfits(page)) == 2


def test_a_reworded_line_keeps_its_correction_when_another_now_has_its_old_words(
    show, remake, tmp_path
):
    correct(show(doubtful_review(talk(*SAID))))
    page = remake(doubtful_review(talk("Ann: Shall we end with the budget?", *SAID[1:], SAID[0])))
    labels = labels_in(saved(page, tmp_path / "a.csv"))
    assert (labels[0], labels[-1]) == ("Cy", None)


@pytest.mark.parametrize("timed", [False, True])
def test_the_correction_of_a_removed_line_is_shown_and_goes_to_no_other(
    show, remake, tmp_path, timed
):
    lines = talk(*SAID, timed=timed)
    correct(show(doubtful_review(lines)))
    page = remake(doubtful_review([*lines[:2], *lines[3:]]))
    assert said_in(saved(page, tmp_path / "a.csv")) == [*CORRECTED[:2], *CORRECTED[3:]]
    (misfit,) = misfits(page)
    assert "Bob: Yeah.said to Ann, but its line has gone" in misfit
    page = remake(doubtful_review(lines))  # the line is back, and so is its correction
    assert said_in(saved(page, tmp_path / "b.csv")) == CORRECTED and not misfits(page)


def test_a_correction_that_does_not_fit_stays_until_it_is_dismissed(show, remake):
    correct(show(doubtful_review(talk(*SAID))))
    page = remake(doubtful_review(talk(*SAID[:3], "Cy: I think he took the card.", *SAID[4:])))
    press(page, "j", "Enter")
    reload(page)
    assert page.text_content("#show-misfits") == "1 correction no longer fits"
    assert "“her” is Ann, but that pronoun has gone" in misfits(page)[0]
    page.click("#show-misfits")
    page.click("#misfits li button")
    reload(page)
    assert not misfits(page)


def test_corrections_outlive_aliases_and_another_roster_order(show, remake, tmp_path):
    correct(show(doubtful_review(talk(*SAID))))
    lines = talk(*(text.replace("Ann:", "Annika:") for text in SAID))
    aliases = [Alias(game=None, alias="Ann", player="Annika")]
    page = remake(doubtful_review(lines, ("Cy", "Annika", "Bob"), aliases=aliases))
    assert said_in(saved(page, tmp_path / "a.csv")) == [
        text.replace("Ann", "Annika") for text in CORRECTED
    ]


def test_corrections_outlive_a_model_that_asks_other_questions(show, remake, tmp_path):
    lines = talk("Ann: Bob, go. Cy, stay.", "Bob: Yes. At once.")
    sentences = [
        [answered.guess(line, sentence=span, Cy=0.5, Everyone=0.5) for span in spans]
        for line, spans in enumerate([[(0, 8), (9, 18)], [(0, 4), (5, 13)]])
    ]
    page = show(make_review(lines, sentences[0]))
    press(page, "j", "2", "End", "1")
    remake(make_review(lines, [answered.guess(0, Everyone=1.0), *sentences[1]]))
    expected = ["Ann: Bob, go. [To Bob]", "Ann: Cy, stay.", "Bob: Yes. At once. [To Ann]"]
    assert said_in(saved(page, tmp_path / "a.csv")) == expected


def test_edits_of_speakers_and_words_outlive_a_changed_transcript(show, remake, tmp_path):
    page = show(doubtful_review(talk(*SAID)))
    page.click("#line-1")
    retype(page, "Shall we start with the budgets?")
    page.click("#line-4 bdi")
    retype(page, "I know he took her card.")
    press(page, "End", "v", "3")
    changed = ["Cy: Hi.", "Ann: Can we start with the budget?", *SAID[1:3]]
    changed += ["Cy: I guess he took her card.", SAID[4], "Ann: Then this is settled for today."]
    remake(doubtful_review(talk(*changed)))
    changed[1], changed[6] = "Ann: Can we start with the budgets?", f"Cy: {changed[6][5:]}"
    assert said_in(saved(page, tmp_path / "a.csv")) == changed
    (misfit,) = misfits(page)  # both changed the same word
    assert "retyped as “I know he took her card.”, but the transcript now has “I guess" in misfit


def test_a_page_made_from_the_saved_file_repeats_no_step_and_keeps_later_ones(
    show, remake, tmp_path
):
    page = show(doubtful_review(talk(*SAID)))
    page.click("#line-1")
    retype(page, "Shall we start? |With the budget?")
    press(page, "2")
    path = saved(page, tmp_path / "game (1).csv")
    page.click("#line-1-" + page.evaluate("work.outcomes[1].step.id"))
    press(page, "3")
    remake(review_of_file(path), "again.html")
    expected = ["Ann: Shall we start?", "Ann: With the budget? [To Cy]", *SAID[1:]]
    assert said_in(saved(page, tmp_path / "b.csv")) == expected and not misfits(page)


def test_another_talk_of_the_same_name_gets_none_of_the_corrections(show, remake, tmp_path):
    correct(show(doubtful_review(talk(*SAID))))
    other = doubtful_review(talk("Ann: Is the kettle on?", "Bob: Yeah.", "Bob: Yeah.", "Cy: Good."))
    page = remake(other, "other.html")
    assert labels_in(saved(page, tmp_path / "a.csv")) == [None] * 4 and not misfits(page)
    remake(other)  # this replaces the page on which they were made, so it shows them
    assert labels_in(saved(page, tmp_path / "b.csv")) == [None] * 4 and len(misfits(page)) == 4
    remake(doubtful_review(talk(*SAID)))
    assert said_in(saved(page, tmp_path / "c.csv")) == CORRECTED


def test_work_that_the_last_release_kept_in_the_browser_is_taken_over(show, tmp_path):
    lines = talk("Ann: You?", "Bob: 🙂 Did he go?")
    page = show(make_review([lines[0], replace(lines[1], addressee="Cy")], []))
    decisions = {
        "0 sti ": {"is": "Cy", "over": None},
        "1 sti ": {"is": -1, "over": "Cy"},
        "1 pcr (6, 8)": {"is": "Ann", "over": None},
    }
    names = [["Ann", "Anna"], ["Bob", "Bob"], ["Cy", "Cy"]]
    kept = json.dumps({"decisions": decisions, "names": names, "isSaved": False})
    page.evaluate("kept => localStorage.setItem(`whom review 1 ${content.id}`, kept)", kept)
    reload(page)
    assert page.text_content("#progress") == "3 checked · not saved"
    expected = ["Anna: You? [To Cy]", "Bob: 🙂 Did he[Anna] go? [To Everyone]"]
    assert said_in(saved(page, tmp_path / "a.csv")) == expected
