import pytest

from pipeline.inputs.recording import Details, read_recording

TALK = "Ann: We are over budget.\nWill: I will look.\nBob: By much?\nAnn: {}\nBob: Cut the trip.\n"


def read(folder, text, **details):
    (path := folder / "talk.txt").write_text(text)
    return read_recording(path, Details(**details)).utterances[3].text


def test_a_name_in_small_letters_gets_a_warning_that_an_alias_answers(tmp_path, capsys):
    assert read(tmp_path, TALK.format("We owe bob a lot.")) == "We owe bob a lot."
    warning = capsys.readouterr().err
    assert "talk.txt:4" in warning and "bob" in warning and "--aliases" in warning
    (aliases := tmp_path / "aliases.csv").write_text("alias,player\nbob,Bob\n")
    assert (
        read(tmp_path, TALK.format("We owe bob a lot."), aliases=aliases)
        == "We owe [Player2] a lot."
    )
    assert not capsys.readouterr().err


@pytest.mark.parametrize("case", [str, str.lower])
def test_names_that_are_found_get_no_warning(case, tmp_path, capsys):
    assert read(tmp_path, case(TALK.format("Bob, is it?"))) == "[Player2], is it?"
    assert not capsys.readouterr().err


@pytest.mark.parametrize("case", [str, str.lower])
def test_words_that_a_capital_would_not_make_names_get_no_warning(case, tmp_path, capsys):
    talk = TALK.replace("Bob", "Bob Brown").format("Is it the brown one?")
    read(tmp_path, case(talk) + ("max: spend the max of it\n" if case is str.lower else ""))
    assert not capsys.readouterr().err
