import html
import re
from pathlib import Path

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


def report_rows(folder):
    lines = [Line(1, 0, 1, "Ann", "Bob, did she go?")]
    write_utterances(folder / "said.parquet", anonymise(lines, GAME, (), Path("a")))
    corpora = {"<ami>": {"ours": OVER_GAMES}, "gum": {"ours": SCORES | {"accuracy": 0.6}}}
    for task, (start, text, predicted) in WRONG.items():
        outcome = Outcome(task, scores={"ours": OVER_GAMES}, corpora=corpora)
        write_outcome(folder / task / "outcome.json", outcome)
        answer = Prediction("a", task, 0, 0, start, 0, text, 1, predicted, 0.9, [0, 0.1, 0, 0.9])
        write_predictions(folder / task / "predictions.parquet", [answer])
        (folder / task / "confusion.png").touch()
    page, roster = folder / "report.html", Roster((GAME,), "whom", False)
    write_report(page, roster, {"a": "test"}, (), {}, folder, folder, folder / "said.parquet")
    return [
        [html.unescape(cell) for cell in re.findall("<td.*?>(.*?)</td>", row) if "<div" not in cell]
        for row in re.findall("<tr.*?</tr>", page.read_text(), re.DOTALL)
    ]


def test_the_report_has_intervals_over_games_each_corpus_and_the_words_said(tmp_path):
    rows = report_rows(tmp_path)
    assert rows[1][1:] == ["ours", "70.0", "55.0 to 85.0", "50.0", "9"]
    assert ["<ami>", "ours", "70.0", "55.0 to 85.0", "50.0", "9"] in rows
    assert ["gum", "ours", "60.0", "none: one game", "50.0", "9"] in rows
    assert [row[1:5] for row in rows if row[:1] == ["a"]] == [
        ["line 1", "Ann: Bob, did she go?", "Bob", "Nobody"],
        ["1:02:05", "Ann: Bob, did <mark>she</mark> go?", "Bob", "Absent"],
        ["1:05", "Ann: <mark>Bob</mark>, did she go?", "Bob", "Ann"],
    ]
