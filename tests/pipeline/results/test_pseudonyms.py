import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.types import Alias, Game
from pipeline.results.pseudonyms import Pseudonyms
from pipeline.talk.transcripts.types import Referent
from tests.pipeline.results.answered import guess, said

PLAYERS = ("Annabelle", "Bo")
GAME = Game("the Smiths", PLAYERS)


def test_names_go_from_speakers_text_labels_and_answers(tmp_path):
    lines = said(
        ("bo", "Annabelle, go. Belle's dog saw him and Gran.", "Belle", (Referent(31, 34, "Bo"),)),
        ("Gran", "Hello.", "Everyone"),
    )
    guesses = [
        guess(0, sentence=(15, 44), players=PLAYERS, Annabelle=0.9, Nobody=0.1),
        guess(0, (31, 34), players=PLAYERS, Bo=1.0),
    ]
    name, (first, second), (to, about) = Pseudonyms(tmp_path / "key.csv").of_answers(
        GAME, [Alias("Belle", "Annabelle")], lines, guesses
    )
    assert (name, first.speaker, first.addressee) == ("G01", "P02", "P01")
    assert first.text == "P01, go. P01's dog saw him and P03."
    assert (second.speaker, second.addressee) == ("P03", "Everyone")
    assert first.referents == (Referent(23, 26, "P02"),) and about.pronoun == (23, 26)
    assert first.text[slice(*to.sentence)] == "P01's dog saw him and P03."
    assert to.predicted == "P01"
    assert to.probabilities == {"P01": 0.9, "P02": 0, "Everyone": 0, "Nobody": 0.1}


def test_the_key_keeps_its_pseudonyms_and_notes(tmp_path):
    first = Pseudonyms(key := tmp_path / "key.csv")
    first.of_game(GAME)
    first.save()
    edited = key.read_text().replace("version", "version,note").replace("P02,1", "Chair,1,late")
    key.write_text(edited)
    again = Pseudonyms(key)
    assert again.of_game(Game("other", ("Bo", "Cy"))) == Game("G02", ("P02", "P03"))
    assert again.of_game(Game(GAME.name, PLAYERS[::-1])) == Game("G01", ("Chair", "P01"))
    again.save()
    assert key.read_text() == f"{edited}other,Bo,G02,P02,1\nother,Cy,G02,P03,1\n"


def test_two_people_of_one_game_cannot_share_a_pseudonym(tmp_path):
    (key := tmp_path / "key.csv").write_text("game,name,game_pseudonym,pseudonym\na,A,G,P\na,B,G,P")
    with pytest.raises(InputError, match=r"key\.csv:3: 'P' already stands for 'A'"):
        Pseudonyms(key)
