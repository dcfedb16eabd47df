import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.base.errors import InputError
from pipeline.corpus.read import read_corpus
from pipeline.corpus.types import Game
from pipeline.sources.importers.labels import joined_transcript
from pipeline.talk.transcripts.mmsi import read_authors_game
from pipeline.talk.transcripts.run import read_utterances
from tests.pipeline.sources.importers.releases import (
    GAME,
    LABELLED,
    LINES,
    imported,
    samples_of,
    write,
)


@pytest.mark.parametrize(
    ("plain", "labelled", "expected"),
    [
        ("Are YOU  sure", "Are YOU sure [Player1]", [("sti", "Are YOU sure (To [MASK])", 1)]),
        ("you and your", "you and your [To Player2]", [("sti", "you and your (To [MASK])", 2)]),
        ("Was it you?", "Was it you? [To Player1]", []),
        ("you two", "you two [To Player1 Player2]", []),
        ("you two", "you two [To Player1, Player2]", [("sti", "you two (To [MASK])", 1)]),
        ("you there", "you there [To Player3]", []),
        ("you all", "you all [To Everyone]", []),
        (
            "you and [Player2]",
            "you and [Player2]",
            [("sti", "you and [Player2] (To [MASK])", 2), ("mpp", "you and [MASK]", 2)],
        ),
        ("He's OK", "[Player1] OK", [("pcr", "[MASK]'s OK", 1)]),
        ("She, he", "She[Player2], he[Unknown]", [("pcr", "[MASK], he", 2)]),
        ("Himself.", "Himself[Player1].", [("pcr", "[MASK]self.", 1)]),
        ("he-he", "he-he[Player1]", [("pcr", "[MASK]-[MASK]", 1)]),
        ("so he/her", "so [Player2]", [("pcr", "so he/[MASK]", 2)]),
        ('say "[Player1]"', 'say "[Player1]"', []),
        ("[Player1]/[Player2]!", "[Player1]/[Player2]!", [("mpp", "[MASK]/[MASK]!", 1)]),
        ("Bob, [Player1]s (01:02)", "Bob, [Player1]s (01:02)", [("mpp", "Bob, [MASK]s", 1)]),
    ],
)
def test_the_authors_rules_decide_the_samples(tmp_path, capsys, plain, labelled, expected):
    corpus = imported(
        tmp_path,
        plain=[f"{who} (00:01): {plain}" for who in ("[Player0]", "Timer")],
        labelled=[f"{who} (00:01): {labelled}" for who in ("[Player0]", "Timer")],
    )
    assert [(each.task, each.text, each.label) for each in samples_of(corpus)] == expected
    assert "warning" not in capsys.readouterr().err


PIECES = ["[Player0]", "[Player1]", "[Player2]", "Ann", "Ann Lee", "Lee", "he", "Her", "him", "s"]
PIECES += [" ", "  ", "[", "]", " [To ", "\\", "'", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_the_plain_text_comes_back_to_the_character(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("text")
    game = Game(GAME, ("Ann", "Ann Lee", "Cher"))
    labelled = text.replace("he", "he[Player2]")
    plain_file = write(folder / "plain.txt", f"[Player1] (00:01): {text}.\n")
    labelled_file = write(folder / "labelled.txt", f"[Player1] (00:01): {labelled}.\n")
    joined = write(folder / "joined.txt", joined_transcript(plain_file, labelled_file, game))
    (utterance,) = read_authors_game(joined, game)[1]
    assert (utterance.speaker, utterance.text, utterance.addressee) == (1, f"{text}.", None)
    for each in utterance.pronouns:
        assert text[each.start : each.end].lower() in ("he", "she", "her", "him")


def test_an_imported_transcript_is_an_ordinary_one(tmp_path):
    corpus = imported(tmp_path)
    assert corpus.transcripts[GAME].read_text() == (
        "Ann (00:02): Did you see Cy? [To Bob]\nBob (00:03): I saw him[Cy].\n"
    )
    (corpus.root / "corpus.json").unlink()
    assert read_utterances(read_corpus(corpus.root)) == read_utterances(corpus)


def test_a_roster_that_is_itself_anonymous(tmp_path):
    corpus = imported(tmp_path, names=["Player0", "Player1", "Player2"])
    assert [(s.task, s.label) for s in samples_of(corpus)] == [("sti", 1), ("mpp", 2), ("pcr", 2)]


def test_byte_order_marks_windows_line_ends_and_long_times_are_read(tmp_path):
    lines = ["\ufeff[Player0] (00:03.5): Hi [Player1]\r", "", "[Player1] (01:02:03): [Player0]\r"]
    samples = samples_of(imported(tmp_path, plain=lines, labelled=lines))
    assert [(s.start, s.text) for s in samples] == [(3.5, "Hi [MASK]"), (3723, "[MASK]")]


@pytest.mark.parametrize(
    ("labelled", "message"),
    [
        (LABELLED[1:], r"labeled/.*txt:1: this does not line up with line 1 .*1 lines against 2"),
        (LABELLED[::-1], r"labeled/.*txt:1: this does not line up with line 1"),
        (LABELLED[:1], r"anonymized/.*txt:2: .* do not line up"),
        ([*LABELLED, "", "Timer (00:09): Stop."], r"labeled/.*txt:4: .* do not line up"),
        ([LABELLED[0], "[Player1] (00:03): I [Player2]"], r"txt:2: .*ends before 'him.'"),
        ([LABELLED[0], "[Player1] (00:03): I saw [Player5]"], r"txt:2: Player5 is not among"),
        ([LABELLED[0], "[Player1] (00:03): I saw [Player]"], r"txt:2: .*has no number"),
        ([LABELLED[0], "I saw him."], r"txt:2: .*does not start with a speaker and a time"),
    ],
)
def test_transcripts_that_do_not_line_up_are_refused_by_line(tmp_path, labelled, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, labelled=labelled)
    assert [path.name for path in tmp_path.iterdir()] == ["release"]


def test_shifted_words_are_reported_and_read_as_the_authors_read_them(tmp_path, capsys):
    labelled = [LABELLED[0], "[Player1] (00:03): Well, I saw him[Player2]."]
    corpus = imported(tmp_path, labelled=labelled)
    assert f"{GAME}.txt:2: 'Well,' does not line up with 'I'" in capsys.readouterr().err
    assert [sample.task for sample in samples_of(corpus)] == ["sti", "mpp"]


def test_a_player_beyond_the_roster_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"anonymized/.*txt:1: Player2 is not among the 2"):
        imported(tmp_path, plain=LINES, names=["Ann", "Bob"])
