"""`whom convert` gives each game of a table its own file."""

import pytest

from pipeline.base.errors import InputError
from pipeline.results.conversion import convert_games
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import Answer, Line
from pipeline.talk.transcripts.write import render_games, write_transcript
from tests.helpers import whom

LINE = Line(1, 1.0, None, "Ann", "Did you see?")


def answers(folder, *games):
    """The model said Bob in each game, and a person has accepted that in the first."""
    path = folder / "answers.csv"
    guesses = [Answer(0, "sti", None, "Bob", 0.5, {})]
    text = render_games(path, {game: ([LINE], guesses) for game in games})
    path.write_text(text.replace("Bob,0.5,,", "Bob,0.5,ok,", 1))
    return path


def test_each_game_gets_a_transcript_with_only_what_a_person_decided(tmp_path):
    source = answers(tmp_path, "007", "week 2.1")
    with pytest.raises(InputError, match=r"names several games.*-o FOLDER/"):
        read_transcript(source)
    whom("convert", source, "-o", f"{tmp_path / 'new'}/")
    found = {path.name: read_transcript(path)[0].addressee for path in (tmp_path / "new").iterdir()}
    assert found == {"007.csv": "Bob", "week 2.1.csv": None}


@pytest.mark.parametrize(
    ("game", "present", "cause"),
    [
        ("../two", "other.txt", "cannot be the name of a file"),
        ("two", "two.txt", "a second transcript of this game"),
        ("two", "two.csv", "no record of writing it"),
    ],
)
def test_no_game_is_written_unless_all_can_be(tmp_path, game, present, cause):
    (folder := tmp_path / "new").mkdir()
    write_transcript(folder / present, [Line(1, 1.0, None, "Ann", "Hi", "Cy")])
    with pytest.raises(InputError, match=cause):
        convert_games(answers(tmp_path, "one", game), folder)
    assert [path.name for path in folder.iterdir()] == [present]
