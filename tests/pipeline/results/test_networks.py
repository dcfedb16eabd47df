import re
from collections import Counter
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from typer.testing import CliRunner

from pipeline.base.errors import InputError
from pipeline.results.answer_files import read_answer_files
from pipeline.results.networks.counts import Tilt
from pipeline.results.networks.run import network
from pipeline.results.networks.tables import network_tables
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.write import write_transcript
from stages.cli import app
from tests.pipeline.results.answered import answers_file, edit, guess, said

LABELLED = """\
Ann: Bob, did you see Cy? [To Bob]
Ann: Did he[Cy] take his[Cy] card? [To Bob]
Bob: Yes. [To Ann]
Cy: Mm. [To Nobody]
Ann: And you? [To Cy]
Ann: Shall we vote - all of us? [To Everyone]
Bob: She[Absent] said so. [To Cy]
Cy: What? [To Unknown]
"""
TALK = (
    said(("Ann", "Did he go?"), ("Bob", "Ask Cy."), ("Ann", "Mm.")),
    [
        guess(0, Bob=0.6, Cy=0.3, Everyone=0.1),
        guess(0, (4, 6), Cy=0.25, Absent=0.75),
        guess(1, Ann=0.8, Cy=0.2),
        guess(2, Bob=0.3, Nobody=0.7),
    ],
)


def pairs(table, column="lines"):
    return {(row[1], row[2]): row[list(table).index(column)] for row in table.to_numpy()}


def test_a_labelled_meeting_gives_the_values_worked_out_by_hand(tmp_path, capsys):
    (path := tmp_path / "vote.txt").write_text(LABELLED)
    result = network(path)
    expected = {("Ann", "Bob"): 2, ("Ann", "Cy"): 1, ("Ann", "Everyone"): 1}
    expected |= {("Bob", "Ann"): 1, ("Bob", "Cy"): 1}
    assert list(result.edges) == ["game", "speaker", "addressee", "lines", "low", "high"]
    assert all(pairs(result.edges, column) == expected for column in ("lines", "low", "high"))
    assert pairs(result.mentions) == {("Ann", "Cy"): 2}
    people = {
        "words": [18, 4, 2],
        "word_share": [18 / 24, 4 / 24, 2 / 24],
        "turns": [2, 2, 2],
        "turn_share": [1 / 3] * 3,
        "sent": [4, 2, 0],
        "everyone_share": [1 / 4, 0, np.nan],
        "received": [1, 2, 2],
        "received_share": [0.2, 0.4, 0.4],
        "talked_about": [0, 0, 2],
    }
    np.testing.assert_allclose(result.people[list(people)].T, list(people.values()), atol=1e-4)
    # Of 5 lines between people, one each way between Ann and Bob is matched. Ann has a part in 4,
    # Bob in 4 and Cy in 2, so the gaps from the largest add up to 2, of a possible 5.
    group = {"everyone_share": 1 / 6, "reciprocity": 2 / 5, "centralisation": 2 / 5, "lines": 8}
    np.testing.assert_allclose(result.groups[list(group)].iloc[0], list(group.values()), atol=1e-4)
    assert "warning" not in capsys.readouterr().err


def test_a_real_meeting_gives_its_labels_counts(data):
    path = min((data / "ami" / "transcripts").iterdir())
    lines = read_transcript(path)
    counts = Counter((line.speaker, line.addressee) for line in lines)
    edges = network(path).edges
    assert pairs(edges) == {
        pair: n for pair, n in counts.items() if pair[1] not in (None, "Unknown")
    }


def test_counts_are_expected_from_the_probabilities(tmp_path):
    result = network(answers_file(tmp_path / "a.csv", talk=TALK))
    assert pairs(result.edges) == {
        **{("Ann", "Bob"): 0.9, ("Ann", "Cy"): 0.3, ("Ann", "Everyone"): 0.1},
        **{("Bob", "Ann"): 0.8, ("Bob", "Cy"): 0.2},
    }
    assert (pairs(result.edges, "low")["Ann", "Bob"], result.edges.high.max()) == (0, 2)
    assert pairs(result.mentions) == {("Ann", "Cy"): 0.25, ("Bob", "Cy"): 0.8}
    assert list(result.people.person) == ["Ann", "Bob", "Cy"]  # Cy never speaks


