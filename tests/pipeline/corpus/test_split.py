from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.split.assign import assign_splits, split_warnings
from pipeline.corpus.split.settings import SplitSettings
from pipeline.corpus.types import SPLITS, Game

PLAYERS = ("Ann", "Bob")
GAMES = st.lists(
    st.builds(
        Game,
        name=st.text(min_size=1, max_size=6),
        players=st.just(PLAYERS),
        recording=st.none() | st.sampled_from("abcd"),
    ),
    min_size=1,
    max_size=30,
    unique_by=lambda game: game.name,
)


@given(games=GAMES, seed=st.integers())
def test_no_game_or_recording_is_in_two_splits(games, seed):
    splits = assign_splits(games, SplitSettings(seed=seed))
    assert list(splits) == [game.name for game in games]
    assert set(splits.values()) <= set(SPLITS)
    for recording in "abcd":
        assert len({splits[game.name] for game in games if game.recording == recording}) <= 1


@given(games=GAMES)
def test_adding_a_game_moves_no_other(games):
    fewer = assign_splits(games[1:], SplitSettings())
    assert fewer.items() <= assign_splits(games, SplitSettings()).items()


def test_the_shares_follow_the_settings_and_the_draw_follows_the_seed():
    games = [Game(f"game {number}", PLAYERS) for number in range(3000)]
    splits = assign_splits(games, SplitSettings())
    counts = Counter(splits.values())
    assert 540 < counts["test"] < 660
    assert 250 < counts["val"] < 350
    assert splits != assign_splits(games, SplitSettings(seed=1))


def test_a_given_split_is_kept_and_one_that_parts_a_recording_is_warned_of():
    games = [
        Game("a", PLAYERS, "evening", "train"),
        Game("b", PLAYERS, "evening", "test"),
        Game("c", PLAYERS, "morning", "val"),
        Game("d", PLAYERS, "morning"),
    ]
    splits = assign_splits(games, SplitSettings())
    assert splits == {"a": "train", "b": "test", "c": "val", "d": "val"}
    (warning,) = split_warnings(games, splits)
    assert "'evening'" in warning


def test_recordings_of_one_name_in_two_corpora_are_two_recordings():
    given = Game("a/1", ("Ann", "Bob"), recording="day1", split="test", corpus="a")
    other = Game("b/1", ("Ann", "Bob"), recording="day1", corpus="b")
    assert assign_splits([given, other], SplitSettings(test=0.0, val=0.0))["b/1"] == "train"
