import re
import stat

import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.types import Alias, Game
from pipeline.results.hidden_names import NAME_MODEL
from pipeline.results.pseudonyms import Pseudonyms
from pipeline.talk.transcripts.types import Referent
from tests.helpers import lacking, run
from tests.pipeline.results.answered import guess, said

PLAYERS = ("Annabelle", "Bo")
GAME = Game("the Smiths", PLAYERS)


@pytest.fixture(scope="module")
def name_model():
    try:
        NAME_MODEL.folder()
    except InputError:
        lacking("the model of names, from the Hugging Face Hub")


@pytest.fixture
def no_other_names(monkeypatch):
    monkeypatch.setattr(
        "pipeline.results.hidden_names.tagged_names", lambda texts: [[] for _ in texts]
    )


def hidden(key, players, *texts):
    lines = said(*((players[0], text) for text in texts))
    return [line.text for line in Pseudonyms(key).of_answers(Game("g", players), [], lines, [])[1]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lee, ask Mister Stone.", "P01, ask Mister P02."),
        ("BOB! ann lee's here.", "P02! P01's here."),
        ("Two Bobs, and the Stones.", "Two P02s, and the P02s."),
        ("ann.lee@uni.edu or @AnnLee or @alee99.", "P01 or P01 or Someone."),
        ("See x.org/annlee, #TeamBob, bob_stone2", "See x.org/P01, #TeamP02, P02_P022"),
        ("Ann Bob", "P01 P02"),
        ("zoe and Zoë van Dam's van", "P03 and P03's van"),
        ("He said that Wei saw him.", "He said that P04 saw him."),
        (
            "Don, don't. The annual fleet has a stonemason.",
            "P05, don't. The annual fleet has a stonemason.",
        ),
        ("请问王老师", "请问P06老师"),
    ],
)
def test_a_players_name_goes_however_it_is_written(tmp_path, no_other_names, text, expected):
    players = ("Ann Lee", "Bob Stone", "Zoë van Dam", "He Wei", "Don Ha", "王 伟")
    assert hidden(tmp_path / "key.csv", players, text) == [expected]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_other_peoples_names_go_too_in_any_letter_case(tmp_path, name_model, case):
    filler = ["We can look at the budget again next week."] * 30  # several windows
    texts = ["Ann, did you call Priya Raman?", *filler, "No, but Bobby and Mrs Okafor did."]
    first, *between, last = hidden(tmp_path / "key.csv", ("Ann", "Bob"), *map(case, texts))
    assert first.lower() == "p01, did you call someone?" and between == [*map(case, filler)]
    assert not re.search("bob|okafor", last.lower())


def test_the_key_is_private_and_git_does_not_take_it(tmp_path):
    run("git", "init", "--quiet", cwd=tmp_path)
    (tmp_path / "notes.txt").touch()
    pseudonyms = Pseudonyms(key := tmp_path / "our keys" / "key [1].csv")
    pseudonyms.of_game(GAME)
    pseudonyms.save()
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    assert run("git", "status", "--short", cwd=tmp_path).stdout == "?? notes.txt\n"


@pytest.mark.parametrize("key", ["results/keys/key.csv", "nets/key.csv", "x/../out/key.csv"])
def test_the_key_is_never_put_among_results(tmp_path, key):
    (tmp_path / "nets").mkdir()
    for mark in ("dvc.yaml", "nets/whom-networks.json"):
        (tmp_path / mark).touch()
    with pytest.raises(InputError, match="would be shared"):
        Pseudonyms(tmp_path / key, tmp_path / "out")


def test_names_go_from_speakers_text_labels_and_answers(tmp_path, no_other_names):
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
    again = Pseudonyms(tmp_path / "nowhere" / ".." / key.name)
    assert again.of_game(Game("other", ("Bo", "Cy"))) == Game("G02", ("P02", "P03"))
    assert again.of_game(Game(GAME.name, PLAYERS[::-1])) == Game("G01", ("Chair", "P01"))
    again.save()
    assert key.read_text() == f"{edited}other,Bo,G02,P02,1\nother,Cy,G02,P03,1\n"


def test_two_people_of_one_game_cannot_share_a_pseudonym(tmp_path):
    (key := tmp_path / "key.csv").write_text("game,name,game_pseudonym,pseudonym\na,A,G,P\na,B,G,P")
    with pytest.raises(InputError, match=r"key\.csv:3: 'P' already stands for 'A'"):
        Pseudonyms(key)
