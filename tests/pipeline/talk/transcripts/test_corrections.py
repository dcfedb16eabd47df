import csv
import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from pipeline.base.errors import InputError
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import Answer, Line
from pipeline.talk.transcripts.write import write_transcript

LINES = [
    Line(1, 1.0, None, "Ann", "Did you see?"),
    Line(2, 2.0, None, "Bob", "No."),
    Line(3, 3.0, None, "Bob", "Did he take his card?"),
]
ODDS = {"Bob": 0.7, "Cy": 0.3}
GUESSES = [
    Answer(0, "sti", None, "Bob", 0.7, ODDS),
    Answer(2, "pcr", (4, 6), "Cy", 0.7, ODDS),
    Answer(2, "pcr", (12, 15), None, 0.4, ODDS),
]


def predicted(tmp_path, suffix):
    write_transcript(path := tmp_path / f"a{suffix}", LINES, GUESSES)
    return path


def labels(path):
    lines = read_transcript(path)
    assert [line.speaker for line in lines] == ["Ann", "Bob", "Bob"]
    return lines[0].addressee, [(each.start, each.name) for each in lines[2].referents]


def edited_csv(tmp_path, edits, drop=()):
    """Saved as a European spreadsheet would, with the rows sorted another way."""
    with (path := predicted(tmp_path, ".csv")).open() as file:
        rows = list(csv.DictReader(file))
    for (row, column), value in edits.items():
        rows[row][column] = value
    with path.open("w", encoding="cp1252", newline="") as file:
        header = [name for name in rows[0] if name not in drop]
        writer = csv.DictWriter(file, header, delimiter=";", extrasaction="ignore")
        writer.writeheader()
        writer.writerows(row | {"start": row["start"].replace(".", ",")} for row in rows[::-1])
    return path


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({}, (None, [])),
        ({(0, "label"): "Cy", (3, "label"): "Ann"}, ("Cy", [(12, "Ann")])),
        ({(0, "label"): "OK", (2, "label"): "ok"}, ("Bob", [(4, "Cy")])),
        ({(0, "predicted"): "Cy", (3, "predicted"): "Bob"}, ("Cy", [(12, "Bob")])),
        ({(0, "predicted"): "", (2, "predicted"): "cy "}, (None, [])),
        (
            {(0, "text"): "Did you see? [To Cy]", (3, "text"): "Did he[Ann] take his card?"},
            ("Cy", [(4, "Ann")]),
        ),
    ],
)
def test_only_what_a_person_typed_in_a_spreadsheet_is_a_label(tmp_path, edits, expected):
    assert labels(edited_csv(tmp_path, edits)) == expected


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({(0, "label"): "Cy", (0, "predicted"): "Di"}, "Clear one of them"),
        ({(3, "label"): "ok"}, "accepts a prediction, but there is none"),
        ({(2, "text"): "Did he take his hat?"}, "with another time, speaker or text"),
        ({(2, "pronoun"): "he (2)"}, "is not one word of the text"),
    ],
)
def test_edits_that_conflict_are_refused(tmp_path, edits, message):
    with pytest.raises(InputError, match=message):
        read_transcript(edited_csv(tmp_path, edits))


def test_without_the_record_a_changed_prediction_is_reported_and_not_read(tmp_path, capsys):
    path = edited_csv(tmp_path, {(0, "predicted"): "Cy", (3, "label"): "Ann"}, ["model_record"])
    assert labels(path) == (None, [(12, "Ann")])
    assert "2 prediction(s) have lost their model record" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".csv", ".json", ".eaf", ".vtt"])
def test_replacing_a_name_throughout_makes_no_label(tmp_path, suffix, capsys):
    path = predicted(tmp_path, suffix)
    path.write_text(path.read_text().replace("Cy", "Cyril"))
    assert labels(path) == (None, [])
    assert " labels" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"Ann addressee": "Cy", "Bob referents": "his=Ann"}, ("Cy", [(12, "Ann")])),
        ({"Ann addressee": "ok", "Bob referents": "ok"}, ("Bob", [(4, "Cy")])),
        ({"Bob referents": "he=ok | his=Ann"}, (None, [(4, "Cy"), (12, "Ann")])),
        ({"Ann predicted addressee": "Cy"}, ("Cy", [])),
        ({"Bob predicted referents": "he=Cy | his=Ann"}, (None, [(12, "Ann")])),
        ({"Ann predicted addressee": "Cy", "Ann addressee record": ""}, (None, [])),
    ],
)
def test_only_what_a_person_typed_in_elan_is_a_label(tmp_path, edits, expected):
    document = ElementTree.parse(path := predicted(tmp_path, ".eaf"))
    for tier, value in edits.items():
        document.find(f"TIER[@TIER_ID='{tier}']//ANNOTATION_VALUE").text = value
    document.write(path)
    assert labels(path) == expected


def test_json_holds_the_probabilities_and_takes_corrections(tmp_path):
    content = json.loads((path := predicted(tmp_path, ".json")).read_text())
    first, _, last = content["segments"]
    assert first["predictions"][0]["probabilities"] == ODDS
    first["predictions"][0]["predicted"] = "Cy"
    last["predictions"][0]["label"] = "ok"
    path.write_text(json.dumps(content))
    assert labels(path) == ("Cy", [(4, "Cy")])


def test_subtitles_show_the_answers(tmp_path):
    assert "he → Cy (70%); his → ? (40%)" in predicted(tmp_path, ".vtt").read_text()


def test_json_keeps_the_confidence_in_each_speaker(tmp_path):
    lines = [replace(LINES[0], speaker_confidence=0.4), *LINES[1:]]
    write_transcript(path := tmp_path / "a.json", lines)
    assert [line.speaker_confidence for line in read_transcript(path)] == [0.4, None, None]
    path.write_text(path.read_text().replace("0.4", "40"))
    with pytest.raises(InputError, match="not from 0 to 1"):
        read_transcript(path)
