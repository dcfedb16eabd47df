import pytest

from pipeline.base.errors import InputError
from pipeline.base.text import limits
from pipeline.talk.transcripts.read import read_transcript
from tests.pipeline.talk.transcripts.samples import ELAN, read

HEAD = "start,speaker,text\n"
CUE = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>Hi\n\n"
NO_SPEAKERS = "it names no speakers. Name who speaks each line"

# The file's suffix, its content, and a part of the message.
CASES = [
    ("txt", "", "it has no utterances"),
    ("txt", "Ann (00:01): Hi\nAnn: 0O:02 Ho", ":2: this line by Ann has no time"),
    ("txt", "Ann (00:01): Hi\nBob (00:1x): Ho", ":2: the time in"),
    ("txt", "Ann (00:01): Hi\nAnn (): Ho", ":2: the time in"),
    ("txt", "0:01 Hello\n0:02 Right", NO_SPEAKERS),
    ("vtt", CUE + "00:03.000 00:04.000\n<v Bob>Ho", ":6: the times in"),
    ("txt", "Ann (00:61): Hi", ":1: the time is 00:61, with minutes or seconds past 59"),
    ("txt", "Ann (00:01): Hi [To Bob] and ho", "is in the middle of an utterance"),
    ("txt", "Ann (00:01): Hi [To Bob] [To Cy]", "labelled both"),
    ("txt", "[00:01.000 --> 00:02.000] Hi", NO_SPEAKERS),
    ("txt", "Анна (00:01): Привет".encode("cp1251"), "its encoding is none of"),
    ("txt", "田中: こんにちは、元気ですか\n".encode("shift_jis") * 2, "its encoding is none of"),
    ("txt", "Ann (00:01): Hi".encode("utf-16")[:-1], "it is damaged"),
    ("txt", "[0:7] ** :**", NO_SPEAKERS),
    ("txt", b"Ann (0:01): Hi\0 all of you.\n" + b"Bob (0:02): No.\n" * 20, "not a text file"),
    ("txt", b"PK\x03\x04", "a Word, Excel or zip file"),
    ("pdf", "x", "not a kind of transcript"),
    ("docx", "x", "not a Word file"),
    ("xlsx", "x", "not an Excel file"),
    ("TextGrid", "x", "not a TextGrid"),
    ("cha", "@Begin\n*ANN:\thi .\nBOB: ho .", ":3: 'BOB: ho .' is not a line of CHAT"),
    ("txt", "Minutes\nWe met.\nNote: it rained.\nWe left.", ":1: 'Minutes' is in no layout"),
    ("txt", "Ann (2:03 PM): Hi\nBob (2:04 PM): Ho", "its time is the time of day"),
    ("txt", "Ann 2:03 pm\nHi\nBob 2:04 pm\nHo", "its time is the time of day"),
    ("txt", "0:01 From Ann to Bob: Hi\n0:02 From Bob to Ann: Ho", "finds no speaker's name in"),
    ("txt", "0:01 Ann so\n0:02 Bob well\n0:03 Ann yes\n0:04 Bob no", "'Ann', not marked as names"),
    (
        "txt",
        "Ann (0:01): a\nBob (0:02): b\n" + "".join(f"Cy ~ 0:1{n} ~ c\n" for n in range(9)),
        ":3: 9 line(s), first 'Cy ~ 0:10 ~ c', do not fit `Ann (00:12): words`",
    ),
    ("txt", "10:02:11\t From Ann Lee : Hi\n10:02:20\t From Bob : Ho", "this is Zoom's chat"),
    ("txt", "10:02:11 From Ann to Everyone:\n\tHi\n10:02:20 From Bob to Ann:\n\tHo", "Zoom's chat"),
    ("vtt", CUE + "00:03 -> 00:04\n<v Bob>Ho", ":6: the times in"),
    ("vtt", CUE + "<v Bob>Ho", ":6: this cue has no times"),
    (
        "srt",
        "0:01,0 --> 0:02,0\nHi\n\n0:02,0 --> 0:03,0\nNote: ho\n\n0:03,0 --> 0:04,0\nHa",
        NO_SPEAKERS,
    ),
    ("json", '{"text": "Hi", "segments": [{"start": 0, "end": 1, "text": "Hi"}]}', NO_SPEAKERS),
    ("json", '{"chunks": [{"timestamp": [0, null], "text": "Hi"}]}', NO_SPEAKERS),
    ("json", '[\n{"start": 1, "text": "a"},\n\n{"start": NaN, "text": "b"}]', ":4: `start` is not"),
    ("json", '{"segments":\n[{', ":2: this is not valid JSON"),
    ("json", "[" * 100_000, "nested too deeply"),
    ("json", '{"whom_version": 4, "segments": []}', "Upgrade whom"),
    ("tsv", "start\tend\ttext\n0\t1500\tHi", ":1: the header has no `speaker` column"),
    ("tsv", "start\tend\tspeaker\ttext\n0\t1500\tAnn\tHi\n1500\t4000\tBob\tHo", "milliseconds"),
    ("csv", HEAD + "0:12:00,Ann,a\n0:15:00,Bob,b\n1:02:00,Ann,c", "a spreadsheet took for hours"),
    ("csv", HEAD + "23:50,Ann,a\n24:10:00,Bob,b", ":3: the time '24:10:00' looks like mm:ss"),
    ("csv", HEAD + '"1,234",Ann,Hi', ":2: `start` is 1,234, which is ambiguous"),
    ("csv", HEAD + "1,Ann,Hi, Bob", ":2: this row has more cells"),
    ("csv", HEAD + '1,Ann,"Hi\n2,Bob,Ho', ":2: a quote in this row does not close"),
    ("csv", HEAD + '1,Ann,"Hi\n2,Bob,Ho"', ":2: a quote in this row does not close"),
    ("csv", HEAD + "-1,Ann,Hi", ":2: the time is negative"),
    ("csv", "time,onset,speaker,text\n1,2,Ann,Hi", "'time' and 'onset' could each be `start`"),
    ("csv", "game,start,speaker,text\na,1,Ann,Hi\nb,1,Ann,Hi", "names several games"),
    ("csv", "start,speaker,text,to\n1,Ann,Hi [To Bob],Cy", "labelled both"),
    (
        "csv",
        "start,speaker,text,referent\n1,Ann,he saw him,Bob",
        "does not fit the line's pronouns",
    ),
    ("eaf", "<html/>", "not an ELAN file"),
    ("eaf", ELAN[:-30], "not valid XML"),
    ("eaf", ELAN.replace(' TIME_VALUE="10000"', ""), "has no start time"),
    ("eaf", ELAN.replace('ANNOTATION_REF="a1"', 'ANNOTATION_REF="a99"'), "belongs to no utterance"),
]