@pytest.mark.parametrize(
    "cells", [{"label": "cy"}, {"predicted": "Cy"}, {"label": "To Cy"}, {"text": "Mm. [To Cy]"}]
)
def test_a_persons_label_counts_as_certain(tmp_path, cells):
    path = answers_file(tmp_path / "a.csv", talk=TALK)
    edit(path, lambda rows: (rows[0].update(label="ok"), rows[3].update(cells), rows.reverse()))
    edges = network(path).edges.query("speaker == 'Ann'")
    assert pairs(edges) == pairs(edges, "low") == {("Ann", "Bob"): 1, ("Ann", "Cy"): 1}


def test_every_format_gives_the_same_tables(tmp_path):
    expected = network(answers_file(tmp_path / "a.csv", talk=TALK))
    for name in ("talk.csv", "talk.tsv", "talk.json"):
        write_transcript(tmp_path / name, *TALK)
    table = pd.read_csv(tmp_path / "a.csv")
    for source in (*tmp_path.glob("talk.*"), table):
        result = network(source)
        for name in ("edges", "mentions", "people", "groups"):
            assert_frame_equal(getattr(result, name), getattr(expected, name))


def test_a_lines_sentences_share_one_line(tmp_path):
    lines = said(("Ann", "Bob, go. Cy, stay."))
    guesses = [guess(0, sentence=(0, 8), Bob=1.0), guess(0, sentence=(9, 18), Cy=1.0)]
    path = answers_file(tmp_path / "a.csv", talk=(lines, guesses))
    result = network(path)
    halves = {("Ann", "Bob"): 0.5, ("Ann", "Cy"): 0.5}
    assert all(pairs(result.edges, column) == halves for column in ("lines", "low", "high"))
    assert result.mentions.empty and result.people.words.sum() == 4
    edit(path, lambda rows: [row.update(label="Bob") for row in rows])
    assert pairs(network(path).edges) == {("Ann", "Bob"): 1}


def test_a_player_called_nobody_stays_a_player(tmp_path):
    chances = {"Ann": 0.0, "Nobody": 0.75, "Nobody (no player)": 0.25}
    answer = guess(0, players=("Ann", "Nobody"), **chances)
    path = answers_file(tmp_path / "a.csv", talk=(said(("Ann", "You?")), [answer]))
    assert pairs(network(path).edges) == {("Ann", "Nobody"): 0.75}


def test_intervals_are_binomial_without_shared_errors_and_wider_with_them(tmp_path):
    talk = said(*[("Ann", "You?")] * 400), [guess(row, Bob=0.5, Cy=0.5) for row in range(400)]
    games = read_answer_files([answers_file(tmp_path / "a.csv", talk=talk)])
    alone = network_tables(games, Tilt(0, 0)).edges
    np.testing.assert_allclose(alone[["low", "high"]], [[180, 220]] * 2, atol=3)  # 200 ± 1.96 × 10
    shared = network_tables(games).edges
    assert (shared.low < 160).all() and (shared.high > 240).all()


def test_doubt_alone_does_not_make_a_group_reciprocal(tmp_path):
    lines = said(("Ann", "You?"), ("Bob", "You?"), ("Cy", "You?"))
    guesses = [guess(0, Bob=0.5, Cy=0.5), guess(1, Ann=0.5, Cy=0.5), guess(2, Ann=0.5, Bob=0.5)]
    games = read_answer_files([answers_file(tmp_path / "a.csv", a=(lines, guesses))])
    # Of the 8 outcomes, 2 are rings. In the other 6, two lines of three match, and one person is
    # in all three. The expected counts, half a line each way, would give 1 and 0.
    (group,) = network_tables(games, Tilt(0, 0)).groups.itertuples()
    assert group.reciprocity == pytest.approx(6 / 8 * 2 / 3, abs=0.03)
    assert group.centralisation == pytest.approx(6 / 8, abs=0.04)


def test_answers_for_some_lines_get_a_warning(tmp_path, capsys):
    network(answers_file(tmp_path / "a.csv", talk=(TALK[0], TALK[1][:1])))
    assert "only 1 of 3 lines have an addressee" in capsys.readouterr().err


