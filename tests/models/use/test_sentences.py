import pytest

from models.core.kinds import KINDS
from tests.models.use.recordings import PLAYERS, meeting, untrained
from tests.models.use.rules import FIRST_NAMED
from whom import predict

EVERY_LINE = {"samples": {"sti_lines": "all", "nobody": True}}
TWO = "Bob, what do you think? Okay. Dee, get the tape."


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "turns", FIRST_NAMED)
    model = untrained(tmp_path / "model", ["sti"], data=EVERY_LINE)

    def ask(text, players=PLAYERS, **options):
        path = meeting(tmp_path / "a.txt", [(players[0], text)])
        return predict(path, model=model, players=players, **options)

    return ask


def test_a_line_with_two_addressees_gets_an_answer_for_each_sentence(ask, tmp_path):
    table = ask(TWO, output=tmp_path / "out.csv")
    assert table[["sentence", "predicted"]].values.tolist() == [
        ["Bob, what do you think?", "Bob"],
        ["Okay.", "Nobody"],
        ["Dee, get the tape.", "Dee"],
    ]
    assert set(table.text) == {TWO} and set(table.line) == {1}
    assert (tmp_path / "out.csv").read_text().count(TWO) == 3


@pytest.mark.parametrize(
    "text", ["Bob, hello. Sit down, Bob.", "Okay. Bob, sit down.", f"{TWO} [To Cy]", "Bob and Dee"]
)
def test_one_addressee_or_a_label_keeps_a_line_whole(ask, text):
    table = ask(text)
    assert table.predicted.tolist() == ["Bob"] and table.sentence.isna().all()


def test_sentences_are_found_in_the_real_text_whatever_the_names_length(ask):
    table = ask("Bartholomew Jones, go. Jo, stay.", ["Ann", "Bartholomew Jones", "Jo"])
    assert table.sentence.tolist() == ["Bartholomew Jones, go.", "Jo, stay."]


def test_a_player_called_nobody_stays_a_player(ask):
    (chances,) = ask("Mm.", ["Ann", "Nobody"]).probabilities
    assert list(chances) == ["Ann", "Nobody", "Nobody (no player)"]


def test_kinds_that_read_whole_lines_never_split(tmp_path):
    model = untrained(tmp_path / "model", ["sti"], data=EVERY_LINE)
    table = predict(meeting(tmp_path / "a.txt", [("Ann", TWO)]), model=model, players=PLAYERS)
    assert len(table) == 1 and table.sentence.isna().all()