@pytest.mark.parametrize(("suffix", "content", "message"), CASES, ids=range(len(CASES)))
def test_a_bad_file_is_refused_with_its_place_and_cause(tmp_path, suffix, content, message):
    with pytest.raises(InputError) as error:
        read(tmp_path, f"a.{suffix}", content)
    assert message in str(error.value)
    assert all(fault.file == tmp_path / f"a.{suffix}" and fault.fix for fault in error.value.faults)


def test_every_fault_of_a_file_is_listed_up_to_the_limit(tmp_path):
    with pytest.raises(InputError) as error:
        read(tmp_path, "a.txt", "Ann (00:61): a\nAnn (00:02): b\nAnn (0:0x): c\n")
    assert [fault.line for fault in error.value.faults] == [1, 3]
    with pytest.raises(InputError) as error:
        read(tmp_path, "a.txt", "Ann (00:61): a\n" * 1000)
    assert len(error.value.faults) == limits.MAX_FAULTS + 1


def test_xml_entities_are_not_expanded(tmp_path):
    (other := tmp_path / "other.txt").write_text("words from another file")
    for entity in ('"many words"', f'SYSTEM "{other.as_uri()}"'):
        doctype = f"?>\n<!DOCTYPE ANNOTATION_DOCUMENT [<!ENTITY e {entity}>]>"
        with pytest.raises(InputError, match=":2: it has a DOCTYPE"):
            read(tmp_path, "a.eaf", ELAN.replace("?>", doctype).replace("Why", "&e;"))


def test_limits_hold_exactly(tmp_path):
    longest = "Ann (00:01): ".ljust(limits.MAX_LINE_CHARACTERS, "a")
    assert len(read(tmp_path, "a.txt", longest)) == 1
    for name, content, message in [
        ("a.txt", f"\n{longest}a", ":2: this line has 50,001 characters; the limit is 50,000"),
        ("a.txt", longest + "\nwrapped on and on", "this utterance has 50,005 characters"),
        ("a.txt", "\n" * (limits.MAX_LINES + 1), "the limit of 1,000,000 lines"),
        ("a.txt", "Ann (00:01): " + "he[Bob] " * 501, "the limit of 500 labels"),
        ("a.csv", f"{HEAD}1,{'A' * 101},Hi", "the limit of 100 characters"),
    ]:
        with pytest.raises(InputError, match=message):
            read(tmp_path, name, content)


def test_a_huge_file_is_refused_without_being_read(tmp_path, monkeypatch):
    with (path := tmp_path / "a.json").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    monkeypatch.delattr("pathlib.Path.read_bytes")
    with pytest.raises(InputError, match="the limit is 50,000,000"):
        read_transcript(path)
