import json

import numpy as np
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from benchmarks.identity_scenes import FPS, filmed_scenes
from pipeline.base.errors import InputError
from pipeline.base.skeleton import JOINT
from pipeline.base.video.frames import probe
from pipeline.base.video.writer import write_video
from stages.cli import app
from tests.helpers import whom
from tests.pipeline.people.players.scenes import HEAD_Y, SEATS, Scene
from tests.pipeline.people.pose.files import filmed


def track(*arguments):
    result = CliRunner().invoke(app, ["track", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def noses(path, name):
    """Per step, the nose's x where the player is seen."""
    rows = [row for row in pq.read_table(path).to_pylist() if row["player"] == name]
    nose = 3 * JOINT["nose"]
    return np.array([row["keypoints"][nose] if row["state"] == "seen" else np.nan for row in rows])


@pytest.fixture
def results(tmp_path):
    """Four seconds at 2 a second; the one on the right leaves after three."""
    tracks, _ = Scene(seconds=4, fps=2).seat(0).seat(1, end=3).build()
    rows = zip(tracks.step.tolist(), tracks.track.tolist(), tracks.keypoints, strict=True)
    people = [
        {"image_id": f"{step}.jpg", "idx": idx, "keypoints": points.ravel().tolist()}
        for step, idx, points in rows
    ]
    (tmp_path / "game.json").write_text(json.dumps(people))
    return tmp_path / "game.json"


def test_the_four_at_the_table(data, tmp_path):
    video, table, overlay = (
        data / "video" / "four-people.mp4",
        tmp_path / "t.parquet",
        tmp_path / "o.mp4",
    )
    result = whom("track", video, "--players", "A|B|C|D", "-o", table, "--overlay", overlay)
    assert "warning" not in result.stderr
    # Each face keeps to its own part of the 1280 pixels.
    for name, left, right in zip(
        "ABCD", (200, 435, 720, 1010), (435, 720, 1010, 1280), strict=True
    ):
        x = noses(table, name)
        assert len(x) == 26
        assert np.isfinite(x).mean() >= 0.85
        assert left < np.nanmin(x) <= np.nanmax(x) < right
    drawn = probe(overlay)
    assert (drawn.width, drawn.height, drawn.duration) == (1280, 720, pytest.approx(26 / 2.5))


def test_an_anchor_on_the_third_of_four_names_the_first_three(data, tmp_path):
    anchors, table = tmp_path / "anchors.csv", tmp_path / "t.parquet"
    anchors.write_text("time,player,x,y\n0,Cy,836,350\n")
    video = data / "video" / "four-people.mp4"
    track(video, "--players", "Ann|Bob|Cy", "-o", table, "--anchors", anchors)
    places = [np.nanmedian(noses(table, name)) for name in ("Ann", "Bob", "Cy")]
    assert np.digitize(places, (435, 720, 1010)).tolist() == [0, 1, 2]


def test_a_pose_file_takes_colours_from_its_video(tmp_path):
    poses, video = filmed(tmp_path, [{0: 150, 1: 480}] * 10 + [{}] * 3 + [{1: 150, 0: 480}] * 10)
    table, overlay = tmp_path / "t.parquet", tmp_path / "o.mp4"
    options = "--players", "Ann|Bob", "--pose-fps", 2.5, "--overlay", overlay
    track(poses, "--video", video, "-o", table, *options)
    np.testing.assert_allclose(noses(table, "Ann")[[0, -1]], (150, 480), atol=5)
    assert (probe(overlay).width, probe(overlay).height) == (640, 400)


def test_the_everyday_pose_files(data, tmp_path):
    def run(name, players, fps=2.5):
        file = data / "everyday" / f"pose-{name}.json"
        return track(file, "--players", players, "--pose-fps", fps, "-o", tmp_path / "t.parquet")

    assert "title card" in run("title-card", "Nora|Pavel|Quinn").stderr
    for name in ("Nora", "Pavel", "Quinn"):
        assert np.isfinite(noses(tmp_path / "t.parquet", name)).argmax() > 2.8 * 2.5
    assert "has no name" in run("small-player-skipped", "Nora|Pavel").stderr
    with pytest.raises(InputError, match="only 16 detections"):
        run("far-frame", "A|B|C|D", 30)


def test_two_men_in_grey_who_swap_seats(data, tmp_path):
    scenes = {scene.name: scene for scene in filmed_scenes(data / "video" / "four-people.mp4")}
    frame_at = scenes["seats swapped at a splice"].frame_at
    write_video(tmp_path / "v.mp4", (frame_at(step / FPS).picture for step in range(8, 28)), FPS)
    track(tmp_path / "v.mp4", "--players", "A|B|C|D", "-o", tmp_path / "t.parquet")
    a_is_left = noses(tmp_path / "t.parquet", "A") < noses(tmp_path / "t.parquet", "B")
    assert a_is_left.tolist() == [True] * 10 + [False] * 10
    assert np.isfinite(noses(tmp_path / "t.parquet", "A")).all()


def test_the_table_of_a_pose_file(results, tmp_path):
    out = tmp_path / "new" / "t.parquet"
    result = track(
        results,
        "--players",
        "Zoë|李明",
        "-o",
        out,
        "--pose-fps",
        2,
        "--overlay",
        tmp_path / "o.mp4",
    )
    assert result.stdout == "Zoë\tseen 100%\n李明\tseen 75%\n"
    table = pq.read_table(out).to_pydict()
    assert list(table) == ["time", "player", "state", "keypoints"]
    assert table["time"] == [step / 2 for step in range(8) for _ in range(2)]
    assert table["player"] == ["Zoë", "李明"] * 8
    assert table["state"][1::2] == ["seen"] * 6 + ["buffered"] * 2
    assert np.shape(table["keypoints"]) == (16, 51)
    assert probe(tmp_path / "o.mp4").duration == pytest.approx(4)


def test_anchors_and_buffer(results, tmp_path):
    anchors, out = tmp_path / "anchors.csv", tmp_path / "t.parquet"
    anchors.write_text(f"time,player,x,y\n1,Ann,{SEATS[1]},{HEAD_Y}\n")
    track(
        results,
        "--players",
        "Ann|Bob",
        "-o",
        out,
        "--pose-fps",
        2,
        "--anchors",
        anchors,
        "--buffer",
        "off",
    )
    np.testing.assert_allclose(noses(out, "Bob"), SEATS[0], atol=10)
    assert pq.read_table(out)["state"].to_pylist()[-2:] == ["absent", "seen"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("game.json -o t.parquet", "--pose-fps"),
        ("game.json -o t.parquet --pose-fps 0", "not a frame rate"),
        ("game.json -o game.json --pose-fps 2", "this is an input"),
        ("game.json -o t.csv --pose-fps 2", "ends in .parquet"),
        ("game.json -o . --pose-fps 2", "this is a folder"),
        ("game.mp4 -o t.parquet --overlay game.mp4", "this is an input"),
        ("game.mp4 -o t.parquet --overlay o.gif", "ends in .mp4"),
        ("game.mp4 -o t.parquet --pose-fps -1", "not a rate"),
        ("other.mp4 -o t.parquet", "no such file"),
        ("game.json -o t.parquet --pose-fps 2 --video other.mp4", "no such file"),
        ("game.json -o t.parquet --video game.mp4 --overlay game.mp4", "this is an input"),
        ("game.mp4 -o t.parquet --video game.json", "Give the pose file first"),
    ],
)
def test_mistakes_are_refused_and_nothing_is_written(results, monkeypatch, arguments, message):
    monkeypatch.chdir(results.parent)
    results.with_suffix(".mp4").write_bytes(b"a recording")
    before = {path: path.read_bytes() for path in results.parent.iterdir()}
    with pytest.raises(InputError, match=message):
        track(*arguments.split(), "--players", "Ann|Bob")
    assert {path: path.read_bytes() for path in results.parent.iterdir()} == before
