"""What programs export is read right, and what whom writes follows each format's rules."""

import csv
import io
import json
import re
import zipfile

import pytest

from pipeline.base.errors import InputError
from pipeline.base.text import limits
from pipeline.talk.transcripts.formats.sheet import render_brief
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import Line, has_times
from pipeline.talk.transcripts.write import write_transcript
from tests.pipeline.talk.transcripts import exports
from tests.pipeline.talk.transcripts.samples import read, said

TALK = exports.talk()
OTHERS = exports.other_files(TALK)


def brief(lines):
    return [(line.start_or_none, line.speaker, line.text) for line in lines]


@pytest.mark.parametrize("name", [*exports.TEXTS, *OTHERS])
def test_each_export_gives_the_conversation(tmp_path, name):
    content, expected = OTHERS.get(name) or (exports.text_file(name, TALK), TALK)
    assert brief(read(tmp_path, name, content)) == [(s.start, s.name, s.words) for s in expected]


@pytest.mark.parametrize("name", exports.UNTIMED)
def test_each_export_without_times_gives_the_conversation(tmp_path, name):
    lines = read(tmp_path, name, exports.text_file(name, TALK))
    assert [(line.speaker, line.text) for line in lines] == [(s.name, s.words) for s in TALK]
    assert not has_times(lines)


@pytest.mark.parametrize(("folder", "fewest"), [("everyday", 21), ("reported", 11)])
def test_the_collected_files_give_their_expected_results(data, folder, fewest):
    expected = sorted((data / folder).glob("*.expected.csv"))
    assert len(expected) >= fewest
    for result in expected:
        (source,) = set(result.parent.glob(result.name.replace("expected.csv", "*"))) - {result}
        assert render_brief(read_transcript(source)) == result.read_text(), source.name


def cues(*texts, timing="00:0{0}.000 --> 00:0{1}.000"):
    return "".join(f"{timing.format(n, n + 1)}\n{text}\n\n" for n, text in enumerate(texts))


