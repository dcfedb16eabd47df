import html
import re
from dataclasses import replace
from pathlib import Path

import pytest

from pipeline.base.version import VERSION
from pipeline.corpus.scan.lists import Roster
from pipeline.corpus.types import Game
from pipeline.results.answers.outcome import Outcome, write_outcome
from pipeline.results.answers.table import Prediction, write_predictions
from pipeline.results.report.page import write_report
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.table import write_utterances
from pipeline.talk.transcripts.types import ABSENT, NO_TIME, NOBODY, Line

GAME = Game("a", ("Ann", "Bob"))
SCORES = {"accuracy": 0.7, "accuracy_low": 0.69, "accuracy_high": 0.71, "chance": 0.5, "n": 9}
SCORES |= dict.fromkeys(("macro_precision", "macro_recall", "calibration_error"), 0.1)
OVER_GAMES = SCORES | {"accuracy_games_low": 0.55, "accuracy_games_high": 0.85}
WRONG = {
    "sti": (NO_TIME, "[Player1], did she go? (To [MASK])", NOBODY),
    "pcr": (3725.4, "[Player1], did [MASK] go?", ABSENT),
    "mpp": (65.0, "[MASK], did she go?", 0),
}
RUN = {"corpus": "<games>", "train": {"seed": 7}}, "abc1234"  # the params and the commit


def report_rows(folder, sti_answers=()):
    lines = [Line(1, 0, 1, "Ann", "Bob, did she go?")]
    write_utterances(folder / "said.parquet", anonymise(lines, GAME, (), Path("a")))
    corpora = {"<ami>": {"ours": OVER_GAMES}, "gum": {"ours": SCORES | {"accuracy": 0.6}}}
    for task, (start, text, predicted) in WRONG.items():
        replies = {"replies/f1": 0.566, "replies/f1_by_turns": 0.28} if task == "sti" else {}
        outcome = Outcome(task, scores={"ours": OVER_GAMES | replies}, corpora=corpora)
        write_outcome(folder / task / "outcome.json", outcome)
        answer = Prediction("a", task, 0, 0, start, 0, text, 1, predicted, 0.9, [0, 0.1, 0, 0.9])
        more = [replace(answer, **each) for each in sti_answers if task == "sti"]
        write_predictions(folder / task / "predictions.parquet", [answer, *more])
        (folder / task / "confusion.png").touch()
    page, roster = folder / "report.html", Roster((GAME,), "whom", False)
    write_report(page, *RUN, roster, {"a": "test"}, (), {}, folder, folder, folder / "said.parquet")
    return [
        [html.unescape(cell) for cell in re.findall("<td.*?>(.*?)</td>", row) if "<div" not in cell]
        for row in re.findall("<tr.*?</tr>", page.read_text(), re.DOTALL)
    ]


def test_the_report_has_intervals_over_games_each_corpus_and_the_words_said(tmp_path):
    rows = report_rows(tmp_path)
    assert rows[1][1:] == ["ours", "70.0", "55.0 to 85.0", "50.0", "9"]
    assert ["<ami>", "ours", "70.0", "55.0 to 85.0", "50.0", "9"] in rows
    assert ["gum", "ours", "60.0", "69.0 to 71.0 (one game)", "50.0", "9"] in rows
    assert [row[1:5] for row in rows if row[:1] == ["a"]] == [
        ["line 1", "Ann: Bob, did she go?", "Bob", "Nobody"],
        ["1:02:05", "Ann: Bob, did <mark>she</mark> go?", "Bob", "Absent"],
        ["1:05", "Ann: <mark>Bob</mark>, did she go?", "Bob", "Ann"],
    ]


def test_the_report_has_reply_links_beside_their_baseline(tmp_path):
    report_rows(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert re.findall(r"F1 of ([\d.]+), and the order of turns gives (\d\.\d+)", page) == [
        ("0.57", "0.28")
    ]


def test_the_report_names_what_made_it(tmp_path):
    report_rows(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert f"whom {VERSION}, on the study's commit abc1234, with seed 7" in page
    assert "<pre>corpus: &lt;games&gt;\ntrain:\n  seed: 7\n</pre>" in page


@pytest.mark.parametrize(
    ("second", "flagged"), [({"label": 0}, ["STI"]), ({"label": 0, "predicted": 0}, []), ({}, [])]
)
def test_the_report_flags_one_answer_to_differing_labels(tmp_path, second, flagged):
    report_rows(tmp_path, [second])
    page = (tmp_path / "report.html").read_text()
    assert re.findall(r"(\w+): the model gives the same answer", page) == flagged
