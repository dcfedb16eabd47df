from dataclasses import replace

import numpy as np
import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.types import Game
from pipeline.inputs.windows.cut import cut_window, cut_windows
from pipeline.inputs.windows.settings import WindowSettings
from pipeline.inputs.windows.table import lines_outside_video, read_windows, write_windows
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.talk.samples.types import Question

DEFAULT = WindowSettings()


def clock(fps, seconds=20):
    """Poses in which x is the time, and y the player."""
    keypoints = np.ones((round(fps * seconds), 2, 17, 3), np.float32)
    keypoints[..., 0] = (np.arange(len(keypoints)) / fps)[:, None, None]
    keypoints[..., 1] = np.arange(2)[:, None]
    return PlayerPoses(fps, keypoints, np.full(keypoints.shape[:2], State.SEEN, np.int8))


def times(window):
    return window.keypoints[0, :, 0, 0]


def sample(game, line, start):
    return Question(game, "pcr", line, 0, 2, 0, start, None, "[MASK]", 1)


@pytest.mark.parametrize("fps", [2.5, 5, 29.97])
def test_a_window_is_found_by_time_at_any_rate(fps):
    window = cut_window(clock(fps), 7.1, DEFAULT)
    np.testing.assert_allclose(times(window), 6.1 + 0.4 * np.arange(8), atol=0.501 / fps)
    np.testing.assert_allclose(window.positions, [[7.1, 0], [7.1, 1]], atol=0.501 / fps)


def test_times_halfway_between_steps_never_skip_or_repeat_one():
    for start in range(2, 17):
        steps = np.diff(times(cut_window(clock(2.5), start, DEFAULT)))
        np.testing.assert_allclose(steps, 0.4, atol=1e-5)


def test_steps_before_the_video_are_missing_unless_clamped():
    window = cut_window(clock(5), 0.2, DEFAULT)
    assert np.isnan(times(window)).tolist() == [True] * 2 + [False] * 6
    assert (window.state[:, :2] == State.ABSENT).all()
    np.testing.assert_allclose(times(cut_window(clock(5), 99, DEFAULT, clamp=True)), 19.8)


def test_online_never_rounds_up_to_a_later_pose():
    window = cut_window(clock(2.5), 7.1, DEFAULT, until=7.1)
    assert np.nanmax(times(window)) == window.positions[0, 0] == np.float32(6.8)


def test_lines_outside_the_video_are_counted_and_get_no_pose(tmp_path, capsys):
    games = [Game("filmed", ("Ann", "Bob"), offset=-100), Game("text", ("Ann", "Bob"))]
    samples = [sample("filmed", *line) for line in enumerate([90, 105, 121])] + [
        sample("text", 0, 5)
    ]
    poses = {"filmed": clock(5)}
    windows, outside = cut_windows(samples, games, [], lambda game: poses.get(game.name), DEFAULT)
    assert "filmed: 2 line(s) lie outside" in capsys.readouterr().err

    path = tmp_path / "windows.parquet"
    write_windows(path, samples, windows, outside)
    stored = read_windows(path, samples)
    assert [window is not None for window in stored] == [False, True, False, False]
    np.testing.assert_array_equal(stored[1].keypoints, windows[1].keypoints)
    np.testing.assert_array_equal(stored[1].positions, [[5, 0], [5, 1]])
    assert lines_outside_video(path) == {"filmed": 2}
    with pytest.raises(InputError, match="other samples"):
        read_windows(path, samples[::-1])


def test_shuffled_windows_stay_with_their_game_and_speaker_but_leave_their_line():
    games = [Game(name, ("Ann", "Bob")) for name in "ab"]
    starts = [("a", 0, 2), ("a", 1, 4), ("a", 0, 6), ("a", 0, 99), ("b", 0, 8), ("b", 0, 10)]
    samples = [
        replace(sample(game, line, start), speaker=speaker)
        for line, (game, speaker, start) in enumerate(starts)
    ]
    windows, _ = cut_windows(samples, games, [], lambda _: clock(5), WindowSettings(shuffled=True))
    assert [window and window.positions[0, 0] for window in windows] == [6, 4, 2, None, 10, 8]
