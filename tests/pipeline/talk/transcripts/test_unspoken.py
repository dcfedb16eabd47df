"""What nobody said stays out of the talk, and what looks like it but was said stays in."""

import json

import pytest

from pipeline.base.errors import InputError
from pipeline.inputs.recording import Details
from pipeline.inputs.recording_folder import transcripts_in
from pipeline.talk.transcripts.anonymise import anonymise
from tests.pipeline.talk.transcripts.samples import GAME, read

TALK = "Ann: Who has it?\nBob: Not me.\nAnn: Look again.\nBob: No.\n"
SAID = "Ann: Who has it?|Bob: Not me.|Ann: Look again.|Bob: No."
TIMED = "Ann 0:01\nWho has it?\nBob 0:02\nNot me.\nAnn 0:03\nLook again.\nBob 0:04\nNo.\n"
TABS = "Ann:\t0:01\tWho has it?\nBob:\t0:02\tNot me.\nAnn:\t0:03\tLook again.\nBob:\t0:04\tNo.\n"
PAGES = "Draft\n1 Ann: Who has\n2 it?\n3 Bob: Not me.\n17\nDraft\n1 Ann: Look\n2 again.\n3 Bob: No."

# A text file, and the first line that is passed over.
PASSED_OVER = [
    ("Proyecto\nEntrevistadora: Ann Lee\nFecha: 4/3/2026\nLugar: el club\n\n" + TALK, 1),
    ("Ann: Ann Lee (AL)\nBob: Bob Wu (BW)\n\n" + TALK, 1),
    ("Narrator:\tAnn Lee\nRecorded:\tin May\n" + TALK.replace(": ", ":\t"), 1),
    ("Ann: Ann Lee\n" + TIMED, 1),
    (TALK.replace("me.\n", "me.\nThe second search\n"), 3),
    (TIMED.replace("me.\n", "me.\nPage 2\n"), 5),
    (TABS.replace("me.\n", "me.\nPart two\nWho looks\n"), 3),
    (TALK.replace("has ", "has\n").replace("me.\n", "me.\nCROSS-EXAMINATION\n"), 4),
    (TIMED + "Ann Transkription beendet", 9),
    (TALK + "La transcription a pris fin\nElle peut contenir des erreurs.", 5),
    (TALK + "Meeting ended after 00:02:10\nThis transcript may contain errors.", 5),
    (PAGES, 1),
    ("Interview\nAnn: asks\nBob: answers\nDate: 3 May\n\n" + TALK, 1),
    (TIMED.replace("me.\n", "me.\nPART 1 OF 2 ENDS 0:02\n"), 5),
]


def spoken(lines):
    return "|".join(f"{line.speaker}: {line.text}" for line in lines)


@pytest.mark.parametrize(("content", "first"), PASSED_OVER, ids=range(len(PASSED_OVER)))
def test_a_cover_heading_or_footer_is_passed_over_and_named(tmp_path, capsys, content, first):
    assert spoken(read(tmp_path, "a.txt", content)) == SAID
    (warning,) = capsys.readouterr().err.splitlines()
    assert f"a.txt:{first}: " in warning and "taken as a title, heading or footer" in warning


KEPT = [
    ("Sync\nCy: Welcome, all.\n" + TALK, f"Cy: Welcome, all.|{SAID}"),
    ("Sync\nCy: Welcome to\nBoston today.\n" + TALK, f"Cy: Welcome to Boston today.|{SAID}"),
    ("Ann: Hi\nBob: Hello\n" + TALK, f"Ann: Hi|Bob: Hello|{SAID}"),
    (TALK + "Then I left.", f"{SAID} Then I left."),
    (TALK + "The transcript says that\nwe left", f"{SAID} The transcript says that we left"),
    ("Ann: We\nleft.\nBob: No.\nAnd I", "Ann: We left.|Bob: No. And I"),
    (TALK + "And another thing", f"{SAID} And another thing"),
    ("Sync\nAnn: Hi\nBob: Hello.\n\n" + TALK, f"Ann: Hi|Bob: Hello.|{SAID}"),
    ("Ann Lee 0:01\nSo\nwe go\nAnn Lee lopetti litteroinnin", "Ann Lee: So we go"),
    ("Ann (0:01): Hi.\n(0.8)\nBob (0:03): Ho.", "Ann: Hi.|Bob: Ho."),
    ("0:02.0 - 0:05.5\tAnn\tWho?\n0:06.0 - 0:09.5\tBob\tMe.", "Ann: Who?|Bob: Me."),
    ("Ann: so\nI went\nBob: no\nAnn: yes", "Ann: so I went|Bob: no|Ann: yes"),
    ("Q. Lee: Who?\nA. Wu: Me.", "Q. Lee: Who?|A. Wu: Me."),
    ("Ann: Pick one.\nA. The van.\nBob: That one.", "Ann: Pick one. A. The van.|Bob: That one."),
    ("Q   Who came?\nA   Cy did.\nA man too.\nQ   When?\nA   At 9.", None),
    ("CLERK: Go on.\nQ. (By Ms. Lee) Who?\nA. Cy.", "CLERK: Go on.|Ms. Lee: Who?|A: Cy."),
    ("BY MS. LEE:\nQ. Who?\nA. Cy.\nBY MR. WU:\nQ. Why?", "MS. LEE: Who?|A: Cy.|MR. WU: Why?"),
    ("BY MS. LEE:\nQ: Who?\nA: Cy.", "MS. LEE: Who?|A: Cy."),
    ("S0: [0:01] So.\n//S1: [0:02] No.//\nS0: [0:03] Yes.", "S0: So.|S1: No.|S0: Yes."),
    (
        "Ann: (0.4)\nAnn: So (.) no\nBob: [long pause]\nBob: (laughs)",
        "Ann: So (.) no|Bob: (laughs)",
    ),
    ("@Begin\n*AN:\t‹n̲o̲› ˈway ☺go⁎ ↫b-b↫Bo^b ∾ .", "AN: no way go Bob."),
]


