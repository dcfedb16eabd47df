import json
from collections import Counter

import pytest
from typer.testing import CliRunner

from pipeline.results.spot_check import read_sample
from stages.cli import app
from tests.pipeline.results.answered import answers_file, edit, guess, linked, said


def talk(lines):
    questions = said(*[("Ann", f"You, number {row}?") for row in range(lines)])
    return questions, [guess(row, Bob=0.6, Cy=0.4) for row in range(lines)]


def spot_check(*arguments):
    return CliRunner().invoke(app, ["spot-check", *map(str, arguments)])


def scores(*files):
    return json.loads(spot_check(*files, "--json").stdout)


@pytest.fixture
def answers(tmp_path):
    return answers_file(tmp_path / "answers.csv", long=talk(300), short=talk(100))


@pytest.fixture
def sample(answers):
    path = answers.with_name("sample.csv")
    assert spot_check(answers, "-o", path).exit_code == 0
    return path


def label(path, labels):
    edit(path, lambda rows: [r.update(label=name) for r, name in zip(rows, labels, strict=False)])


def test_the_draw_spans_the_games_and_ignores_labels(answers, sample):
    drawn = read_sample(sample)
    assert len({(each.game, each.line) for each in drawn}) == 100
    assert 15 <= Counter(each.game for each in drawn)["short"] <= 35
    label(answers, ["Cy"] * 200)
    spot_check(answers, "-o", again := sample.with_name("again.csv"))
    assert read_sample(again) == drawn
    spot_check(answers, "-o", other := sample.with_name("other.csv"), "--seed", 1)
    assert read_sample(other) != drawn


def test_the_accuracy_has_wilsons_interval(sample):
    label(sample, ["ok"] * 79 + ["bob"] + ["Cy"] * 20)
    edit(sample, lambda rows: rows.reverse())
    assert "80 of 100 right, 80.0% (95% interval 71.1% to 86.7%)" in spot_check(sample).stdout


def test_one_may_stop_early_and_a_skip_widens_the_interval(sample):
    label(sample, ["ok"] * 15 + ["Cy"] * 5 + ["Unknown"])
    whole = scores(sample)
    assert (whole["skipped"], whole["unknown"], whole["scores"]["sti"]["accuracy"]) == (0, 1, 0.75)
    edit(sample, lambda rows: rows[23].update(label="Unknown"))
    with_gaps = scores(sample)
    assert with_gaps["skipped"] == 2
    assert with_gaps["scores"]["sti"]["low"] < whole["scores"]["sti"]["low"] - 0.04


def test_any_number_of_blank_rows_count_as_skipped(sample):
    label(sample, ["ok", "", "", "Cy"])
    assert (scores(sample)["checked"], scores(sample)["skipped"]) == (2, 2)


def test_reply_links_are_drawn_with_numbered_lines_and_scored_apart(tmp_path):
    lines, guesses = talk(5)
    replies = [(0, 1, 0), *((1, 0.5, 0),) * 4]
    answers = answers_file(tmp_path / "a.csv", talk=(lines, linked(guesses, *replies)))
    spot_check(answers, "-o", sample := tmp_path / "sample.csv")
    typed = {"2": "ok", "3": "none", "4": "3", "5": "Unknown"}

    def check(rows):
        for row in rows:
            is_link = row["task"] == "reply"
            assert row["before"].startswith("[1] Ann") == is_link
            row["label"] = typed[row["line"]] if is_link else "ok"

    edit(sample, check)
    assert "Reply links: 1 of 3 right" in spot_check(sample).stdout


def test_lines_that_a_person_chose_to_correct_do_not_count(answers, sample):
    label(answers, ["Cy"] * 100)
    assert "not a random sample" in str(spot_check(answers).exception)
    assert "are not random" in str(spot_check(sample, answers).exception)
    drawn = {(each.game, str(each.line)) for each in read_sample(sample)}

    def check_the_drawn(rows):
        for row in rows:
            row["label"] = "ok" if (row["game"], row["line"]) in drawn else "Cy"

    edit(answers, check_the_drawn)
    result = scores(sample, answers)["scores"]["all"]
    assert (result["n"], result["right"]) == (100, 100)


def test_checks_are_never_written_over_and_a_typo_is_no_error_of_the_model(answers, sample):
    label(sample, ["Bbo"])
    assert "has been changed" in str(spot_check(answers, "-o", sample).exception)
    assert "is an input" in str(spot_check(answers, "-o", answers).exception)
    assert "sample.csv:2: 'Bbo' is not one person" in str(spot_check(sample).exception)
