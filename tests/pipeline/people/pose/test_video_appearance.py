"""Appearance for a pose file, from the video beside it."""

import shutil
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from benchmarks.single_file import tracks_for
from pipeline.base.errors import InputError
from pipeline.base.files import content_hash
from pipeline.base.machine import Machine
from pipeline.base.skeleton import indices
from pipeline.base.video.writer import write_video
from pipeline.corpus.types import Game
from pipeline.people.players.identify import identify
from pipeline.people.pose.appearance import colour_difference
from pipeline.people.pose.run import fill_pose_folder
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.tracks import read_tracks
from tests.pipeline.base.video.clips import encode
from tests.pipeline.people.pose.files import SIZE, cartoon, contents, filmed, listed

ALONE = Machine(workers=1)
SEATED, EMPTY, SWAPPED = {0: 150, 1: 480}, {}, {1: 150, 0: 480}


def tracks_of(poses, video=None, fps=2.5):
    return tracks_for(poses, 2, PoseSettings(), ALONE, fps, video)


def test_players_who_swap_seats_unseen_keep_their_names(tmp_path):
    poses, video = filmed(tmp_path, [SEATED] * 10 + [EMPTY] * 3 + [SWAPPED] * 10)
    game = Game("game", ("Ann", "Bob"))
    assert identify(tracks_of(poses), game, ()).player.tolist() == [0, 1] * 20
    found = identify(tracks_of(poses, video), game, ())
    assert (found.player.tolist(), found.doubts) == ([0, 1] * 10 + [1, 0] * 10, ())


@pytest.mark.parametrize(
    ("joints", "value"),
    [
        (("left_hip", "right_hip"), (600, 0, 0.1)),
        (("left_hip", "right_hip", "left_elbow", "left_ear", "right_ear"), (0, 0, 0)),
    ],
    ids=["guessed", "missing"],
)
def test_hidden_joints_hardly_change_the_colours(tmp_path, joints, value):
    def hide(step, keypoints):
        if step:
            keypoints[indices(*joints)] = value

    ann, bob, ann_hidden, _ = tracks_of(*filmed(tmp_path, [SEATED] * 2, hide)).appearance
    assert colour_difference(ann, ann_hidden) < colour_difference(ann, bob) / 3


def test_a_pose_without_shoulders_has_no_colours(tmp_path):
    def hide(step, keypoints):
        keypoints[indices("left_shoulder", "right_shoulder")] *= 1 - step

    appearance = tracks_of(*filmed(tmp_path, [{0: 150}] * 2, hide)).appearance
    assert np.isnan(appearance).mean(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("size", "outside"), ("cut", "truncated")],
)
def test_a_video_that_does_not_fit_is_named_and_not_used(tmp_path, capsys, fault, cause):
    poses, video = filmed(tmp_path, [SEATED] * 5)
    if fault == "size":
        write_video(video, [np.zeros((200, 320, 3), np.uint8)] * 5, 2.5)
    if fault == "cut":
        video.write_bytes(video.read_bytes()[:1500])
    for _ in ("computed", "stored"):
        tracks = tracks_of(poses, video)
        assert (len(tracks.step), tracks.appearance) == (10, None)
        warning = capsys.readouterr().err.partition("warning: ")[2]
        assert "game.mp4" in warning and cause in warning


@pytest.mark.parametrize("fps", [1.25, 3, 5])
def test_a_rate_that_does_not_fit_the_video_is_refused(tmp_path, fps):
    with pytest.raises(InputError, match=r"game.mp4: it lasts 8.0 s, .* 2.5 a second would fit"):
        tracks_of(*filmed(tmp_path, [SEATED] * 20), fps)


def test_poses_may_end_when_everyone_leaves(tmp_path):
    assert tracks_of(*filmed(tmp_path, [SEATED] * 6 + [EMPTY] * 14)).appearance.shape == (12, 128)


@pytest.mark.parametrize(
    ("aspect", "turns", "found_in"),
    [(2, 0, "stored"), (2, 0, "upright"), (1, 1, "stored"), (1, 3, "upright"), (2, 3, "stored")],
)
def test_poses_in_stored_pixels_are_put_on_the_upright_frame(tmp_path, aspect, turns, found_in):
    def as_stored(step, keypoints):
        x, y = keypoints[:, :2].T
        x, y = {0: (x, y), 1: (SIZE[1] - y, x), 3: (y, SIZE[0] - x)}[turns]
        keypoints[:, :2] = np.column_stack([x / aspect, y])

    def tag(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        stream.set_display_rotation(90 * turns)

    poses, _ = filmed(tmp_path, [SEATED] * 2)
    upright = tracks_of(poses)
    if found_in == "stored":
        filmed(tmp_path, [SEATED] * 2, as_stored)
    image = np.rot90(cartoon(SEATED), -turns)[:, ::aspect]
    video = encode(tmp_path / "tagged.mp4", [image] * 2, [0, 0.4], prepare=tag)
    (media,), sources = listed(poses)
    plain = tracks_of(poses)
    # The second run has no video, so the table gets the file's own coordinates back.
    for video_hash, expected in ((content_hash(video), upright), (None, plain)):
        game = replace(media, pose_fps=2.5, video_hash=video_hash)
        fill_pose_folder([game], sources, tmp_path / "pose", PoseSettings(), ALONE, {"game": video})
        tracks = read_tracks(tmp_path / "pose/game.parquet")
        np.testing.assert_allclose(tracks.keypoints, expected.keypoints, atol=0.01)
        np.testing.assert_allclose(tracks.box, expected.box, atol=0.01)


def test_the_table_follows_the_listed_video_and_needs_it_only_once(tmp_path, store, capsys):
    poses, video = filmed(tmp_path, [SEATED] * 3)
    (alone,), sources = listed(poses)
    alone = replace(alone, pose_fps=2.5)
    beside, folder = replace(alone, video_hash=content_hash(video)), tmp_path / "pose"

    def fill(media, sources, videos):
        fill_pose_folder([media], sources, folder, PoseSettings(), ALONE, videos)
        return contents(folder)

    plain = fill(alone, sources, {})
    assert fill(beside, sources, {}) == plain
    assert "video is not on this machine" in capsys.readouterr().err
    coloured = fill(beside, {}, {"game": video})
    assert read_tracks(folder / "game.parquet").appearance.shape == (6, 128)
    shutil.rmtree(folder)
    assert fill(beside, {}, {}) == coloured
    shutil.rmtree(store)
    assert fill(beside, sources, {}) == coloured
    assert "warning" not in capsys.readouterr().err
    assert fill(alone, {}, {}) == plain
