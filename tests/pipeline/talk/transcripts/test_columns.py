"""A user names a table's columns, a workbook's sheet or a JSON file's keys."""

import json

import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.columns import parse_columns
from pipeline.corpus.read import read_corpus
from pipeline.results.answer_files import read_answer_files
from pipeline.talk.transcripts.read import read_games, read_transcript
from pipeline.talk.transcripts.run import read_utterances
from tests.helpers import whom
from tests.pipeline.talk.transcripts import exports

NAMED = "speaker=Wer, text=Rede (roh)|start_ms=Wann"
# `text` and `time` would be read, were other columns not named.
ROWS = [
    ("Wann", "Wer", "text", "time", "Rede (roh)"),
    ("1500", "Ann", "x", "7", "Hi"),
    ("4000", "Bob", "y", "8", "Ho"),
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
FILES = {
    "a.csv": "".join(";".join(row) + "\n" for row in ROWS),
    "a.txt": "Title\n" + "".join("\t".join(row) + "\n" for row in ROWS),
    "a.xlsx": exports.excel_file([("Notes",)], ROWS),
    "a.docx": exports.word_file(table=ROWS),
    "a.json": json.dumps({"job": {"topics": [{"text": "Tents"}] * 3, "beiträge": RECORDS}}),
}
SAID = [(1.5, "Ann", "Hi"), (4, "Bob", "Ho")]


def saved(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def brief(lines):
    return [(line.start_or_none, line.speaker, line.text) for line in lines]


@pytest.mark.parametrize("name", FILES)
def test_named_columns_outrank_the_usual_ones(tmp_path, name):
    path = saved(tmp_path / name, FILES[name])
    assert brief(read_transcript(path, parse_columns(NAMED))) == SAID
    with pytest.raises(InputError, match="'Wann', 'Wer'"):
        read_transcript(path, parse_columns(NAMED.replace("Wann", "Wan")))


@pytest.mark.parametrize(
    ("name", "content", "option"),
    [
        ("a.csv", "Talk\nWer,Rede\nAnn,Hi", "speaker=HEADING|text=HEADING"),
        ("a.json", '{"alles": [{"Wer": "Ann", "Rede": "Hi"}]}', "speaker=KEY|text=KEY"),
    ],
)
def test_a_refusal_shows_the_headings_and_the_option(tmp_path, name, content, option):
    path = saved(tmp_path / name, content)
    refusal = whom("convert", path, check=False).stderr
    assert f"""'Wer', 'Rede'. Say which is which with --columns "{option}\"""" in refusal
    assert whom("convert", path, "--columns", "speaker=Wer|text=Rede").stdout.endswith(",Ann,Hi\n")


def test_a_nested_key_and_a_column_that_is_not_to_be_read(tmp_path):
    path = saved(tmp_path / "a.json", '[{"by": {"nick": "Ann"}, "text": "Hi"}]')
    assert brief(read_transcript(path, {"speaker": "by.nick"})) == [(None, "Ann", "Hi")]
    path = saved(tmp_path / "a.csv", "speaker,text,target\nAnn,Hi,the tent")
    assert read_transcript(path, parse_columns("addressee="))[0].addressee is None


@pytest.mark.parametrize("value", ["Wer", "Wer=speaker", "text=A|text=B"])
def test_a_mistyped_option_is_refused(value):
    with pytest.raises(InputError, match=r"^--columns: "):
        parse_columns(value)


def test_a_corpus_names_its_columns_and_may_hold_other_layouts(tmp_path):
    saved(tmp_path / "games.csv", "game,players\na,Ann|Bob\nb,Ann|Bob\n")
    saved(tmp_path / "corpus.json", json.dumps({"columns": parse_columns(NAMED)}))
    saved(tmp_path / "transcripts" / "a.csv", FILES["a.csv"])
    saved(tmp_path / "transcripts" / "b.txt", "Bob (0:07): Ha")
    found = [(u.start, u.speaker, u.text) for u in read_utterances(read_corpus(tmp_path))]
    assert found == [(1.5, 0, "Hi"), (4, 1, "Ho"), (7, 1, "Ha")]


def test_no_sheet_of_a_workbook_is_left_out_in_silence(tmp_path, capsys):
    first = [("start", "speaker", "text"), *SAID]
    second = [("0:07", "Bob", "No header here."), ("0:09", "Ann", "No.")]
    path = saved(tmp_path / "a.xlsx", exports.excel_file([("Notes",)], first))
    assert brief(read_transcript(path)) == SAID
    assert "only the sheet 'Day 2' is read, and not 'Day 1'" in capsys.readouterr().err
    saved(path, exports.excel_file(first, second))
    with pytest.raises(InputError, match="'Day 1', 'Day 2' each hold a transcript"):
        read_transcript(path)
    assert [line.start for line in read_transcript(path, {"sheet": "Day 2"})] == [7, 9]
    assert {game: len(lines) for game, lines in read_games(path).items()} == {
        "Day 1": 2,
        "Day 2": 2,
    }


def test_answers_saved_as_a_workbook_keep_their_probabilities(data):
    (answered,) = read_answer_files([data / "reported" / "answers-workbook.xlsx"])
    chances = [line.questions[0].chances for line in answered.lines]
    assert [max(each, key=each.get) for each in chances] == [1, 0, 0, 2]
    assert chances[1][0] == pytest.approx(0.7)


def test_words_before_the_times_are_not_taken_for_a_participant_of_elan(tmp_path):
    rows = "Ann\tWho moved it?\t1.5\t3.0\nBob\tNot me.\t3.5\t5.0\nAnn\tThen who?\t6.5\t7.0\n"
    lines = read_transcript(saved(tmp_path / "a.txt", rows))
    assert brief(lines) == [
        (1.5, "Ann", "Who moved it?"),
        (3.5, "Bob", "Not me."),
        (6.5, "Ann", "Then who?"),
    ]


@pytest.mark.parametrize(
    ("name", "rows", "cause"),
    [
        ("a.tsv", "start\tspeaker\n1.5\tAnn\n3.5\tBob\n6.5\tAnn\n8.5\tBob\n", "no `text` column"),
        ("a.txt", "Ann\tAnn\t00:00:01.500\t00:00:03.000\t\n" * 3, "no utterances"),
    ],
)
def test_names_are_not_read_as_the_words_of_a_table_that_has_none(tmp_path, name, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_transcript(saved(tmp_path / name, rows))


def test_chat_in_a_word_file_is_read(tmp_path):
    rows = ["@Begin", "@Participants:\tANN Ann Adult", "*ANN:\thi there .", "@End"]
    (line,) = read_transcript(saved(tmp_path / "a.docx", exports.word_file(rows)))
    assert (line.speaker, line.text) == ("Ann", "hi there.")