@pytest.mark.parametrize(("content", "expected"), KEPT, ids=range(len(KEPT)))
def test_speech_is_kept_without_the_transcribers_marks(tmp_path, content, expected):
    expected = expected or "Q: Who came?|A: Cy did. A man too.|Q: When?|A: At 9."
    assert spoken(read(tmp_path, "a.txt", content)) == expected


@pytest.mark.parametrize("words", ["Sit. [To the rest] Go.", "Go. [To himself]", "[To a dog] Go."])
def test_a_stage_direction_is_text(tmp_path, words):
    lines = read(tmp_path, "a.txt", f"Ann (0:01): {words}")
    (utterance,) = anonymise(lines, GAME, (), tmp_path)
    assert (utterance.text, utterance.addressee) == (words, None)


@pytest.mark.parametrize("words", ["Sit. [To bob] Go.", "Go. [To bobb]"])
def test_a_misplaced_or_misspelt_label_is_no_stage_direction(tmp_path, words):
    with pytest.raises(InputError, match="the label"):
        anonymise(read(tmp_path, "a.txt", f"Ann (0:01): {words}"), GAME, (), tmp_path)


SPARSE = {
    "a.csv": "time,speaker,text\n,Ann,Hi\n0:05,Bob,Ho\n,Ann,Ha\n[0:09],Bob,He",
    "a.txt": "Ann: Hi\nBob (0:05): Ho\nAnn: Ha\nBob (0:09): He",
    "b.txt": "\tAnn\tHi\n0:05\tBob\tHo\n\tAnn\tHa\n0:09\tBob\tHe",
    "a.json": json.dumps(
        [
            {"start": start, "speaker": name, "text": "Hi"}
            for start, name in [(None, "Ann"), (5, "Bob"), (None, "Ann"), (9, "Bob")]
        ]
    ),
}


@pytest.mark.parametrize("name", SPARSE)
def test_a_line_with_no_time_takes_the_one_above(tmp_path, capsys, name):
    lines = read(tmp_path, name, SPARSE[name])
    assert [line.start for line in lines] == [0, 5, 5, 9]
    assert [line.speaker for line in lines] == ["Ann", "Bob"] * 2
    assert "2 utterance(s) have only the last time above them" in capsys.readouterr().err


def test_zooms_chat_is_not_among_a_folders_transcripts(tmp_path):
    (tmp_path / "chat.txt").write_text("10:02:11\t Von Ann an Alle : Hallo\n")
    (tmp_path / "GMT20260304-101500_RecordingnewChat.txt").write_text("00:01:02\tAnn:\tHi\n")
    (tmp_path / "notes.txt").write_text("10:02:11 From Ann to Everyone:\n\tHi\n")
    (talk := tmp_path / "our chat.txt").write_text("00:01:02\tAnn:\tHi\n")
    assert transcripts_in(tmp_path, Details()) == [talk]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("devices/pause-rows.txt", "Ines 0.5|Ines 2.4|Omar 3.2|Pia 4.2"),
        ("devices/amberscript.json", "Ines 0.5|Omar 2.5|Pia 4.0"),
        ("devices/rev-editor.json", "Ines 0.5|Omar 2.5|Pia 4.0"),
        ("reported/stage-direction.csv", "Runa 2.0|Tibor 6.0|Wanda 11.0|Runa 17.0"),
        ("reported/fathom.docx", "Runa Falk 2.0|Tibor Greer 6.0|Wanda Holt 11.0|Runa Falk 17.0"),
    ],
)
def test_collected_files_give_their_speakers_and_times(tmp_path, data, name, expected):
    lines = read(tmp_path, (data / name).name, (data / name).read_bytes())
    assert "|".join(f"{line.speaker} {line.start}" for line in lines) == expected
