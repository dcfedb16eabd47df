from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.types import Game
from pipeline.people.players.poses import State
from pipeline.people.players.run import fill_players_folder, find_players
from pipeline.people.players.settings import PlayerSettings
from pipeline.people.players.table import read_player_poses, read_summaries
from tests.pipeline.people.players.scenes import SEATS, Scene, game_of, write_pose_folder

ABSENT, BUFFERED, SEEN = State


@pytest.fixture
def tracks():
    """Ten steps. Ann is always there; Bob arrives at step 3 and is away for steps 6 and 7."""
    scene = Scene(seconds=10, fps=1).seat(0).seat(1, start=3, end=6)
    return scene.add(1, 20, SEATS[1], start=8).build()[0]


def bob_at(tracks, step):
    (pose,) = tracks.keypoints[(tracks.step == step) & (tracks.track != 10)]
    return pose


def players(tracks, buffer, **game):
    return find_players(tracks, game_of(2, **game), (), PlayerSettings(buffer=buffer)).poses


def test_last_seen_uses_only_the_past(tracks):
    poses = players(tracks, "last_seen")
    assert poses.state[:, 1].tolist() == [ABSENT] * 3 + [SEEN] * 3 + [BUFFERED] * 2 + [SEEN] * 2
    assert np.isnan(poses.keypoints[:3, 1]).all()
    np.testing.assert_array_equal(poses.keypoints[5:8, 1], [bob_at(tracks, 5)] * 3)
    np.testing.assert_array_equal(poses.keypoints[8, 1], bob_at(tracks, 8))


def test_without_a_buffer_the_unseen_are_absent(tracks):
    poses = players(tracks, "off")
    assert np.flatnonzero(poses.state[:, 1] == ABSENT).tolist() == [0, 1, 2, 6, 7]
    assert np.isnan(poses.keypoints[poses.state == ABSENT]).all()


def test_the_reference_frame_stands_in_before_and_after(tracks):
    poses = players(tracks, "reference", reference_time=4.0)
    assert np.flatnonzero(poses.state[:, 1] == BUFFERED).tolist() == [0, 1, 2, 6, 7]
    np.testing.assert_array_equal(poses.keypoints[[0, 2, 7], 1], [bob_at(tracks, 4)] * 3)


def test_a_player_missing_from_the_reference_frame_is_absent(tracks):
    assert BUFFERED not in players(tracks, "reference", reference_time=1.0).state


def test_the_default_reference_frame_is_the_clearest_with_everyone(tracks):
    tracks.keypoints[tracks.step == 8, :, 2] = 0.95
    tracks.keypoints[tracks.step == 0, :, 2] = 3
    np.testing.assert_array_equal(players(tracks, "reference").keypoints[0, 1], bob_at(tracks, 8))


def test_a_reference_time_past_the_end_is_refused(tracks):
    with pytest.raises(InputError, match="reference_time of game is 50 s"):
        players(tracks, "reference", reference_time=50.0)


def test_ids_that_are_players_are_kept_as_they_are():
    scene = Scene(seconds=4, fps=1).add(1, 1, 200).add(0, 0, (900, 100)).add(2, 2, 500)
    tracks, _ = scene.build()
    tracks.keypoints[:, 3] = 0
    poses = players(tracks, "off", pose_ids_are_players=True)
    assert poses.keypoints.shape == (4, 2, 17, 3)
    for player in (0, 1):
        np.testing.assert_array_equal(
            poses.keypoints[:, player], tracks.keypoints[tracks.track == player]
        )


@pytest.mark.parametrize("buffer", ["last_seen", "reference", "off"])
def test_a_recording_of_nobody(tracks, buffer, capsys):
    empty = {name: getattr(tracks, name)[:0] for name in ("step", "track", "box", "keypoints")}
    poses = players(replace(tracks, **empty), buffer)
    assert poses.state.tolist() == [[ABSENT, ABSENT]] * 10
    assert "No one was found" in capsys.readouterr().err


def test_joints_that_are_missing_do_not_matter():
    tracks, truth = Scene().seat(0, 1).build()
    tracks.keypoints[np.random.default_rng(0).random(tracks.keypoints.shape[:2]) < 0.3] = np.nan
    poses = players(tracks, "off")
    assert (poses.state == SEEN).mean() > 0.99
    seen = poses.state[:, 1] == SEEN
    np.testing.assert_array_equal(poses.keypoints[seen, 1], tracks.keypoints[truth == 1][seen])


def files_of(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*.*")
        if path.is_file()
    }


def test_the_stage(tracks, tmp_path):
    games = [
        Game("007 a#1.b", ("Ann", "Bob")),
        Game("spare", ("A", "B", "C")),
        Game("talk", ("A", "B")),
    ]
    pose = write_pose_folder(tmp_path / "pose", {"007 a#1.b": tracks, "spare": tracks})
    folder = tmp_path / "players"

    fill_players_folder(games, (), pose, folder, PlayerSettings())

    stored, expected = read_player_poses(folder, "007 a#1.b"), players(tracks, "last_seen")
    assert stored.fps == 1
    np.testing.assert_array_equal(stored.keypoints, expected.keypoints)
    np.testing.assert_array_equal(stored.state, expected.state)
    assert read_player_poses(folder, "talk") is None
    assert [(one.game, one.seen, len(one.doubts)) for one in read_summaries(folder)] == [
        ("spare", (1.0, 0.5, 0.0), 1),
        ("007 a#1.b", (1.0, 0.5), 0),
    ]
    assert pq.read_table(folder / "tracks" / "spare.parquet").to_pylist() == [
        {"track": 9, "start": 3, "end": 5, "player": 1},
        {"track": 10, "start": 0, "end": 9, "player": 0},
        {"track": 20, "start": 8, "end": 9, "player": 1},
    ]

    fill_players_folder(games[::-1], (), pose, tmp_path / "again", PlayerSettings())
    assert files_of(tmp_path / "again") == files_of(folder)

    fill_players_folder(games[2:], (), pose, folder, PlayerSettings())
    assert read_summaries(folder) == []
    assert read_player_poses(folder, "spare") is None


def test_a_missing_folder_is_not_a_text_only_game(tmp_path):
    with pytest.raises(InputError, match="dvc repro"):
        read_player_poses(tmp_path / "players", "game")
