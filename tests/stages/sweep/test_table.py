import csv
import html
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from scipy.stats import binomtest

from pipeline.results.answers.table import Prediction
from stages.tools.sweep.statistics import accuracy, difference
from stages.tools.sweep.table import Table, write_table
from stages.tools.sweep.types import Result, SweepRow


def answers(*correct_by_game, samples=4):
    return [
        Prediction(f"game {game}", "sti", line, 0, 0.0, 2, "", 1, int(line < correct), 1.0, [])
        for game, correct in enumerate(correct_by_game)
        for line in range(samples)
    ]


def test_the_mean_and_spread_are_over_seeds():
    score = accuracy([answers(1, 1), answers(2, 2), answers(3, 3)])
    assert (score.mean, score.spread, score.samples, score.games) == (0.5, 0.25, 8, 2)


def test_the_interval_resamples_games_not_samples():
    assert accuracy([answers(100, 0, samples=100)]).interval == (0, 1)
    wilson = pytest.approx((0.431, 0.569), abs=0.001)  # of 100 in 200
    assert accuracy([answers(50, 50, samples=100)]).interval == wilson
    # Binomial(100, 0.5) has its 2.5% and 97.5% points at 40 and 60.
    assert accuracy([answers(*[0, 4] * 50)]).interval == pytest.approx((0.4, 0.6), abs=0.011)
    assert accuracy([answers(2)]).interval is None


@pytest.mark.parametrize(("wins", "losses"), [(6, 0), (2, 5), (3, 3), (20, 10)])
def test_with_equal_gains_the_paired_test_is_the_sign_test(wins, losses):
    games = wins + losses
    gap = difference([answers(*[3] * wins, *[1] * losses)], [answers(*[2] * games)])
    assert gap.mean == pytest.approx((wins - losses) / (4 * games))
    assert gap.p == pytest.approx(binomtest(wins, games).pvalue, abs=0.01 if games > 13 else 1e-9)


def test_rows_on_other_samples_are_not_paired():
    relabelled = [replace(each, label=0) for each in answers(1, 2)]
    assert difference([answers(1, 2)], [answers(1, 2, samples=5)]) is None
    assert difference([answers(1, 2)], [relabelled]) is None


def test_the_three_formats_hold_the_same_figures(tmp_path):
    results = [
        Result("sti", SweepRow("base", {}), [answers(1, 1), answers(3, 3)], published=72.7),
        Result(
            "sti", SweepRow("50% a_b|c", {}, against="base"), [answers(4, 4)], "1 of 2 runs failed"
        ),
    ]
    markdown = write_table(Table("Mine", results, synthetic=True), tmp_path, "v1.2")

    assert markdown == (tmp_path / "v1.2.md").read_text(encoding="utf-8")
    cells = " ".join(markdown.split())
    assert "# Mine, on synthetic data" in cells
    assert "| STI | base | 50.0 ± 35.4 | 21.5 to 78.5 | base | | 2 | 8 | 2 | 72.7 | |" in cells
    assert r"| 50% a_b\|c | 100.0 | 67.6 to 100.0 | +50.0 | 0.500 | 1 |" in cells
    latex = (tmp_path / "v1.2.tex").read_text()
    assert r"STI & base & 50.0 $\pm$ 35.4 &" in latex and r"50\% a\_b$|$c & 100.0 &" in latex
    with (tmp_path / "v1.2.csv").open(encoding="utf-8-sig") as file:
        base, other = csv.DictReader(file)
    assert (base["accuracy"], base["spread"], base["synthetic"]) == ("0.5", "0.353553", "true")
    assert (other["base"], other["difference"], other["p"]) == ("base", "0.5", "0.5")


def test_markup_in_a_name_is_shown_as_it_is(tmp_path):
    name = r"<b>x</b> [a](b) _c_ *d* &amp; ~~e~~ `f` \ | g"
    table = Table(name, [Result("sti", SweepRow(name, {}), [answers(1, 1)])], notes=[name])
    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    assert renderer.render(write_table(table, tmp_path, "t")).count(html.escape(name)) == 3
