from pathlib import Path

import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.labels import make_line
from pipeline.talk.transcripts.names import roster_of
from pipeline.talk.transcripts.types import PLAYER_TAG, UNKNOWN, Line, Pronoun


def utterances(roster, texts, speakers=("Timer",), aliases=()):
    lines = [make_line(7, 0, None, speaker, text) for speaker in speakers for text in texts]
    return anonymise(lines, Game("g", tuple(roster.split("|"))), aliases, Path("g.txt"))


def anonymised(roster, text, aliases=()):
    """With `<0>` for `[Player0]`, to keep the cases short."""
    (utterance,) = utterances(roster, [text], aliases=aliases)
    return PLAYER_TAG.sub(r"<\1>", utterance.text)


@pytest.mark.parametrize(
    ("roster", "text", "expected"),
    [
        (
            "Ann|Bob",
            "Ann's, Bob’s, Anna, ann, Bobby, _Ann_",
            "<0>'s, <1>’s, Anna, ann, Bobby, _<0>_",
        ),
        ("James|Don|Neil", "James' card? Don't, O'Neil. Don!", "<0>' card? Don't, O'Neil. <1>!"),
        ("Ann Lee|Bob", "Ann Lee, Ann, Ms. Lee, Ann Leeds", "<0>, <0>, <0>, <0> Leeds"),
        (
            "Lee, Ann (Guest)|Dr. Wu",
            "Ann Lee and Ann told Wu, Dr. No",
            "<0> and <0> told <1>, Dr. No",
        ),
        ("Chris Lee|Chris Wu", "Chris Wu, Chris L. or Chris", "<1>, <0>. or [Someone]"),
        ("Chris|Chris Wu", "Chris Wu or Chris", "<1> or <0>"),
        ("Jordan1|Jordan2", "Jordan2 or Jordan", "<1> or [Someone]"),
        ("Speaker 1|Speaker 2", "Speaker 2, Speaker 12, Speaker", "<1>, Speaker 12, Speaker"),
        ("Zoë|Jose", "Zoe and José", "<0> and <1>"),
        ("René|Rene", "Rene and René", "<1> and <0>"),
        ("Ân|Bob", "An apple for Ân", "An apple for <0>"),
        ("ANN|bob|will", "Ann will see Bob and Will", "<0> will see <1> and <2>"),
        ("李明|Ann|민수", "我觉得李明和Ann是, 민수가", "我觉得<0>和<1>是, <2>가"),
        ("राम|Иван", "राम रामू Иван Иванов", "<0> रामू <1> Иванов"),
        ("A.J.|C++", "A.J., AxJx, C++", "<0>, AxJx, <1>"),
        ("Ann|Bob", "[MASK] <mask> [Player1] (To [MASK])", "(MASK) <mask> (Player1) (To (MASK))"),
        (
            "Ann|Bob",
            "I gave it (to Bob) to him [laughs] [to camera]",
            "I gave it (to <1>) to him [laughs] [to camera]",
        ),
    ],
)
def test_names_as_people_write_them(roster, text, expected):
    assert anonymised(roster, text) == expected


WORDLIKE_ROSTER = "Will|May|Mark|Hope|Bob"


@pytest.mark.parametrize(
    "text",
    [
        *("Will you go?", "Will you go", "Okay. Will it work?", "So, Will they come?", "Will do."),
        *(
            "Will people come?",
            "May I see?",
            "May the best one win.",
            "We met in May.",
            "On May 5th.",
        ),
        *(
            "The 3rd of May",
            "Mark my words.",
            "Hope you win.",
            "Hope you're well",
            "I will, you may.",
        ),
    ],
)
def test_a_word_is_not_a_mention(text):
    assert anonymised(WORDLIKE_ROSTER, text) == text


@pytest.mark.parametrize(
    "text",
    [
        *(
            "I trust Will",
            "Will, you go.",
            "Will is lying.",
            "Will?",
            "Will's card.",
            "Will took it?",
        ),
        *("Will you're lying.", "I told Will you lied.", "Will and I agree.", "Is it Will or me?"),
        *("May saw it.", "I believe in May.", "I gave May 2 cards.", "Mark is the seer."),
        *("Mark you're next.", "Hope knows.", "Will what did you see?", "Will has it, right?"),
    ],
)
def test_the_same_word_as_a_name_is_one(text):
    assert anonymised(WORDLIKE_ROSTER, text).count("<") == 1


