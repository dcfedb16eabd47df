"""Correcting reply links on the page."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from pipeline.results.networks.run import network
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import NO_REPLY
from stages.cli import app
from tests.pipeline.results.answered import answers_file, linked
from tests.pipeline.results.review.browser import chosen, misfits, press, retype, saved
from tests.pipeline.results.review.reviews import doubtful_review, talk

SAID = ["Ann: Hello. Who has it?", "Cy: Is it late?", "Bob: I have.", "Ann: Good.", "Cy: Well."]
REPLIES = (0, 1, 0.2), (0, 0.9, 0.7), (2, 0.7, 0.6), (3, 0.6, 0), (0, 0.8, 0)


def review(said=SAID, replies=REPLIES, **more):
    lines = [replace(line, variables=(("constructor", "x"),)) for line in talk(*said, timed=True)]
    plain = doubtful_review(lines, **more)
    return replace(plain, answers=linked(plain.answers, *replies))


@pytest.fixture
def page(show):
    return show(review())


@pytest.fixture
def file(tab, tmp_path):
    return lambda: saved(tab, tmp_path / "game.csv")


def links(path):
    return [line.replies_to for line in read_transcript(path)]


def test_two_keys_correct_a_link_and_the_questions_follow(page, file):
    assert list(network(file()).questions.answered) == [0.2, 0.7]
    page.click("#line-3")
    press(page, "l", "2")
    assert "Who has it?" in page.text_content("#line-3 .answers")
    assert links(file()) == [None, None, 0, None, None]
    assert list(network(file()).questions.answered) == [1, 0]
    assert list(network(file()).groups.constructor) == ["x"]
    press(page, "z")
    assert links(file()) == [None] * 5


def test_the_filter_goes_through_the_links_and_the_mouse_reaches_any_line(page, file):
    page.click("[data-filter=replies]")
    press(page, "j", "Enter", "0")
    assert "Nothing is left" in page.text_content("#note")
    page.click("[data-filter=all]")
    page.click("#line-5")
    press(page, "l")
    page.click("#line-1", modifiers=["Shift"])
    assert links(file()) == [None, None, 1, NO_REPLY, 0]


def test_a_link_follows_a_split_and_a_remade_page_and_is_shown_if_its_line_goes(page, file, remake):
    page.click("#line-3")
    press(page, "l", "2")
    remake(review(["Bob: Wait.", *SAID], [(0, 1, 0)] * 6))
    assert links(file()) == [None, None, None, 1, None, None]
    page.click("#line-2")
    retype(page, "Hello. |Who has it?")
    assert links(file()) == [None, None, None, None, 2, None, None]
    retype(page, "")
    assert links(file()) == [None] * 6
    assert misfits(page)[0].endswith("a reply to “Who has it?”, but that line was removed.")


def test_a_changed_speaker_outdates_the_link_and_what_rested_on_it(page, file):
    page.click("#line-3")
    press(page, "v", "3")
    assert network(file()).questions.answered.isna().tolist() == [False, True]


def test_a_sampled_link_is_checked_on_the_page(show, file, tmp_path):
    def spot_check(*arguments):
        return CliRunner().invoke(app, ["spot-check", *map(str, arguments)]).stdout

    answers = answers_file(tmp_path / "a.csv", game=(review().lines, review().answers))
    spot_check(answers, "-o", sample := tmp_path / "sample.csv")
    page = show(review(sample=sample))
    for _ in range(7):
        is_wrong = chosen(page) == 2 and "Which line" in page.text_content("#question")
        press(page, "2" if is_wrong else "Enter")
    scores = json.loads(spot_check(sample, file(), "--json"))["scores"]
    assert [(scores[task]["right"], scores[task]["n"]) for task in ("sti", "reply")] == [
        (5, 5),
        (1, 2),
    ]
