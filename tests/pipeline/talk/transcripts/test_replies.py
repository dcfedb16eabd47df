"""Reply links in files: as labels, as a model's guesses, and as corrections of those."""

import json
import re
from dataclasses import replace

import pytest

from pipeline.base.errors import InputError
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import NO_REPLY, Line
from pipeline.talk.transcripts.write import write_transcript
from tests.pipeline.results.answered import edit, guess, linked

SAID = [("Ann", "Who has it?"), ("Bob", "Cy, do you? Ann, wait."), ("Cy", "No."), ("Ann", "I see.")]
LINES = [Line(row + 1, 2.0 * row, 2.0 * row + 1, *said) for row, said in enumerate(SAID)]
GUESSES = linked(
    [guess(row, **{name: 1.0}) for row, name in enumerate(["Bob", "Cy", "Bob", "Cy"])],
    *((0, 1, 0.6), (1, 0.6, 0.7), (2, 0.7, 0.1), (0, 0.8, 0)),
)


def links(path):
    return [line.replies_to for line in read_transcript(path)]


def written(path, text):
    path.write_text(text)
    return path


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".eaf"])
@pytest.mark.parametrize("answers", [None, GUESSES])
def test_labels_come_back_and_guesses_do_not(tmp_path, suffix, answers):
    labels = [NO_REPLY, None, 0, None]
    lines = [replace(line, replies_to=label) for line, label in zip(LINES, labels, strict=True)]
    write_transcript(path := tmp_path / f"talk{suffix}", lines, answers)
    assert links(path) == labels


def test_a_guess_is_typed_over_cleared_or_accepted(tmp_path):
    write_transcript(path := tmp_path / "answers.csv", LINES, GUESSES)

    def correct(rows):
        assert [row["replies_to"] for row in rows] == ["", "1", "2", ""]
        rows[1]["replies_to"], rows[2]["reply_record"], rows[3]["replies_to"] = "", "OK", "3.0"
        rows.reverse()

    edit(path, correct)
    assert links(path) == [None, NO_REPLY, 1, 2]


def test_a_guess_is_corrected_in_json_and_in_elan(tmp_path):
    for name in ("a.json", "a.eaf"):
        write_transcript(tmp_path / name, LINES, GUESSES)
    content = json.loads((tmp_path / "a.json").read_text())
    content["segments"][2]["predictions"][0]["replies_to"] = 1
    assert links(written(tmp_path / "a.json", json.dumps(content))) == [None, None, 0, None]
    elan = (tmp_path / "a.eaf").read_text().replace(">Bob 00:00:02.000<", ">ann 00:00:00.000<")
    assert links(written(tmp_path / "a.eaf", elan)) == [None, None, 0, None]


def test_links_follow_their_lines_past_a_pause_and_a_split_line(tmp_path):
    typed = "speaker,text,replies_to\nAnn,Hi.,\n,(1.5),\nBob,Why?,1\nAnn,Because.,3\nCy,Oh.,?\n"
    assert links(written(tmp_path / "typed.csv", typed)) == [NO_REPLY, 0, 1, None]
    halves = [guess(1, sentence=(0, 11), Cy=1.0), guess(1, sentence=(12, 22), Ann=1.0)]
    lines = [LINES[0], replace(LINES[1], replies_to=0), replace(LINES[2], replies_to=1)]
    write_transcript(path := tmp_path / "answers.csv", lines, halves)
    edit(path, lambda rows: [row.update(label="ok") for row in rows if row["predicted"]])
    assert links(path) == [None, 0, None, 2]


@pytest.mark.parametrize(
    ("cell", "message"),
    [("2", "t.csv:3: it replies to line 2, and no line above"), ("Ann", "`replies_to` is 'Ann'")],
)
def test_a_link_to_no_earlier_line_is_refused(tmp_path, cell, message):
    path = written(tmp_path / "t.csv", f"speaker,text,replies_to\nAnn,Hi.,\nBob,Hello.,{cell}\n")
    with pytest.raises(InputError, match=re.escape(message)):
        read_transcript(path)


def test_a_format_that_cannot_hold_the_labels_says_so(tmp_path, capsys):
    write_transcript(tmp_path / "a.txt", [LINES[0], replace(LINES[1], replies_to=0)])
    assert "cannot hold the reply labels" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".csv", ".json"])
@pytest.mark.parametrize("answers", [None, GUESSES[:1]])
def test_the_researchers_columns_travel(tmp_path, suffix, answers):
    source = written(tmp_path / "in.csv", "speaker,text,Phase,task\nAnn,Hi.,=1,maze\nBob,Yes.,,\n")
    write_transcript(path := tmp_path / f"out{suffix}", read_transcript(source), answers)
    own = [line.variables for line in read_transcript(path)]
    assert own == [(("Phase", "=1"), ("own_task", "maze")), ()]


def test_links_are_read_from_json_that_someone_else_wrote(tmp_path):
    (path := tmp_path / "talk.json").write_text(
        '[{"start": 0, "speaker": "Ann", "text": "Is it late?"},'
        ' {"start": 2, "speaker": "Bob", "text": "Yes.", "replies_to": 1}]'
    )
    assert [line.replies_to for line in read_transcript(path)] == [None, 0]