def test_only_the_name_of_a_pair_is_a_mention():
    assert anonymised(WORDLIKE_ROSTER, "Will Bob go? Will Will go?") == "Will <4> go? Will <0> go?"


def test_an_alias_for_the_game_outranks_a_general_one_and_the_roster_outranks_both():
    aliases = [Alias("Al", "Alan"), Alias("Al", "Alice", "g"), Alias("Mike", "Alan")]
    aliases += [Alias("Boss", "Alan", "another game"), Alias("Red", "Cy")]
    assert anonymised("Alan|Alice|Mike", "Al Mike Boss Red", aliases) == "<1> <2> Boss Red"


@pytest.mark.parametrize(
    ("roster", "speakers", "expected"),
    [
        ("Ann|Zoë", ["ann", " ANN ", "Zoe", "Ann (she/her)", "Timer"], [0, 0, 1, 0, None]),
        ("Ann Lee|Bob", ["Ann", "Ann  Lee", "Lee, Ann", "Ann Wu"], [0, 0, 0, None]),
        ("Ann|Bob", ["Ann Lee", "Bob", "Bob Wu"], [0, 1, None]),
        ("Ann|Bob", ["Ann Lee", "Ann Wu"], [None, None]),
        ("Chris Lee|Chris Wu", ["Chris", "chris wu"], [None, 1]),
    ],
)
def test_speakers_are_matched_where_there_is_no_doubt(roster, speakers, expected):
    assert [each.speaker for each in utterances(roster, ["Hi"], speakers)] == expected


def test_an_outsider_is_never_shown_as_a_player():
    found = utterances("Ann|Bob", ["Hi"], ["Timer", "ann's mum", "[Player1]", "", "bob"])
    names = ["Timer", "[Someone]", "(Player1)", "[Someone]", "[Player1]"]
    assert [each.speaker_name for each in found] == names


def test_a_shared_first_name_gets_a_warning(capsys):
    utterances("Chris Lee|Chris Wu", ["Ask Chris."])
    assert "g.txt:7: 1 mention(s), such as 'Chris', fit more than one" in capsys.readouterr().err


def test_pronouns_keep_their_places_among_names():
    (utterance,) = utterances("Al|He Wei|李明", ["Al: he[Unknown] is He Wei, her[Al] he李明"])
    assert utterance.text == "[Player0]: he is He [Player1], her he[Player2]"
    assert utterance.pronouns == (
        Pronoun(11, 13, UNKNOWN),
        Pronoun(17, 19, None),
        Pronoun(31, 34, 0),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hi [To Cy]", "g.txt:7: the label 'Cy' names nobody on the roster"),
        ("Hi [To Bob, Chris Wu]", "names nobody on the roster"),
        ("Hi [To Chris]", "could be Chris Lee or Chris Wu"),
        ("he[Everyone] did", "a pronoun is labelled Everyone"),
        ("they[Bob] did", "in brackets like a label"),
        ("Did you [Bob] take it? [To Bob]", "in brackets like a label"),
        ("they [Bob] did", "in brackets like a label"),
        ("you (bob) did", "in brackets like a label"),
        ("he 【Bob】 did", "in brackets like a label"),
        ("he[Bob did", "looks like a label"),
        ("he *Bob* did", "looks like a label"),
        ("Hi [To Bob", "in brackets like a label"),
        ("Hi (To Bob) and ho", "in the middle of an utterance"),
    ],
)
def test_a_label_that_cannot_be_used_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        utterances("Bob|Chris Lee|Chris Wu", [text])


@pytest.mark.parametrize("text", ["I told [Bob] so", "Did you [Bobb] take it?"])
def test_a_bracket_that_may_be_a_label_gets_a_warning(capsys, text):
    utterances("Ann|Bob", [text])
    assert "g.txt:7: 1 line(s) have a name in square brackets" in capsys.readouterr().err


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_talk_in_one_case_has_its_names_found(case):
    texts = ["so Bob what do you think", "ask Zoe", "will you go", "I trust Will", "Bobby left"]
    found = utterances("Bob|Zoë|Will", list(map(case, texts)))
    assert [PLAYER_TAG.findall(each.text) for each in found] == [["0"], ["1"], [], ["2"], []]


