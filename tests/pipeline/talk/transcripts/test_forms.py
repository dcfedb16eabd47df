import codecs
import csv
import io
import textwrap

import pympi
import pytest

from pipeline.base.errors import InputError
from pipeline.base.text.numbers import format_clock
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import EVERYONE, Line, Pronoun
from pipeline.talk.transcripts.write import WRITTEN_SUFFIXES, write_transcript
from tests.helpers import ROOT, run, whom
from tests.pipeline.talk.transcripts.samples import ELAN, FORMS, GAME, LINES, WORDS, read, said

SAVED = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old-mac-lines": lambda text: text.replace("\n", "\r").encode(),
    "decomposed": lambda text: text.replace("ë", "e\u0308").encode(),
    "padded": lambda text: ("\n" + text.replace("\n", " \n") + "\n\n").encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_utterances_however_it_is_saved(tmp_path, name):
    for way, save in SAVED.items():
        lines = read(tmp_path, name, save(FORMS[name]))
        assert said(lines) == said(LINES), way
    utterances = anonymise(lines, GAME, (), tmp_path / name)
    assert [(u.start, u.speaker, u.text, u.addressee, u.pronouns) for u in utterances] == [
        (12, 0, "Why did you take my card?", 1, ()),
        (14.5, 1, "I think she is lying, & [Player0] knows it.", None, (Pronoun(8, 11, 2),)),
        (62, 2, "It’s true; we meet at 10:30", EVERYONE, ()),
        (3725, 0, "Fine [crosstalk 00:04:04] then.", None, ()),
    ]


@pytest.mark.parametrize("suffix", WRITTEN_SUFFIXES)
def test_a_real_game_whose_clock_steps_back_survives_each_format(tmp_path, data, suffix, capsys):
    name = "ONE#NIGHT#ULTIMATE#WEREWOLF##Retro#1_Game1.txt"
    source = data / "werewolf-youtube" / "transcripts" / name
    lines = read_transcript(source)
    assert f"{name}:12: the clock steps back" in capsys.readouterr().err
    assert [line.number for line in lines] == list(
        range(1, len(source.read_text().splitlines()) + 1)
    )
    write_transcript(tmp_path / f"a{suffix}", lines)
    assert said(read_transcript(tmp_path / f"a{suffix}")) == said(lines)


@pytest.mark.parametrize("heading", ["{} ({}): ", "[{1}] {0}: ", "{}  {}\n"])
def test_real_games_read_the_same_when_wrapped(tmp_path, data, heading):
    for source in sorted((data / "werewolf-youtube" / "transcripts").iterdir())[::10]:
        lines = read_transcript(source)
        blocks = [
            heading.format(line.speaker, format_clock(line.start))
            + textwrap.fill(line.text, 40, break_on_hyphens=False, break_long_words=False)
            for line in lines
        ]
        assert said(read(tmp_path, "a.txt", "\n".join(blocks))) == said(lines)