HI = [(0, 1, "Hi there, all of you.")]
HO = [(1, 2, "Ho.")]
# A file's name and content, what it says, and a part of the warning that it gets.
CASES = [
    (
        "a.txt",
        "S0\n[00:00:02] – So. [00:00:04] – Well?\n\nS1\n[00:00:06] – No.\n",
        [(2, "S0", "So."), (4, "S0", "Well?"), (6, "S1", "No.")],
        None,
    ),
    ("a.csv", "```csv\nstart,speaker,text\n2,Ann,So.\n```\n", [(2, "Ann", "So.")], None),
    ("a.vtt", f"```\nWEBVTT\n\n{cues('<v Ann>So.')}```", [(0, "Ann", "So.")], None),
    (
        "a.txt",
        "S0: [0:02] So //S1: No.// I went //S2: Where? //S1: Home. //\nS1: [0:09] See http://a.b//c",
        [
            *[(2, "S0", "So"), (2, "S1", "No."), (2, "S0", "I went"), (2, "S2", "Where?")],
            *[(2, "S1", "Home."), (9, "S1", "See http://a.b//c")],
        ],
        None,
    ),
    (
        "a.vtt",
        cues("<v S0>So //S1: No.//"),
        [(0, "S0", "So"), (0, "S1", "No.")],
        None,
    ),
    (
        "a.vtt",
        cues("<v Ann>One", "two", "<v Bob>Three", "[music]", ">> Four"),
        [
            (0, "Ann", "One"),
            (1, "Ann", "two"),
            (2, "Bob", "Three"),
            (3, "", "[music]"),
            (4, "", ">> Four"),
        ],
        ":4: 1 line(s) with no name were given to the speaker above",
    ),
    (
        "a.srt",
        cues("Ann: One", "Ann: Two", "Three", "Bob: Four"),
        [(0, "Ann", "One"), (1, "Ann", "Two"), (2, "", "Three"), (3, "Bob", "Four")],
        "1 of 4 utterances have no speaker",
    ),
    (
        "a.txt",
        "00:01 Ann: One\n00:02 Two\n00:03 Bob: Three at\n10:30 sharp\n00:05 Four",
        [
            (1, "Ann", "One"),
            (2, "Ann", "Two"),
            (3, "Bob", "Three at 10:30 sharp"),
            (5, "Bob", "Four"),
        ],
        "were given to the speaker above",
    ),
    (
        "a.srt",
        cues("Ann: who took", "Ann: who took\nthe card", "the card\nBob: no", "Bob: no\nno"),
        [(0, "Ann", "who took"), (1, "Ann", "the card"), (2, "Bob", "no"), (3, "Bob", "no")],
        "were given to the speaker above",
    ),
    (
        "a.vtt",
        cues("Ann: who", "Ann: who took", "Ann: who took it", "Bob: not", "Bob: not me"),
        [(0, "Ann", "who took it"), (3, "Bob", "not me")],
        None,
    ),
    ("a.vtt", cues(*["Ann: No."] * 3), [(n, "Ann", "No.") for n in range(3)], None),
    (
        "a.vtt",
        "0:0:2.90 --> 0:0:4.480\n<v Ann>Hi\n\n0:0:5.300 --> 0:0:6.5\n<v Bob>Ho",
        [(2.09, "Ann", "Hi"), (5.3, "Bob", "Ho")],
        None,
    ),
    ("a.vtt", "00:02.5 --> 00:04.250\n<v Ann>Hi", [(2.5, "Ann", "Hi")], None),
    (
        "a.vtt",
        "00:05.0 --> 00:04.0\n<v Ann>Hi",
        [(5, "Ann", "Hi")],
        ":1: 1 utterance(s) end before",
    ),
    (
        "a.txt",
        "[Ann] 09:30:00\nHi",
        [(34200, "Ann", "Hi")],
        "from 09:30:00, look like the time of day. With a video, set `offset` in games.csv",
    ),
    (
        "a.txt",
        "Ann: Hi\nBob: Ho\n00:05:00\nAnn: Ha\nBob: He",
        [(0, "Ann", "Hi"), (0, "Bob", "Ho"), (300, "Ann", "Ha"), (300, "Bob", "He")],
        "have only the last time above them",
    ),
    (
        "a.json",
        json.dumps([{"start": 7_200_000.0, "end": 7_200_900, "speaker": "Ann", "text": "Hi"}]),
        [(7200, "Ann", "Hi")],
        "read as milliseconds",
    ),
    (
        "a.json",
        json.dumps([{"start": 1200, "end": 1203, "speaker": "Ann", "text": "Hi"}]),
        [(1200, "Ann", "Hi")],
        None,
    ),
    (
        "a.json",
        json.dumps([{"start": n, "channel": n, "speaker": 0, "transcript": "Hi"} for n in (0, 1)]),
        [(0, "Channel 0 Speaker 0", "Hi"), (1, "Channel 1 Speaker 0", "Hi")],
        None,
    ),
    (
        "a.eaf",
        exports.elan_file({("Ann", "Ann"): HI, ("Bob", "Ann"): HO}),
        [(0, "Ann", HI[0][2]), (1, "Bob", "Ho.")],
        "share the participant 'Ann'",
    ),
    (
        "a.eaf",
        exports.elan_file({("A", "Ann"): HI, ("A overlap", "Ann"): HO}),
        [(0, "Ann", HI[0][2]), (1, "Ann", "Ho.")],
        None,
    ),
    (
        "a.eaf",
        exports.elan_file({("Ann", "Ann"): HI, ("Ann_face", "Ann"): [(1, 2, "smile")]}),
        [(0, "Ann", HI[0][2])],
        "the tier 'Ann_face' is not read",
    ),
    (
        "a.eaf",
        exports.elan_file({("Ann", ""): HI, ("Mood", ""): [(1, 2, "calm")]}),
        [(0, "Ann", HI[0][2]), (1, "Mood", "calm")],
        "the tier 'Mood' was taken as a speaker",
    ),
    (
        "a.eaf",
        exports.elan_file({("Ann", ""): [(0.0124, 1, "Hi")]}),
        [(0.012, "Ann", "Hi")],
        "a fraction of a millisecond",
    ),
    (
        "a.TextGrid",
        exports.textgrid_file({"transcript": [(0, 1, "Ann: Hi"), (1, 2, "Bob: Ho")]}),
        [(0, "Ann", "Hi"), (1, "Bob", "Ho")],
        None,
    ),
    (
        "a.cha",
        "@Begin\n*CHI:\t<I go> [/] &-um I go (.) (be)cause ice+cream@c\n\t&=laughs +... "
        "\x150_9\x15\n*MOT: yes , dear ?\n@End",
        [(0, "CHI", "I go um I go because ice cream..."), (0.009, "MOT", "yes, dear?")],
        ":4: 1 utterance(s) have only the last time above them",
    ),
    (
        "a.txt",
        "1. Ann: Hi\n2. all\n3. Bob: 7 cards",
        [(None, "Ann", "Hi all"), (None, "Bob", "7 cards")],
        None,
    ),
    (
        "a.txt",
        "| Time | Who | Text |\n|---|:---:|---|\n| 0:01 | **Ann:** | Hi |",
        [(1, "Ann", "Hi")],
        None,
    ),
    (
        "a.txt",
        "Ann 0:01 am I late?\nBob 0:02 no",
        [(1, "Ann", "am I late?"), (2, "Bob", "no")],
        None,
    ),
    ("a.txt", "0:0:2.90 --> 0:0:4.80\nAnn\nHi", [(2.09, "Ann", "Hi")], ".80 was read as 80 ms"),
    (
        "a.json",
        json.dumps([{"start": n, "speaker": "Ann", "text": "Hi"} for n in (1200, 4000)]),
        [(1.2, "Ann", "Hi"), (4, "Ann", "Hi")],
        "read as milliseconds",
    ),
    (
        "a.txt",
        "Ann 1 minute\nHi\nBob 61 minutes 2 seconds\nHo",
        [(60, "Ann", "Hi"), (3662, "Bob", "Ho")],
        None,
    ),
    ("a.txt", "a\tNa\t0\t\n\tW", [(0, "a", "Na"), (0, "a", "W")], "only the last time above"),
    ("a.txt", "李明：你好", [(None, "李明", "你好")], None),
    (
        "a.txt",
        "Ann\t0:01\tso\nTents\nBob\t0:02\tno",
        [(1, "Ann", "so Tents"), (2, "Bob", "no")],
        "joined",
    ),
    (
        "a.xlsx",
        exports.excel_file(
            [("speaker", "text", "code"), ("", "", "(1-5)"), ("Ann", "Hi", 1, "note")]
        ),
        [(None, "Ann", "Hi")],
        None,
    ),
    ("a.txt", "Miloš (0:01): “Ça va?”".encode("cp1252"), [(1, "Miloš", "“Ça va?”")], None),
    ("a.txt", "Zoé (0:01): Hi".encode("mac_roman"), [(1, "ZoŽ", "Hi")], "read as Windows-1252"),
]