@pytest.mark.parametrize(
    ("text", "is_name"),
    [
        ("bob what do you think", True),
        ("so I think bob is right", True),
        ("THANKS BOB", True),
        ("the bob is too short", False),
        ("watch them bob about", False),
        ("Watch it bob about.", False),
    ],
)
def test_a_line_in_one_case_among_others_has_the_names_that_its_words_show(text, is_name):
    found = utterances("Bob", ["We are over budget.", text])
    assert bool(PLAYER_TAG.search(found[1].text)) == is_name


def test_the_default_roster_is_the_speakers_once_each():
    lines = [make_line(1, 0, None, name, "Hi") for name in ("Bob", "", "Ann", "BOB", "Unknown")]
    assert roster_of(lines) == ("Bob", "Ann")


@pytest.mark.parametrize(
    ("player", "expected"),
    [
        ("Wanda's iPhone", "[Player1]"),
        ("Wanda’s MacBook Pro (2)", "[Player1]"),
        ("iPad de Wanda", "[Player1]"),
        ("Wanda's mum", "Wanda"),
    ],
)
def test_a_player_who_is_named_after_their_device_is_called_by_their_own_name(player, expected):
    lines = [Line(1, 1.0, None, "Runa", "Wanda, is it locked?")]
    (utterance,) = anonymise(lines, Game("g", ("Runa", player)), (), Path("a"))
    assert utterance.text == f"{expected}, is it locked?"


@pytest.mark.parametrize(
    "player",
    [
        *("Wanda’s work laptop", "Wanda's Zoom Room", "Wanda's Personal Meeting Room"),
        *("iPhone Wanda", "iPhone (Wanda)", "Conference Room 2 (Wanda Holt)", "Room 4 - Wanda"),
        *("Wanda Holt | Acme", "wanda.holt@acme.example", "wanda_holt", "Wanda的iPhone"),
        "Tibor & Wanda",
    ],
)
def test_a_person_is_found_in_the_label_of_a_device_a_room_or_an_account(player):
    lines = [Line(1, 1.0, None, player, "Hi."), Line(2, 2.0, None, "Runa", "Ask Wanda.")]
    found = anonymise(lines, Game("g", ("Runa", player)), (), Path("a"))
    assert [(each.speaker, each.text) for each in found] == [(1, "Hi."), (0, "Ask [Player1].")]


@pytest.mark.parametrize("player", ["Room 4 (Guest)", "Zoom user", "iPad Pro", "Wanda's mum"])
def test_a_label_with_no_owner_gives_no_name(player):
    text = "Guest, Zoom, Pro, Wanda"
    assert anonymised(f"Runa|{player}", text) == text


@pytest.mark.parametrize(
    ("text", "is_name"),
    [
        ("Is it you, bob?", True),
        ("bob what do you think? I like it.", True),
        ("Thanks bob. That helps.", True),
        ("She had it cut short, bob and all.", False),
        ("The boats dip, bob, and sway.", False),
    ],
)
def test_a_name_in_small_letters_counts_among_capitals_where_it_calls(text, is_name):
    found = utterances("Bob", ["We are over budget.", text])
    assert bool(PLAYER_TAG.search(found[1].text)) == is_name


@pytest.mark.parametrize(
    ("speakers", "left_out"),
    [
        ("Ann|Bob", "SS|All|Ann & Bob|Bob and Ann|Ann/Bob|Ann, Bob|Ann + Cy|All together"),
        ("Ann Lee|Bob Wu", "Ann & Bob|Ann Lee and Bob Wu|Ss"),
        ("S1|S2", "SS|S1+S2"),
        ("AB|SS", "AB & SS"),
        ("Ann|Cy & Dee|Lee, Ann|Bob (he/him)|Andy", "All"),
    ],
)
def test_several_who_speak_at_once_are_no_new_person(speakers, left_out):
    lines = [make_line(1, 0, None, name, "Hi") for name in f"{left_out}|{speakers}".split("|")]
    assert roster_of(lines) == tuple(speakers.split("|"))


def test_a_line_by_two_is_not_given_to_the_first():
    assert [each.speaker for each in utterances("Ann|Bob", ["Hi"], ["Ann & Bob"])] == [None]