def test_a_corrected_copy_replaces_its_game_and_a_namesake_is_refused(tmp_path):
    both = answers_file(tmp_path / "all.csv", one=TALK, two=TALK)
    edit(
        copy := answers_file(tmp_path / "two (1).csv", two=TALK), lambda r: r[2].update(label="Cy")
    )
    edges = network([both, copy]).edges.query("speaker == 'Bob' and addressee == 'Cy'")
    assert dict(zip(edges.game, edges.lines, strict=True)) == {"one": 0.2, "two": 1}
    other = answers_file(tmp_path / "b.csv", two=(said(("Ann", "Hello")), [guess(0, Bob=1.0)]))
    with pytest.raises(InputError, match="different lines"):
        network([both, other])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"label": "Bbo"}, "a.csv:4: 'Bbo' is not one person on the roster"),
        ({"label": "Absent"}, "not an answer in sti"),
        ({"probabilities": "{'Ann': 1}"}, "not JSON"),
        ({"probabilities": '{"Ann": 80, "Cy": 20}'}, "add up to 1"),
        ({"probabilities": '{"Ann": NaN}'}, "add up to 1"),
        ({"speaker": "Robert"}, "--aliases"),
        ({"line": "1"}, "another time, speaker or text"),
    ],
)
def test_refusals(tmp_path, cells, message):
    edit(path := answers_file(tmp_path / "a.csv", talk=TALK), lambda rows: rows[2].update(cells))
    with pytest.raises(InputError, match=re.escape(message)):
        network(path, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_command_writes_tables_graphs_and_figures(tmp_path):
    odd = "$x^$ <b>&"
    talk = said((odd, "You?")), [guess(0, players=(odd, "007"), **{"007": 0.7, "Everyone": 0.3})]
    path = answers_file(tmp_path / "a.csv", **{"../a b": talk, "A-b": TALK})
    result = CliRunner().invoke(app, ["network", str(path), "-o", str(out := tmp_path / "out")])
    assert result.exit_code == 0
    assert_frame_equal(pd.read_csv(out / "edges.csv"), network(path).edges)
    assert len(list((out / "graphs").iterdir())) == 6
    graph = nx.read_graphml(out / "graphs" / "a-b.graphml")
    assert list(graph.edges(data="weight")) == [(odd, "007", 0.7), (odd, "Everyone", 0.3)]
    assert graph.nodes[odd]["word_share"] == 1
    assert odd in ElementTree.parse(out / "graphs" / "a-b.svg").getroot().itertext()
    assert (out / "graphs" / "a-b.pdf").read_bytes().startswith(b"%PDF")


def test_a_users_own_file_is_not_written_over(tmp_path):
    (tmp_path / "people.csv").write_text("name,age\n")
    with pytest.raises(InputError, match="no record of writing it"):
        network(answers_file(tmp_path / "a.csv", talk=TALK), output=tmp_path)
    assert (tmp_path / "people.csv").read_text() == "name,age\n"


def test_a_kept_copy_with_real_names_is_not_in_the_folder(tmp_path):
    path, out = answers_file(tmp_path / "a.csv", Smiths=TALK), tmp_path / "out"
    out.mkdir()
    (out / "people.csv").write_text("name\nAnn\n")
    network(path, output=out, pseudonyms=tmp_path / "key.csv", overwrite=True)
    assert (tmp_path / "out.bak" / "people.csv.bak").read_text() == "name\nAnn\n"
    assert not [path for path in out.rglob("*.*") if path.suffix == ".bak"]
    assert "Ann" not in (out / "people.csv").read_text()


def test_pseudonyms_leave_no_name_in_the_folder(tmp_path):
    path, out = answers_file(tmp_path / "a.csv", Smiths=TALK), tmp_path / "out"
    named = network(path, output=out)
    (out / "notes.txt").write_text("mine")
    hidden = network(path, output=out, pseudonyms=tmp_path / "key.csv")
    assert list(hidden.people.person) == ["P01", "P02", "P03"]
    assert list(hidden.mentions.lines) == list(named.mentions.lines)
    assert (out / "notes.txt").exists()
    for file in out.rglob("*.*"):
        content = b"" if file.suffix == ".pdf" else file.read_bytes()
        assert not re.search(rb"\b(Smiths|Ann|Bob|Cy)\b", file.name.encode() + content)
    with pytest.raises(InputError, match="would be shared"):
        network(path, output=out, pseudonyms=out / "key.csv")
