"""Names that call someone and are not on the roster."""

from pathlib import Path

import pytest

from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts import calls
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.answer_rows import with_aliases
from pipeline.talk.transcripts.calls import silent_people, unsettled_calls, with_nicknames
from pipeline.talk.transcripts.labels import make_line


def talk(others, *texts, speaker="Runa Falk"):
    """Runa says `texts`, and Tibor answers."""
    said = [*((speaker, text) for text in texts), ("Tibor Greer", "Let me see.")]
    lines = [make_line(number, number, None, *each) for number, each in enumerate(said, 1)]
    return lines, Game("g", ("Runa Falk", "Tibor Greer", *others.split("|")))


@pytest.mark.parametrize(
    ("player", "text", "name"),
    [
        ("Robert Stone", "Bob, what do you think?", "Bob"),
        ("Robert Stone", "bob what do you think", "Bob"),
        ("Robert Stone", "That is all. Thanks, Bob.", "Bob"),
        ("Robert Stone", "Stone, get the tape.", "Stone"),
        ("Elizabeth's iPad", "Can you hear us, Liz?", "Liz"),
        ("Dr. James Wu", "So, Jim, where were we?", "Jim"),
        ("Rajesh Rao", "Raj, are you there?", "Raj"),
        ("Mike", "Michael, go on.", "Michael"),
    ],
)
def test_a_nickname_that_calls_one_player_is_theirs(player, text, name):
    lines, game = talk(player, text)
    assert with_nicknames(lines, game, ()) == [Alias(name, player, "g")]
    assert "[Player2]" in anonymise(lines, game, (), Path("a"))[0].text
    assert not unsettled_calls(lines, game, ())


def test_a_nickname_then_counts_throughout_the_talk_and_is_told_of(capsys):
    lines, game = talk("Robert Stone", "Ask Bob.", "Bob, is it? [To Bob]")
    first, second, _ = anonymise(lines, game, (), Path("a"))
    assert (first.text, second.addressee) == ("Ask [Player2].", 2)
    assert "read Bob as Robert Stone" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("others", "text", "name"),
    [
        ("Alan|Alice", "Al, what do you think?", "Al"),
        ("Chris Lee|Chris Wu", "What do you think, Chris?", "Chris"),
        ("Robert Stone", "Bill, what do you think?", "Bill"),
        ("Ann", "Nancy, are you there?", "Nancy"),
        ("Dana", "Dan, are you there?", "Dan"),
        ("Ann", "Priya, what do you think?", "Priya"),
    ],
)
def test_a_name_in_doubt_is_given_to_nobody(others, text, name):
    lines, game = talk(others, text)
    assert not with_nicknames(lines, game, ())
    assert [call.name for call in unsettled_calls(lines, game, ())] == [name]


def test_a_nickname_that_looks_unlike_the_name_needs_the_player_to_answer():
    lines, game = talk("Margaret", "Peggy, what do you think?")
    assert not with_nicknames(lines, game, ())
    lines[1] = make_line(2, 2, None, "Margaret", "Fine.")
    assert with_nicknames(lines, game, ()) == [Alias("Peggy", "Margaret", "g")]


def test_nobody_calls_themselves_and_a_speaker_keeps_their_name():
    lines, game = talk("Robert Stone", "Bob, are you there?", speaker="Robert Stone")
    assert not with_nicknames(lines, game, ())
    lines, game = talk("Robert Stone", "Bob, are you there?")
    assert not with_nicknames([*lines, make_line(3, 3, None, "Bob Wu", "Yes.")], game, ())


@pytest.mark.parametrize(
    "text",
    [
        *("Did you ask Bob?", "Bob has the slides.", "Bob, our lawyer, said no."),
        *('I said "Bob, what do you think?"', "Bob, Alice and Tom left.", "Bob, and then Tom."),
        *("Actually, what do you think?", "Okay, can you start?", "Honestly, do you care?"),
        *("Do you use Python, Ruby?", "We flew to Austin, Texas.", "Will you go?"),
    ],
)
def test_what_calls_nobody_is_left_alone(text):
    lines, game = talk("Robert Stone", text)
    assert not with_nicknames(lines, game, ()) and not unsettled_calls(lines, game, ())


@pytest.mark.parametrize(
    ("others", "text", "silent"),
    [
        ("Ann", "Helen, what do you think?", ["Helen"]),
        ("Ann", "Thank you, Helen.", []),
        ("Speaker 3", "Helen, what do you think?", []),
        ("iPhone", "Helen, what do you think?", []),
        ("Helan", "Helen, what do you think?", []),
        ("Alan|Alice", "Al, what do you think?", []),
    ],
)
def test_someone_who_is_asked_and_can_be_no_speaker_is_there(others, text, silent):
    assert silent_people(*talk(others, text), ()) == silent


def test_one_talk_is_scanned_for_calls_once():
    lines, game = talk("Robert Stone", "Bob, what do you think?")
    calls._scan.cache_clear()
    assert not silent_people(lines, game, ()) and not unsettled_calls(lines, game, [])
    anonymise(lines, game, (), Path("a"))
    assert with_aliases(lines, game, ())[0].aliases == (("Bob", "Robert Stone"),)
    assert calls._scan.cache_info().misses == 1
