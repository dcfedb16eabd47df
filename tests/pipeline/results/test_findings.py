"""Being answered, the researcher's variables, contrasts and the report."""

import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pipeline.base.errors import InputError
from pipeline.results.networks.contrasts import contrasts_of
from pipeline.results.networks.run import network
from pipeline.talk.transcripts.types import Line
from tests.pipeline.results.answered import answers_file, edit, guess, linked

LINES = [
    Line(1, 0, 2, "Ann", "Shall we start?"),
    Line(2, 3, 4, "Bob", "Yes."),
    Line(3, 5, 7, "Cy", "Who has the key?"),
    Line(4, 8, 9, "Ann", "Is it late?"),
    Line(5, 9, 12, "Ann", "I have to go."),
    Line(6, 13, 14, "Bob", "It is."),
]
TO = ("Bob", "Ann", "Everyone", "Bob", "Cy", "Ann")
REPLIES = (0, 1, 0.9), (1, 0.9, 0), (0, 1, 0.1), (0, 1, 0.6), (0, 1, 0.5), (4, 0.6, 0)
TALK = LINES, linked([guess(row, **{name: 1.0}) for row, name in enumerate(TO)], *REPLIES)
PHASED = """\
speaker,text,addressee,phase,condition,role,words
Ann,One?,Bob,early,quiet,chair,a
Bob,Two.,Ann,early,,guest,b
Ann,Three.,Bob,early,,chair,a
Cy,Four.,Ann,late,,guest,a
Ann,Five.,Cy,late,,chair,b
"""


@pytest.fixture
def answers(tmp_path):
    return answers_file(tmp_path / "answers.csv", mon=TALK)


def table(path, text):
    path.write_text(text)
    return path


def cells(frame, *columns):
    return frame[list(columns)].astype(object).where(frame.notna(), None).to_numpy().tolist()


def test_questions_and_people_have_the_values_worked_out_by_hand(answers):
    result = network(answers)
    columns = "line", "speaker", "addressee", "answered", "answered_by", "seconds_to_answer"
    assert cells(result.questions, *columns) == [
        [1, "Ann", "Bob", 0.9, "Bob", 1],
        [3, "Cy", "Everyone", 0.1, None, None],
        [4, "Ann", "Bob", 0.6, "Bob", 4],
    ]
    expected = {
        "seconds": [6, 2, 2],
        "questions": [2, 0, 1],
        "answered_share": [0.75, np.nan, 0.1],
        # Questions that end a turn average 0.5 here, and the one inside a turn 0.6.
        "answered_share_by_turns": [0.55, np.nan, 0.5],
        "taken_up_share": [(0.9 + 1 - 0.4 * 0.5) / 2, 0, 0.1],
        # Turns of up to three words average 0.3, and the two longer ones 0.45.
        "taken_up_share_by_turns": [0.375, 0.3, 0.45],
        "received_share_by_turns": [0.3, 0.4, 0.3],
    }
    np.testing.assert_allclose(result.people[list(expected)].T, list(expected.values()), atol=1e-4)
    assert cells(
        result.events, "turn", "replies_to", "replies_to_speaker", "reply_probability"
    ) == [
        *([1, None, None, None], [2, 1, "Ann", 0.9], [3, None, None, None]),
        *([4, None, None, None], [4, None, None, None], [5, 4, "Ann", 0.6]),
    ]


def test_a_corrected_link_is_certain_and_takes_back_the_guess(answers):
    edit(answers, lambda rows: rows[5].update(replies_to="3"))
    assert cells(network(answers).questions, "answered", "answered_by") == [
        *([0.9, "Bob"], [1, "Bob"], [0, None])
    ]


def test_without_reply_links_being_answered_is_empty_and_not_zero(tmp_path):
    unlinked = [replace(each, reply=None) for each in TALK[1]]
    result = network(answers_file(tmp_path / "a.csv", mon=(LINES, unlinked)))
    assert result.people.answered_share.isna().all() and result.questions.answered.isna().all()


def test_with_the_turn_as_the_unit_two_lines_share_one(answers):
    edges = network(answers, unit="turn").edges.query("speaker == 'Ann'")
    assert cells(edges, "addressee", "lines") == [["Bob", 1.5], ["Cy", 0.5]]


def test_a_transcripts_columns_reach_every_table_and_the_graphs(tmp_path):
    result = network(table(tmp_path / "mon.csv", PHASED), by="phase", output=tmp_path / "out")
    columns = "phase", "speaker", "addressee", "lines", "condition", "speaker_role"
    assert cells(result.edges, *columns) == [
        ["early", "Ann", "Bob", 2, "quiet", "chair"],
        ["early", "Bob", "Ann", 1, "quiet", "guest"],
        ["late", "Ann", "Cy", 1, "quiet", "chair"],
        ["late", "Cy", "Ann", 1, "quiet", "guest"],
    ]
    assert list(result.people.role) == ["chair", "guest", "guest"] * 2
    assert list(result.events.own_words) == list("abaab") and set(result.events.words) == {1}
    assert cells(result.questions, "phase", "condition") == [["early", "quiet"]]
    graph = nx.read_graphml(tmp_path / "out" / "graphs" / "mon-late.graphml")
    assert (graph.graph["condition"], graph.nodes["Ann"]["role"]) == ("quiet", "chair")


