"""Correcting answers on the page, and what whom makes of the file that it saves."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from models.core.saving import save_model
from models.training.fit import fit
from pipeline.base.errors import InputError
from pipeline.results.answer_files import read_answer_files
from pipeline.results.networks.run import network
from pipeline.results.review.page import write_review
from pipeline.results.spot_check import read_sample, score_sample, write_sample
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import Line
from pipeline.talk.transcripts.write import render_transcript
from stages.cli import app
from tests.models.tiny import make_card
from tests.models.use.recordings import PLAYERS, meeting, replies, untrained
from tests.models.use.test_fine_tuning import examples_of
from tests.pipeline.base.video.clips import counting
from tests.pipeline.results import answered
from tests.pipeline.results.review.browser import chosen, misfits, press, reload, saved, visit
from tests.pipeline.results.review.reviews import GUESSES, LINES, guess, make_review
from whom import predict


def test_ten_answers_corrected_by_keyboard_outlive_a_reload_and_fine_tune(tab, tmp_path):
    model, rng = untrained(tmp_path / "model", ["sti"]), np.random.default_rng(0)
    talk, unseen = (replies(count, rng, labelled=False) for count in (14, 30))
    source, page = meeting(tmp_path / "a.vtt", talk), tmp_path / "review.html"
    arguments = ["review", str(model), str(source), "--players", "|".join(PLAYERS), "-o", str(page)]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    visit(tab, page)
    tab.click("[data-filter=answered]")
    press(tab, "j")
    truth = {}
    for count in range(10):
        if count == 6:
            reload(tab)
            tab.click("[data-filter=answered]")
            press(tab, "j")
        line = chosen(tab)
        truth[line] = talk[line + 1][0]  # whoever is asked replies
        is_right = tab.text_content(".chosen .name") == truth[line]
        press(tab, "Enter" if is_right else str(PLAYERS.index(truth[line]) + 1))
    reload(tab)
    assert len(truth) == 10 and tab.text_content("#progress") == "10 checked · not saved"
    saved(tab, tmp_path / "corpus" / "transcripts" / "a.csv")
    press(tab, "y")
    assert tab.text_content("#progress") == "10 checked"

    (tmp_path / "corpus" / "games.csv").write_text(f"game,players\na,{'|'.join(PLAYERS)}\n")
    examples = examples_of(tmp_path / "corpus")
    assert {each.sample.line: PLAYERS[each.sample.label] for each in examples} == truth
    card = make_card(kind="turns", visual="none", train={"init": str(model), "epochs": 60})
    save_model(fit(card, examples, [], torch.device("cpu")), tmp_path / "tuned" / "sti")
    other, repliers = meeting(tmp_path / "b.vtt", unseen), [name for name, _ in unseen[1::2]]
    before, after = (
        (predict(other, model=m).predicted == repliers).mean() for m in (model, tmp_path / "tuned")
    )
    assert before < 0.7 < after


def test_the_next_doubtful_line_comes_up_and_plays(show, tmp_path):
    lines = [replace(line, addressee=None, referents=()) for line in LINES]
    page = show(make_review(lines, video=counting(tmp_path / "a.mp4"), offset=-1.0))
    page.wait_for_function("() => media.readyState > 1")
    press(page, "ArrowDown", "Enter")
    assert chosen(page) == 3
    page.wait_for_function("() => media.paused && media.currentTime >= 1.4")
    assert page.evaluate("media.played.start(media.played.length - 1)") == pytest.approx(1, abs=0.1)
    assert chosen(page) == 3


def test_sentences_pronouns_and_other_answers_are_saved_without_times(show, tmp_path):
    lines = answered.said(("Ann", '=Bob, "go". Cy, is he in?'), ("Bob", "Mm."), ("Cy", "Zoë?"))
    guesses = [
        answered.guess(0, sentence=(0, 11), Bob=0.5, Cy=0.3, Nobody=0.2),
        answered.guess(0, sentence=(12, 25), Bob=0.5, Cy=0.3, Nobody=0.2),
        answered.guess(0, (19, 21), Bob=0.55, Absent=0.45),
        *(answered.guess(line, Ann=0.55, Nobody=0.45) for line in (1, 2)),
    ]
    page = show(make_review(lines, guesses))
    assert not page.is_visible("#controls") and not page.is_visible("#lines time >> nth=0")
    press(page, "j", "Enter", "3", "a", "n", "e", "z")
    read = read_transcript(path := saved(page, tmp_path / "saved.csv"))
    assert [(line.text, line.addressee) for line in read] == [
        *(('=Bob, "go".', "Bob"), ("Cy, is he in?", "Cy")),
        *(("Mm.", "Nobody"), ("Zoë?", None)),
    ]
    assert [each.name for each in read[1].referents] == ["Absent"]
    assert list(network(path).edges.lines) == [0.5, 0.5, 0.55]  # two sentences share a line


def test_renamed_people_are_renamed_in_every_column(show, tmp_path):
    page = show(make_review())
    page.click("#rename")
    for name, words in (("bob", "Two people"), ("Everyone", "as a label"), ("", "needs a name")):
        page.fill("#names input >> nth=0", name)
        press(page, "Enter")
        assert words in page.text_content("#names [role=alert]")
    for place, name in enumerate(("Bob", '=Zoë "<b>"')):
        page.fill(f"#names input >> nth={place}", name)
    press(page, "Enter")
    reload(page)
    assert page.locator(".tag").all_text_contents() == ["Bob", '=Zoë "<b>"', "Cy"]
    read = read_transcript(path := saved(page, tmp_path / "saved.csv"))
    assert [(line.speaker, line.addressee) for line in read] == [
        *(("Bob", '=Zoë "<b>"'), ('=Zoë "<b>"', "Bob"), ("Timer", None)),
        *(("Bob", "Unknown"), ("Cy", None)),
    ]
    assert read[1].referents[0].name == "Bob"
    assert list(network(path).people.person) == ["Bob", '=Zoë "<b>"', "Cy"]


def test_in_a_large_group_two_digits_pick_a_person(show, tmp_path):
    players = tuple(f"Person {letter}{letter}" for letter in "ABCDEFGHIJKL")
    lines = [Line(row, row, None, players[5], "You?") for row in range(2)]
    page = show(
        make_review(
            lines, [guess(row, players[2], 0.5, None, players) for row in range(2)], players
        )
    )
    press(page, "j", "1", "2", "9", "9", "0", "1")
    read = read_transcript(saved(page, tmp_path / "saved.csv"))
    assert [line.addressee for line in read] == [players[11], players[0]]


def test_a_label_changed_in_the_transcript_outranks_an_earlier_decision(show, tmp_path):
    page = show(make_review())
    press(page, "ArrowDown", "3")
    write_review(
        tmp_path / "pages" / "review.html",
        make_review([replace(LINES[0], addressee="Everyone"), *LINES[1:]]),
    )
    reload(page)
    assert read_transcript(saved(page, tmp_path / "saved.csv"))[0].addressee == "Everyone"
    (misfit,) = misfits(page)
    assert misfit.endswith("said to Cy, but the transcript now labels it Everyone.")


def test_sampled_lines_come_first_and_are_scored_from_the_saved_file(show, tmp_path):
    lines = [Line(row, row, None, "Ann", f"You, number {row}?") for row in range(40)]
    guesses = [guess(row, "Bob", 0.9 if row else 0.4) for row in range(40)]
    answers = tmp_path / "answers.csv"  # of one recording, and so with no `game` column
    answers.write_text(render_transcript(answers, lines, guesses))
    write_sample(sample := tmp_path / "sample.csv", read_answer_files([answers]), 4, seed=0)
    page = show(make_review(lines, guesses, sample=sample))
    for line, key in zip(sorted(e.line for e in read_sample(sample)), "2223", strict=True):
        assert chosen(page) == line - 1
        press(page, key)
    assert chosen(page) == 0 and "sample: 4 of 4" in page.text_content("#progress")
    press(page, "3")
    corrected = read_answer_files([saved(page, tmp_path / "game (1).csv")])
    scores = score_sample(sample, corrected)["scores"]["all"]
    assert (scores["right"], scores["n"]) == (3, 4)
    (group,) = network([answers, corrected[0].source]).groups.itertuples()
    assert (group.game, group.labelled_lines) == ("game", 5)
    with pytest.raises(InputError, match="not among this model's"):
        show(make_review(LINES, GUESSES, name="answers", sample=sample))
