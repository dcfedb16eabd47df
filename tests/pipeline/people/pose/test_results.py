import gzip
import json
import tracemalloc

import numpy as np
import pytest

from pipeline.base.errors import InputError
from pipeline.people.pose import json_list
from pipeline.people.pose.results import read_results
from pipeline.people.pose.tracks import read_tracks, write_tracks
from tests.pipeline.people.pose.files import entry, results


@pytest.fixture
def read(tmp_path):
    return lambda entries: read_results(results(tmp_path / "r.json", entries), 5)


@pytest.mark.parametrize("points", [17, 26, 133, 136])
def test_the_first_17_points_are_kept(read, points):
    tracks = read([entry(4, points=points, idx=0)])
    assert (tracks.fps, tracks.steps, [*tracks.step], [*tracks.track]) == (5, 5, [4], [0])
    np.testing.assert_allclose(tracks.keypoints[0, 16], (148, 165, 0.9))
    np.testing.assert_allclose(tracks.box[0], (100, 5, 48, 160))


@pytest.mark.parametrize("name", ["31.jpg", "frame_00031.png", 31, 31.0, "cam2_31.jp2", "a/31"])
def test_frame_numbers(read, name):
    assert [*read([entry(0, image_id=name)]).step] == [31]


def test_rows_are_ordered_and_an_empty_entry_only_states_the_length(read):
    tracks = read([entry(10, idx=2), entry(9, idx=1), entry(99, keypoints=[])])
    assert (tracks.steps, [*tracks.step], [*tracks.track]) == (100, [9, 10], [1, 2])


def test_missing_joints_are_nan(read):
    person = entry(0)
    person["keypoints"][:9] = [0, 0, 0, None, None, 0, float("nan"), 1, 1]
    assert np.isnan(read([person]).keypoints[0]).all(1).tolist() == [True] * 3 + [False] * 14


@pytest.mark.parametrize("fields", [{}, {"idx": [0.0]}, {"idx": [[0.0], [0.0]]}, {"idx": 0}])
def test_untracked_people_are_followed(read, fields):
    entries = [
        entry(frame, x + 2 * frame, **fields)
        for frame in range(10)
        for x in ((100, 400) if frame % 2 else (400, 100))
    ]
    tracks = read(entries)
    left = tracks.keypoints[:, 0, 0] < 300
    assert len(set(tracks.track[left])) == len(set(tracks.track[~left])) == 1
    assert len(set(tracks.track)) == 2


def test_a_crowd_in_one_frame_is_refused_before_it_is_followed(tmp_path):
    crowd = results(tmp_path / "p.json", [entry(7, x) for x in range(501)])
    with pytest.raises(InputError, match="frame 7 has 501 people"):
        read_results(crowd, 5)


def test_a_jump_or_a_long_gap_starts_another_track(read):
    tracks = read([entry(0), entry(2), entry(3, x=500), entry(50, x=500)])
    assert [*(tracks.track - tracks.track[0])] == [0, 0, 1, 2]


def test_two_people_in_a_frame_never_share_an_id(read):
    assert len(set(read([entry(0, idx=3), entry(0, x=400, idx=3)]).track)) == 2


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (entry(1, points=68), "68 keypoints"),
        (entry(1, points=21), "21 keypoints"),
        (entry(1, keypoints=["a"] * 51), "other than numbers"),
        (entry(1, image_id="cat.jpg"), "no frame number"),
        (entry(1, image_id=-1), "no frame number"),
        (entry(20240115123000), "no frame number"),
        (entry(1, image_id="other_1.jpg"), "not in sequence"),
        (entry(1, idx="Ann"), "not a track ID"),
        (entry(1, box=[1, 2]), "box"),
        (7, "lacks image_id"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(tmp_path, bad, cause):
    path = tmp_path / "r.json"
    path.write_text(f"[\n{json.dumps(entry(0))},\n{json.dumps(bad)}]")
    with pytest.raises(InputError, match=f"r.json:3: entry 2 .*{cause}"):
        read_results(path, 5)


WHOLE = json.dumps([entry(0), entry(1)]).encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (WHOLE[:-1], "truncated"),
        (WHOLE[:-40], "truncated"),
        (WHOLE + WHOLE, "more follows"),
        (gzip.compress(WHOLE)[:-9], "gzip file is truncated"),
        (b"[" * 100_000, "malformed"),
        (b'{"0.jpg": {"bodies": []}}', "OpenPose.*without --format"),
        (b'{"0.jpg": [{"keypoints": [], "idx": 1}]}', "PoseFlow.*alphapose-results.json"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_refused(tmp_path, content, cause):
    (tmp_path / "r.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_results(tmp_path / "r.json", 5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_windows_saves_is_read(tmp_path, encoding):
    (tmp_path / "r.json").write_text(WHOLE.decode(), encoding)
    assert read_results(tmp_path / "r.json", 5).steps == 2


def test_a_large_file_is_streamed_up_to_a_limit(tmp_path, monkeypatch):
    path = tmp_path / "r.json.gz"
    text = json.dumps([entry(frame, idx=1, note="x" * 50_000) for frame in range(800)])
    path.write_bytes(gzip.compress(text.encode(), 1))
    tracemalloc.start()
    assert len(read_results(path, 5).step) == 800
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(text) / 4
    monkeypatch.setattr(json_list, "MAX_BYTES", len(text) - 1)
    with pytest.raises(InputError, match="GiB of JSON"):
        read_results(path, 5)


@pytest.mark.parametrize("entries", [[], [entry(3, idx=7)]])
def test_the_table_gives_back_what_was_written(read, tmp_path, entries):
    tracks = read(entries)
    write_tracks(tmp_path / "t.parquet", tracks)
    np.testing.assert_equal(vars(read_tracks(tmp_path / "t.parquet")), vars(tracks))


def test_published_results(data):
    folder = data / "alphapose"
    tracked = read_results(folder / "coco17-tracked-6ids.json.gz", 30)
    assert (tracked.steps, set(tracked.track)) == (156, {1, 2, 3, 4, 5, 6})
    assert [*tracked.step[tracked.track == 5]] == [0, 1, 95]
    for name in ("coco17-untracked-small", "halpe26-untracked-video"):
        alone = read_results(folder / f"{name}.json.gz", 30)
        assert np.bincount(alone.track).max() == alone.steps
    assert len(read_results(folder / "k136-untracked-images.json.gz", 1).step) == 24
    with pytest.raises(InputError, match="OpenPose"):
        read_results(folder / "format-open.json.gz", 30)


def test_the_tracker_never_mixes_the_published_dancers(data, tmp_path):
    entries = json.loads(
        gzip.decompress((data / "alphapose/coco17-tracked-6ids.json.gz").read_bytes())
    )
    dancers = [person for person in entries if person["idx"] <= 4]
    truth = np.array([person.pop("idx") for person in dancers])
    ours = read_results(results(tmp_path / "r.json", dancers), 30).track
    assert len(set(zip(ours, truth, strict=True))) == len(set(ours)) <= 8