@pytest.mark.parametrize(("name", "content", "expected", "warning"), CASES, ids=range(len(CASES)))
def test_a_doubtful_file_is_read_right_or_with_a_warning(
    tmp_path, capsys, name, content, expected, warning
):
    assert brief(read(tmp_path, name, content)) == expected
    messages = capsys.readouterr().err
    assert warning in messages if warning else messages == ""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.TextGrid", exports.textgrid_file({"Ann": HI, "Ann addressee": [(0, 1, "Bob")]})),
        ("a.txt", "Ann\tAnn\t0.0\t1.0\tHi there, all of you.\naddressee@Ann\tAnn\t0.0\t1.0\tBob"),
        ("a.cha", "@Participants:\tA Ann Adult, B Bob Adult\n*A:\thi .\n%add:\tB"),
        ("a.cha", "@Participants:\tA Ann Adult\n*A:\thi . [To Bob]"),
    ],
)
def test_labels_are_read_from_their_own_tiers(tmp_path, name, content):
    assert [(line.speaker, line.addressee) for line in read(tmp_path, name, content)] == [
        ("Ann", "Bob")
    ]


def test_a_textgrid_that_praatio_reads_only_in_part_is_refused(tmp_path):
    content = exports.textgrid_file({"Ann": [(0, 1, "Hi"), (1, 2, "Ho"), (2, 3, "Ha")]})
    with pytest.raises(InputError, match="damaged or cut short"):
        read(tmp_path, "a.TextGrid", content.replace('"Hi"\n1\n2\n', '"Hi"\n\n2\n'))