def test_another_program_reads_our_elan_file_and_we_read_what_it_saves(tmp_path):
    overlapping = [*LINES, Line(5, 3725.0, None, "Ann", "And again.")]
    write_transcript(tmp_path / "a.eaf", overlapping, media=tmp_path / "videos" / "a b.mp4")
    document = pympi.Eaf(str(tmp_path / "a.eaf"))
    assert document.get_annotation_data_for_tier("Bob")[0][::2] == (14500, LINES[1].text)
    assert document.get_annotation_data_for_tier("Ann-2")[0][2] == "And again."
    assert document.get_annotation_data_for_tier("Ann addressee")[0][2] == "Bob"
    assert document.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "./videos/a b.mp4"
    document.to_file(str(tmp_path / "b.eaf"))
    assert said(read_transcript(tmp_path / "b.eaf")) == said(overlapping)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.txt",
            "[0:01] Ann: Hi\n[0:02] Here is the plan: go",
            [("Ann", "Hi"), ("", "Here is the plan: go")],
        ),
        (
            "a.vtt",
            "00:01.0 --> 00:02.0\n<v Ann>Hi</v><v.loud Bob>a &lt;b&gt; <mask>",
            [("Ann", "Hi"), ("Bob", "a <b> <mask>")],
        ),
        (
            "a.srt",
            "1\n0:01,0 --> 0:02,0\n- Ann: Hi\n- Bob: Ho\nListen: no",
            [("Ann", "Hi"), ("Bob", "Ho Listen: no")],
        ),
        (
            "a.srt",
            "0:01,0 --> 0:02,0\nAnn: Pick\n42\n\n0:03,0 --> 0:04,0\nHere is the plan: go",
            [("Ann", "Pick 42"), ("", "Here is the plan: go")],
        ),
        ("a.txt", "Ann (00:01):\nOne\n\n(00:09):\nTwo", [("Ann", "One"), ("Ann", "Two")]),
        (
            "a.txt",
            "Ann (00:01): One\n[00:09] Bob: Two\nAnn (00:10) Three",
            [("Ann", "One"), ("Bob", "Two"), ("Ann", "Three")],
        ),
        (
            "a.txt",
            "Ann (00:01): See you on\nFriday (10:30)\nBob (00:02): Ok",
            [("Ann", "See you on Friday (10:30)"), ("Bob", "Ok")],
        ),
        (
            "a.txt",
            "Ann Lee (she/her) (00:01): Yes (To be fair)",
            [("Ann Lee (she/her)", "Yes (To be fair)")],
        ),
        ("a.txt", "Speaker 1 0:01\nHi\nSpeaker 1 stopped transcription", [("Speaker 1", "Hi")]),
        (
            "a.tsv",
            'start\tspeaker\ttext\n1\tAnn\t"Hi," I said\n2\tBob\t5" tall',
            [("Ann", '"Hi," I said'), ("Bob", '5" tall')],
        ),
        (
            "a.tsv",
            'start\tspeaker\ttext\n1\tAnn\t"Hi\n2\tBob\tHo"',
            [("Ann", '"Hi'), ("Bob", 'Ho"')],
        ),
        (
            "a.csv",
            'sep=;\nstart;speaker;text\n1;Nan;"Two\nrows"\n2;Bob;NA',
            [("Nan", "Two rows"), ("Bob", "NA")],
        ),
        (
            "a.json",
            '[{"start": 1, "speaker": 0, "text": "Hi"}, {"start": 2, "text": "Ho"}]',
            [("0", "Hi"), ("", "Ho")],
        ),
    ],
)
def test_words_stay_with_their_speaker(tmp_path, name, content, expected):
    assert [(line.speaker, line.text) for line in read(tmp_path, name, content)] == expected


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.txt", FORMS["title.txt"], "a.txt:1: 2 line(s), such as 'Game night', were taken as a"),
        ("a.txt", "Ann (00:01): Hi\nCy: Ho", "a.txt:2: 1 line(s), such as 'Cy: Ho', were joined"),
        ("a.csv", FORMS["european.csv"], "a.csv:1: 1 line(s) above the header"),
        ("a.csv", "start,speaker,text,adressee\n1,Ann,Hi,Bob", "'adressee' is not read"),
        ("a.csv", "start,speaker,text,label\n1,Ann,Hi,Bob", "name it `addressee`"),
        (
            "a.csv",
            "start,speaker,text\n1,Ann,Hi\n2,,Ho",
            "a.csv:3: 1 of 2 utterances have no speaker",
        ),
        ("a.csv", "start,speaker,text\n1,Ann,", "a.csv:2: 1 of 1 utterances have no words"),
        ("a.eaf", ELAN.replace("Ann-addressee", "Ann-gaze"), "the tier 'Ann-gaze' is not read"),
    ],
)
def test_nothing_is_passed_over_in_silence(tmp_path, capsys, name, content, warning):
    read(tmp_path, name, content)
    assert warning in capsys.readouterr().err


def test_a_clean_file_gets_no_warning(tmp_path, capsys):
    for name in ("plain.txt", "rev.txt", "teams.vtt", "plain.srt", "columns.csv", "tiers.eaf"):
        read(tmp_path, name, FORMS[name])
    assert capsys.readouterr().err == ""


def test_convert_prints_csv_and_writes_by_suffix(tmp_path):
    (source := tmp_path / "a.vtt").write_text(FORMS["teams.vtt"])
    rows = list(csv.reader(io.StringIO(whom("convert", source).stdout)))
    assert rows[:2] == [["start", "speaker", "text"], ["12.0", "Ann", WORDS[0]]]
    assert [row[2] for row in rows[1:]] == WORDS
    whom("convert", source, "-o", tmp_path / "b.txt")
    assert (tmp_path / "b.txt").read_text() == FORMS["plain.txt"].replace("(1:", "(01:")


def test_a_format_is_imported_only_for_a_file_that_has_it(tmp_path):
    (source := tmp_path / "a.vtt").write_text(FORMS["teams.vtt"])
    program = (
        "import pathlib, sys; from pipeline.talk.transcripts import read, write; "
        "read.read_transcript(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    modules = run("python", "-c", program, source, cwd=ROOT).stdout.split()
    formats = {name.rpartition(".")[2] for name in modules if ".formats." in name}
    assert formats == {"subtitles", "source", "speakers", "sheet", "headings"}


def test_a_failed_convert_harms_no_file(tmp_path):
    (bad := tmp_path / "bad.txt").write_text("Ann (00:99): Hi")
    (good := tmp_path / "good.txt").write_text(FORMS["title.txt"])
    assert "bad.txt:1:" in whom("convert", bad, "-o", good, "--overwrite", check=False).stderr
    assert "this is an input" in whom("convert", good, "-o", good, check=False).stderr
    with pytest.raises(InputError, match="End the name in one of"):
        write_transcript(tmp_path / "a.docx", LINES)
    assert good.read_text() == FORMS["title.txt"]
    assert sorted(tmp_path.iterdir()) == [bad, good]
