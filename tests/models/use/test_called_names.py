"""Answers about lines that call someone by a name that the roster lacks."""

import pytest

import whom
from tests.models.use.recordings import meeting

pytestmark = pytest.mark.usefixtures("ready_model")

OPENING = [
    ("Ann Lee", "Right, so we need to decide about the budget today."),
    ("Robert Stone", "Either way we have to tell them by Friday."),
    ("Wanda's iPhone", "It is, but the second one takes a year longer."),
    ("Cy Wu", "That does not leave much time."),
]


def answers(tmp_path, text, **options):
    """Ann says `text`, and it is Cy who speaks before and after."""
    talk = [*OPENING, ("Ann Lee", text), ("Cy Wu", "Can I say one more thing first?")]
    table = whom.predict(meeting(tmp_path / "talk.vtt", talk), **options)
    return table[(table.line == len(OPENING) + 1) & (table.task == "sti")]


@pytest.mark.parametrize(
    ("text", "addressee"),
    [
        ("Bob, what do you think?", "Robert Stone"),
        ("What do you think, wanda?", "Wanda's iPhone"),
    ],
)
def test_someone_who_is_called_is_the_addressee_though_another_answers(tmp_path, text, addressee):
    (answer,) = answers(tmp_path, text).itertuples()
    assert answer.predicted == addressee and answer.confidence > 0.5


def test_an_unknown_name_gets_no_confident_answer_until_it_has_its_alias(tmp_path, capsys):
    (answer,) = answers(tmp_path, "Sparky, what do you think?").itertuples()
    assert answer.confidence == answer.probabilities[answer.predicted] < 0.5
    assert answer.confidence == max(answer.probabilities.values())
    assert sum(answer.probabilities.values()) == pytest.approx(1, abs=1e-3)
    assert "`Sparky,Cy Wu`" in capsys.readouterr().err

    (aliases := tmp_path / "aliases.csv").write_text("alias,player\nSparky,Robert Stone\n")
    (answer,) = answers(tmp_path, "Sparky, what do you think?", aliases=aliases).itertuples()
    assert answer.predicted == "Robert Stone" and answer.confidence > 0.5
    assert "Sparky" not in capsys.readouterr().err


def test_only_the_sentence_with_the_unknown_name_is_in_doubt(tmp_path):
    table = answers(tmp_path, "Bob, get the tape. Helen, what do you think?")
    assert table.predicted.tolist() == ["Robert Stone", "Helen"]
    assert (table.confidence > 0.5).tolist() == [True, False]


def test_someone_who_never_speaks_is_the_addressee_and_surely_so_once_listed(tmp_path):
    text, speakers = "Helen, what do you think?", [speaker for speaker, _ in OPENING]
    (guessed,) = answers(tmp_path, text).itertuples()
    (listed,) = answers(tmp_path, text, players=[*speakers, "Helen"]).itertuples()
    (left_off,) = answers(tmp_path, text, players=speakers).itertuples()
    assert guessed.predicted == listed.predicted == "Helen"
    assert guessed.confidence < 0.5 < listed.confidence
    assert "Helen" not in left_off.probabilities and left_off.confidence < 0.5


def test_a_network_reads_a_nickname_as_the_answers_did(tmp_path):
    answers(tmp_path, "Bob, what do you think? [To Bob]", output=tmp_path / "answers.csv")
    edges = whom.network(tmp_path / "answers.csv").edges.set_index(["speaker", "addressee"])
    assert edges.lines["Ann Lee", "Robert Stone"] >= 1
