import html
import itertools
import json
import re

import numpy as np
import pytest
from PIL import Image, ImageColor

from pipeline.base.skeleton import JOINT, JOINTS
from pipeline.base.video.writer import write_video
from pipeline.corpus.types import Game
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.people.players.run import fill_players_folder
from pipeline.people.players.settings import PlayerSettings
from pipeline.people.players.table import Unnamed
from pipeline.results.identities.draw import FramePainter, Tag, colour_of, drawn_joints
from pipeline.results.identities.fonts import label_for
from pipeline.results.identities.timeline import STATE_COLOURS, timeline
from pipeline.results.identities.view import write_identity_pages
from tests.pipeline.people.players.scenes import HEAD_Y, SEATS, Scene, write_pose_folder
from tests.pipeline.results.review.reviews import sliding_poses

CLEAR = Game("a clear one", ("Ann", "Bob"))
DOUBTFUL = Game('z#1 "<i>"', ("<script>alert(1)</script>", "李明", "Cy"))


def build(tmp_path, games, videos=None, **options):
    tracks, _ = Scene(seconds=12, fps=1).seat(0, 1).build()
    posed = {game.name: tracks for game in games if game.name != "talk"}
    pose = write_pose_folder(tmp_path / "pose", posed)
    fill_players_folder(games, (), pose, tmp_path / "players", PlayerSettings())
    write_identity_pages(games, tmp_path / "players", videos or {}, tmp_path / "out", **options)
    return (tmp_path / "out" / "index.html").read_text(encoding="utf-8")


def sheet_of(tmp_path, page):
    """The picture, and a function from a time and a pixel of the frame to its colour there."""
    name, layout = re.search(r'class="sheet" src="(.+?)".+?data-sheet=\'(.+?)\'', page).groups()
    frames = Image.open(tmp_path / "out" / re.search(r'data-link="(.+?)"', page)[1])
    both = Image.alpha_composite(frames.convert("RGBA"), Image.open(tmp_path / "out" / name))
    layout, picture = json.loads(layout), np.asarray(both.convert("RGB"), int)

    def colour(time, x, y):
        row, column = divmod(layout["times"].index(time), layout["columns"])
        across, down = layout["pitch"]
        return picture[
            row * down + round(y * layout["zoom"]), column * across + round(x * layout["zoom"])
        ]

    return colour


def test_doubtful_games_come_first_and_names_are_escaped(tmp_path):
    page = build(tmp_path, [CLEAR, DOUBTFUL, Game("talk", ("A", "B"))])
    assert [html.unescape(name) for name in re.findall("<h2>(.*)</h2>", page)] == [
        DOUBTFUL.name,
        CLEAR.name,
    ]
    assert "No one was found for Cy" in page
    assert "李明" in page
    assert "<script>alert" not in page and "<i>" not in page
    pictures = re.findall(r' src="(.+?)"', page)
    assert len(set(pictures)) == 4
    assert all(
        re.fullmatch(r"[\w.-]+", name) and (tmp_path / "out" / name).is_file() for name in pictures
    )


def test_no_game_with_poses(tmp_path):
    assert "nothing to check" in build(tmp_path, [Game("talk", ("A", "B"))])


def test_each_tile_shows_its_own_frame_with_each_player_in_their_colour(tmp_path):
    video = tmp_path / "game.mp4"
    write_video(video, (np.full((600, 520, 3), 20 * step, np.uint8) for step in range(12)), 1)
    colour = sheet_of(tmp_path, build(tmp_path, [CLEAR], {CLEAR.name: video}))
    for time in (0, 5, 11):
        np.testing.assert_allclose(colour(time, 20, 20), 20 * time, atol=4)
    for player in (0, 1):
        across_thigh = np.array([colour(0, SEATS[player] + x, HEAD_Y + 220) for x in range(15, 40)])
        assert np.abs(across_thigh - ImageColor.getrgb(colour_of(player))).max(axis=1).min() < 40


def test_a_broken_video_leaves_skeletons(tmp_path, capsys):
    (tmp_path / "game.mp4").write_bytes(b"not a video")
    build(tmp_path, [CLEAR], {CLEAR.name: tmp_path / "game.mp4"})
    assert list((tmp_path / "out").glob("*.sheet.png")) and not list(tmp_path.rglob("*.jpg"))
    assert "skeletons only" in capsys.readouterr().err


@pytest.mark.parametrize("steps", [10, 100_000])
def test_the_timeline_gives_each_state_its_share(steps):
    state = np.repeat([State.ABSENT] + [State.SEEN] * 6 + [State.BUFFERED] * 3, steps // 10)
    poses = PlayerPoses(2.5, np.empty(0), state[:, None].astype(np.int8))
    pixels = np.asarray(timeline(poses, ["Ann"]))[10]
    places = [
        np.flatnonzero((pixels == ImageColor.getrgb(STATE_COLOURS[one])).all(axis=1))
        for one in State
    ]
    counts = np.array([len(place) for place in places])
    np.testing.assert_allclose(counts / counts.sum(), [0.1, 0.3, 0.6], atol=0.005)
    assert (
        np.median(places[State.ABSENT])
        < np.median(places[State.SEEN])
        < np.median(places[State.BUFFERED])
    )


def test_a_name_is_drawn_only_with_a_font_that_has_its_letters():
    for name in ("Zoë", "Nguyễn", "Дмитрий", "Ελένη", "محمد", "שרה"):
        assert label_for(2, name) == name
    assert label_for(2, "\U000e0fff") == "Player2"


@pytest.mark.parametrize("people", [4, 30])
def test_no_name_covers_another(people, monkeypatch):
    boxes = []
    monkeypatch.setattr(Tag, "draw", lambda tag, pen, box: boxes.append(box))
    nobody = Unnamed(np.empty(0, np.int32), np.empty((0, 17, 3), np.float32), None)
    names = [f"SPEAKER_{number:02}" for number in range(people)]
    FramePainter(Image.new("RGB", (1100, 400))).draw_step(
        sliding_poses(players=people), nobody, 0, names
    )
    assert len(boxes) == people + 1
    for one, other in itertools.combinations(boxes, 2):
        assert one[2] < other[0] or other[2] < one[0] or one[3] < other[1] or other[3] < one[1]


@pytest.mark.parametrize(
    ("knee", "ankle", "lower_body"),
    [(0.8, 0.4, set()), (0.7, 0.6, {"hip", "knee", "ankle"}), (0.95, np.nan, {"hip", "knee"})],
)
def test_legs_are_drawn_only_where_they_are_seen(knee, ankle, lower_body):
    keypoints = np.ones((len(JOINTS), 3), np.float32)
    for side in ("left", "right"):
        keypoints[JOINT[f"{side}_knee"], 2], keypoints[JOINT[f"{side}_ankle"], 2] = knee, ankle
    parts = {name.split("_")[-1] for name in itertools.compress(JOINTS, drawn_joints(keypoints))}
    assert parts == {"nose", "eye", "ear", "shoulder", "elbow", "wrist"} | lower_body