def test_a_speaker_called_na_survives_csv(tmp_path):
    lines = [Line(1, 1.0, None, "NA", "Hi", "Bob"), Line(2, 2.0, None, "Bob", "Ho", "NA")]
    write_transcript(tmp_path / "a.csv", lines)
    assert said(read_transcript(tmp_path / "a.csv")) == said(lines)
    from_r = read(tmp_path, "b.csv", "start,end,speaker,text,to\n1,NA,NA,Hi,NA\n2,3,Bob,Ho,NA")
    assert [(line.speaker, line.addressee) for line in from_r] == [("", None), ("Bob", None)]


def repacked(data, part, edit):
    source = zipfile.ZipFile(io.BytesIO(data))
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, edit(source.read(name)) if name == part else source.read(name))
    return out.getvalue()


def test_word_is_read_with_its_tracked_changes_accepted(tmp_path):
    changed = (
        b"</w:t></w:r><w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
        b"<w:ins><w:r><w:t>new</w:t></w:r></w:ins><w:r><w:t>"
    )
    data = exports.word_file(["Ann (0:01): the @ card"])
    data = repacked(data, "word/document.xml", lambda xml: xml.replace(b"@", changed))
    assert brief(read(tmp_path, "a.docx", data)) == [(1, "Ann", "the new card")]


def test_office_files_are_held_to_their_limits(tmp_path):
    padding = b" " * limits.MAX_UNPACKED_BYTES
    data = repacked(exports.word_file(["Hi"]), "word/document.xml", lambda xml: xml + padding)
    with pytest.raises(InputError, match="unpacked, it is over the limit of 50,000,000 bytes"):
        read(tmp_path, "a.docx", data)
    rows = [("start", "speaker", "text"), (1.234, "Ann", "Hi")]
    empty, stray = '<row r="9999"><c r="XFD9999"/></row>', '<row><c r="XFD999"><v>1</v></c></row>'
    assert brief(read(tmp_path, "a.xlsx", exports.excel_file(rows, extra=empty))) == [
        (1.234, "Ann", "Hi")
    ]
    with pytest.raises(InputError, match="reaches XFD999; the limit is 5,000,000 cells"):
        read(tmp_path, "a.xlsx", exports.excel_file(rows, extra=stray))


def test_a_workbook_is_refused_before_its_repeated_text_is_copied(tmp_path):
    header, long = ("speaker", "text"), "word " * 6000
    repeated = exports.excel_file([header, *[("Ann", ...)] * 2000], shared=long)
    last = '<row r="100000"><c r="A100000"><v>1</v></c></row>'
    merged = exports.excel_file([header, ("Ann", long)], extra=last, merged="B2:B100000")
    for content in (repeated, merged):
        with pytest.raises(InputError, match="more than the limit of 50,000,000 characters"):
            read(tmp_path, "a.xlsx", content)
    small = exports.excel_file([header, ("Ann", ...), ("", ...)], merged="A2:A3", shared="Hi")
    assert brief(read(tmp_path, "a.xlsx", small)) == [(None, "Ann", "Hi")] * 2


def test_our_webvtt_follows_the_spec_and_keeps_the_order(tmp_path):
    lines = [
        Line(1, 5.0, 5.0, "Ann", "Late"),
        Line(2, 1.0, None, "", "Note: early"),
        Line(3, 3.0, 4.0, "Bob", "Between"),
    ]
    write_transcript(path := tmp_path / "a.vtt", lines)
    found = re.findall(r"^(\d+)\n(\S+) --> (\S+)$", path.read_text(), re.MULTILINE)
    assert [number for number, _, _ in found] == ["2", "3", "1"]
    assert all(start < end for _, start, end in found)
    assert "<v>" not in path.read_text()
    assert said(read_transcript(path)) == said(lines)


def test_a_table_without_times_says_which_column_it_passed_over(tmp_path, capsys):
    lines = read(tmp_path, "a.csv", "when,speaker,text\n0:12,Ann,Hi")
    assert list(csv.reader(io.StringIO(render_brief(lines))))[1] == ["", "Ann", "Hi"]
    assert "the column 'when' is not read" in capsys.readouterr().err
