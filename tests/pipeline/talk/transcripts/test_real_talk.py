"""Nobody and Absent, transcripts with no times, and answers sentence by sentence."""

import csv
import json
import math
from pathlib import Path
from xml.etree import ElementTree

import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.types import Corpus, Game
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.label_names import label_name
from pipeline.talk.transcripts.names import roster_of
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.run import read_game
from pipeline.talk.transcripts.types import ABSENT, NOBODY, Answer, Line, Referent
from pipeline.talk.transcripts.write import WRITTEN_SUFFIXES, render_games, write_transcript
from tests.pipeline.talk.transcripts.samples import GAME, read, said


def codes(lines, game):
    (utterance,) = anonymise(lines, game, (), Path("a"))
    return utterance.addressee, utterance.pronouns[0].player


@pytest.mark.parametrize("suffix", WRITTEN_SUFFIXES)
@pytest.mark.parametrize("players", [("Ann", "Bob"), ("Ann", "nobody", "Absent Lee")])
def test_every_label_reads_back_as_itself_whatever_players_are_called(tmp_path, suffix, players):
    for to, of in [(NOBODY, ABSENT), (1, len(players) - 1)]:
        referents = (Referent(0, 3, label_name(of, players)),)
        line = Line(1, 1.0, None, "Ann", "She was out.", label_name(to, players), referents)
        write_transcript(path := tmp_path / f"a{suffix}", [line])
        assert codes(read_transcript(path), Game("g", players)) == (to, of)


def test_nobody_and_absent_are_typed_in_any_case_and_not_swapped(tmp_path):
    lines = read(tmp_path, "a.txt", "Ann (0:01): she [absent] was out (to nobody)")
    assert codes(lines, GAME) == (NOBODY, ABSENT)
    assert codes(lines, Game("g", ("Ann", "Absent", "Nobody"))) == (2, 1)
    for words, fix in [("he[Nobody]", "write Absent"), ("he [To Absent]", "Absent is for pron")]:
        with pytest.raises(InputError, match=fix):
            codes(read(tmp_path, "a.txt", f"Ann (0:01): {words}"), GAME)


def test_an_unknown_speaker_is_a_player_only_on_a_roster():
    speakers = ["Ann", "Unknown Speaker", "SPEAKER_UNKNOWN", "[unidentified]", "?", "All", "Bob"]
    lines = [Line(1, 1.0, None, name, "Hi") for name in [*speakers, "Unknown Speaker 2"]]
    assert roster_of(lines) == ("Ann", "Bob", "Unknown Speaker 2")
    game = Game("g", ("Ann", "Unknown Speaker"))
    assert [each.speaker for each in anonymise(lines[:3], game, (), Path("a"))] == [0, 1, None]


UNTIMED = {
    "a.txt": "Ann: Did you see? [To Bob]\nBob: No, we met\nlater.\nAnn: At 10:30",
    "a.csv": 'speaker,text,to\nAnn,Did you see?,Bob\nBob,"No, we met later.",\nAnn,At 10:30,',
    "a.json": '[{"speaker": "Ann", "text": "Did you see? [To Bob]"}, '
    '{"speaker": "Bob", "text": "No, we met later."}, {"speaker": "Ann", "text": "At 10:30"}]',
}


@pytest.mark.parametrize("name", UNTIMED)
def test_a_transcript_with_no_times_is_never_given_any(tmp_path, name):
    lines = read(tmp_path, name, UNTIMED[name])
    assert [(line.speaker, line.text, line.addressee) for line in lines] == [
        ("Ann", "Did you see?", "Bob"),
        ("Bob", "No, we met later.", None),
        ("Ann", "At 10:30", None),
    ]
    assert all(math.isnan(line.start) and line.end is None for line in lines)
    for suffix in (".txt", ".csv", ".tsv", ".json"):
        write_transcript(path := tmp_path / f"b{suffix}", lines)
        assert said(read_transcript(path)) == said(lines)
        assert "nan" not in path.read_text().lower()
    write_transcript(path := tmp_path / "c.csv", lines, [Answer(2, "sti", None, "Bob", 1, {})])
    assert said(read_transcript(path)) == said(lines)
    for suffix in (".vtt", ".srt", ".eaf"):
        with pytest.raises(InputError, match="needs times"):
            write_transcript(tmp_path / f"b{suffix}", lines)
    corpus = Corpus(tmp_path, (GAME,), {"g": tmp_path / name}, {"g": Path("g.mp4")}, {})
    with pytest.raises(InputError, match="no times, so its lines cannot be found in g"):
        read_game(corpus, GAME)


TEXT = "Bob, you? Go. Zoë, get him. Go."
PARAGRAPH = [Line(1, 1.0, 9.0, "Ann", TEXT, None, (Referent(23, 26, "Bob"),))]
SPANS = [(0, 9), (10, 13), (14, 27), (28, 31)]
GUESSES = [
    Answer(0, "sti", None, name, 0.7, {}, span)
    for name, span in zip(["Bob", "Bob", "Zoë", "Zoë"], SPANS, strict=True)
]


def corrected(tmp_path, suffix, labels):
    write_transcript(path := tmp_path / f"a{suffix}", PARAGRAPH, GUESSES)
    if suffix == ".csv":
        rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        assert [(row["line"], row["text"]) for row in rows] == [("1", TEXT)] * 5
        assert [row["sentence"] for row in rows[:3]] == ["Bob, you?", "Go. (1)", "Zoë, get him."]
        for row, label in zip(rows, labels, strict=False):
            row["label"] = label
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows[::-1])
    elif suffix == ".json":
        content = json.loads(path.read_text())
        for prediction, label in zip(content["segments"][0]["predictions"], labels, strict=True):
            prediction["label"] = label
        path.write_text(json.dumps(content))
    else:
        document = ElementTree.parse(path)
        typed = " | ".join(f"{n}={label}" for n, label in enumerate(labels, 1) if label)
        document.find("TIER[@TIER_ID='Ann addressee']//ANNOTATION_VALUE").text = typed
        document.write(path)
    return read_transcript(path)


@pytest.mark.parametrize("suffix", [".csv", ".json", ".eaf"])
def test_corrected_sentences_read_back_with_their_labels(tmp_path, suffix):
    assert said(corrected(tmp_path, suffix, [""] * 4)) == said(PARAGRAPH)
    (whole,) = corrected(tmp_path, suffix, ["ok", "ok", "Bob", "bob"])
    assert (whole.text, whole.addressee) == (TEXT, "Bob")
    assert said(corrected(tmp_path, suffix, ["ok", "", "", "Everyone"])) == [
        (1, "Ann", "Bob, you?", "Bob", ()),
        (1, "Ann", "Go. Zoë, get him.", None, (Referent(13, 16, "Bob"),)),
        (1, "Ann", "Go.", "Everyone", ()),
    ]


def test_the_answers_about_several_games_share_a_table():
    games = {"one": (PARAGRAPH, GUESSES[:1]), "two": ([Line(1, 2.0, None, "Cy", "Hi")], [])}
    rows = list(csv.reader(render_games(Path("a.csv"), games).lstrip("\ufeff").splitlines()))
    assert [row[:2] for row in rows] == [["game", "line"], ["one", "1"], ["one", "1"], ["two", "1"]]