def test_tables_give_conditions_roles_and_phases(answers, tmp_path):
    result = network(
        answers,
        games=table(tmp_path / "games.csv", "Game;Condition\nmon;007\ntue;008\n"),
        people=table(
            tmp_path / "people.csv", "name,game,role\nann,,guest\nAnn,mon,chair\nZed,,x\n"
        ),
        phases=table(tmp_path / "phases.csv", "start,phase\n0:08,late\n0:00,early\n"),
        by="phase,Condition",
    )
    assert cells(result.groups, "phase", "Condition", "lines") == [
        ["early", "007", 3],
        ["late", "007", 3],
    ]
    assert cells(result.people[:3], "role") == [["chair"], [None], [None]]
    assert list(result.questions.answered) == [0.9, 0.1, 0.6]


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("people", "game,person,role\nmon,Bbo,x\n", "t.csv:2: 'Bbo' is not one person of 'mon'"),
        ("people", "person,role\nAnn,x\nann,y\n", "two rows fit Ann"),
        ("people", "person\nAnn\n", "no column besides"),
        ("games", "game,c\nmon,x\nmon,y\n", "t.csv:3: the game 'mon' already has a row"),
        ("phases", "start,phase\nsoon,x\n", "t.csv:2"),
        ("games", "game,c\nmon,x\n", "'phase' is not a variable; the variables are 'c'"),
    ],
)
def test_a_bad_table_is_refused(answers, tmp_path, option, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        network(answers, by="phase", **{option: table(tmp_path / "t.csv", text)})


def contrast(first, second, games, doubt=0.0):
    values = np.array([*first, *second])
    groups = pd.DataFrame({"game": games, "v": ["a"] * len(first) + ["b"] * len(second)})
    for name in (
        "everyone_share",
        "reciprocity",
        "centralisation",
        "answered_share",
        "taken_up_share",
    ):
        groups[[name, f"{name}_low", f"{name}_high"]] = values[:, None] + [0, -doubt, doubt]
    return contrasts_of(groups, groups, {"v": "game"}, "game").iloc[0]


def test_contrasts_are_welchs_or_paired_and_the_models_doubt_widens_them():
    first, second = [0.1, 0.3, 0.2, 0.4], [0.3, 0.6, 0.3, 0.7]
    for games, test in (
        (range(8), stats.ttest_ind(second, first, equal_var=False)),
        ([0, 1, 2, 3] * 2, stats.ttest_rel(second, first)),
    ):
        found, expected = contrast(first, second, games), test.confidence_interval()
        assert (found.low, found.high) == pytest.approx(expected)
        # Each value has a standard error of 0.1, so each mean of four has 0.05.
        margin = np.hypot(expected.high - 0.225, 1.96 * 0.05 * 2**0.5)
        assert contrast(first, second, games, 0.196).high == pytest.approx(0.225 + margin)


def test_too_few_groups_give_no_contrast(capsys):
    assert np.isnan(
        contrast([0.1, 0.2], [0.5, 0.6, 0.7], range(5))[["difference", "low"]].tolist()
    ).all()
    assert np.isnan(contrast([0.1, 0.2, 0.3], [0.5, 0.6, 0.7], [0, 0, 0, 1, 2, 3]).low)
    assert "too few groups" in capsys.readouterr().err


def test_the_report_has_its_figures_and_methods_and_keeps_text_as_text(tmp_path):
    odd = [replace(LINES[2], text="Who has the <script>key</script>?")]
    talks = {
        f"g{number}": (
            [replace(e, text=f"{number} {e.text}") for e in LINES[:2] + odd + LINES[3:]],
            TALK[1],
        )
        for number in range(6)
    }
    rows = "".join(f"g{number},<b>{number % 2}\n" for number in range(6))
    games, out = table(tmp_path / "games.csv", f"game,condition\n{rows}"), tmp_path / "out"
    network(answers_file(tmp_path / "a.csv", **talks), games=games, by="condition", output=out)
    page = (out / "report.html").read_text()
    links = re.findall(r'href="([^"]+)"', page)
    assert {"figures/networks-1.pdf", "figures/contrasts-1.svg", "figures/timeline-6.pdf"} < set(
        links
    )
    assert all((out / link).exists() for link in links)
    assert "<script>" not in page and "<b>0" not in page
    assert "6 of 18 questions have no reply" in page and "6 conversation(s), with 36 lines" in page
    assert "accuracy on these conversations was not measured" in page


def test_a_figure_says_which_arrows_it_leaves_out(tmp_path):
    talk = LINES[:1], [guess(0, Bob=0.7, Cy=0.2, Everyone=0.1)]
    network(answers_file(tmp_path / "a.csv", mon=talk), output=tmp_path / "out")
    figure = (tmp_path / "out" / "graphs" / "mon.svg").read_text()
    assert "Left out: 2 arrow(s) of fewer than 0.5 lines." in figure


def test_answers_that_lost_their_text_column_are_refused(answers):
    pd.read_csv(answers).drop(columns="text").to_csv(answers, index=False)
    with pytest.raises(InputError, match="text"):
        network(answers)
