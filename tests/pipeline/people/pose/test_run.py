import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.single_file import tracks_for
from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.corpus.scan.media import read_media, write_media
from pipeline.people.pose.job import Job
from pipeline.people.pose.run import fill_pose_folder
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.workers import fill_store
from tests.helpers import ROOT
from tests.pipeline.people.pose.files import (
    all_end,
    cartoon_video,
    contents,
    entry,
    kill_the_reader_of,
    listed,
    results,
)

ALONE = Machine(workers=1)
BUILTIN = PoseSettings()


@pytest.fixture
def fill(tmp_path, capsys, models):
    """Runs the stage, and returns how many files it had to process."""

    def run(media, sources, settings=BUILTIN, workers=1):
        capsys.readouterr()
        machine = Machine(workers=workers, pose_models=models)
        fill_pose_folder(media, sources, tmp_path / "pose", settings, machine)
        return int(capsys.readouterr().err.split()[1])

    return run


def test_media_round_trip(tmp_path):
    media, _ = listed(results(tmp_path / "007.json", []), cartoon_video(tmp_path / "a #1.mp4"))
    write_media(tmp_path / "media.parquet", media)
    assert read_media(tmp_path / "media.parquet") == media


def test_adding_one_video_to_20_processes_that_one(tmp_path, fill):
    videos = [cartoon_video(tmp_path / f"{n}.mp4", 1, 200 + n) for n in range(21)]
    assert fill(*listed(*videos[:20])) == 20
    assert fill(*listed(*videos)) == 1
    assert fill(*listed(*videos), workers=2) == 0
    shutil.rmtree(tmp_path / "pose")
    assert fill(*listed(*videos[:2])) == 0
    assert fill(*listed(videos[1])) == 0
    assert list(contents(tmp_path / "pose")) == ["1.parquet"]


def test_only_what_a_file_depends_on_redoes_it(tmp_path, fill):
    media, sources = listed(cartoon_video(tmp_path / "v.mp4"), results(tmp_path / "p.json", []))
    assert fill(media, sources) == 2
    assert fill(media, sources, PoseSettings(fps=5)) == 1
    assert fill([media[0], replace(media[1], pose_fps=30)], sources) == 1
    assert fill([media[0], replace(media[1], players=3)], sources) == 0


def test_pulled_files_are_adopted_and_stale_ones_refused(tmp_path, fill, store):
    media, sources = listed(cartoon_video(tmp_path / "v.mp4"))
    fill(media, sources)
    pulled = contents(tmp_path / "pose")
    shutil.rmtree(store)
    assert fill(media, {}) == 0
    for changed in (([replace(media[0], players=2)], {}), (media, {}, PoseSettings(fps=5))):
        with pytest.raises(InputError, match=r"v: .*video is not on this machine"):
            fill(*changed)
    assert contents(tmp_path / "pose") == pulled


def test_a_damaged_table_is_made_again(tmp_path, fill, store):
    game = listed(results(tmp_path / "p.json", [entry(0)]))
    fill(*game)
    whole = contents(tmp_path / "pose")
    for table in (tmp_path / "pose" / "p.parquet", *store.glob("*/*.parquet")):
        table.write_bytes(b"PAR1")
    assert fill(*game) == 1
    assert contents(tmp_path / "pose") == whole


def flip_a_bit(table):
    """One that moves a keypoint, and that Parquet itself does not notice."""
    whole = table.read_bytes()
    keypoints = pq.read_table(table)["keypoints"]
    for place in range(len(whole)):
        flipped = whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]
        with suppress(pa.ArrowException, OSError):
            moved = pq.ParquetFile(pa.BufferReader(flipped)).read()["keypoints"]
            if len(moved) == len(keypoints) and moved != keypoints:
                return table.write_bytes(flipped)
    raise AssertionError("no such bit")


def test_one_flipped_bit_is_found(tmp_path, fill, store):
    media, sources = listed(results(tmp_path / "p.json", [entry(0)]))
    fill(media, sources)
    table, (stored,) = tmp_path / "pose" / "p.parquet", store.glob("*/*.parquet")
    whole = table.read_bytes()
    flip_a_bit(table)
    assert (fill(media, {}), table.read_bytes()) == (0, whole)
    flip_a_bit(table)
    flip_a_bit(stored)
    with pytest.raises(InputError, match=r"p\.parquet: .*damaged.*not on this machine"):
        fill(media, {})
    assert (fill(media, sources), table.read_bytes()) == (1, whole)


@pytest.mark.parametrize(
    ("frames", "players", "refused"),
    [
        ([0, 1, 9_999_999], 4, True),
        ([0, 1, 249_999], 4, False),
        ([0, 1, 250_000], 4, True),
        (range(20_000, 22_000), 50, True),
        (range(0, 20_002), 50, False),
    ],
)
def test_a_long_pose_file_must_not_be_nearly_empty(tmp_path, frames, players, refused):
    source = results(tmp_path / "p.json", [entry(frame, idx=1) for frame in frames])
    if refused:
        with pytest.raises(
            InputError, match=rf"p\.json: it spans {frames[-1] + 1:,} .*nobody from"
        ):
            tracks_for(source, players, BUILTIN, ALONE, 30)
    else:
        assert tracks_for(source, players, BUILTIN, ALONE, 30).steps == frames[-1] + 1


def test_workers_change_no_byte_and_a_bad_video_loses_no_other(tmp_path, fill, store):
    videos = [cartoon_video(tmp_path / f"{n}.mp4", 4, 200 + 50 * n) for n in range(2)]
    fill(*listed(*videos))
    expected = contents(tmp_path / "pose")
    (tmp_path / "bad.mp4").write_bytes(videos[0].read_bytes()[:2000])
    shutil.rmtree(store)
    shutil.rmtree(tmp_path / "pose")
    with pytest.raises(InputError, match=r"bad\.mp4: the file is truncated"):
        fill(*listed(tmp_path / "bad.mp4", *videos), workers=3)
    assert contents(tmp_path / "pose") == expected


def test_a_file_that_changed_since_the_scan_is_refused(tmp_path, fill):
    game = listed(results(tmp_path / "p.json", []))
    results(tmp_path / "p.json", [entry(0)])
    with pytest.raises(InputError, match="has changed"):
        fill(*game)


def test_a_worker_with_other_code_refuses_the_job(tmp_path):
    (media,), sources = listed(results(tmp_path / "p.json", []))
    with pytest.raises(InputError, match="another version of the pose method"):
        fill_store(Job(media, sources["p"], BUILTIN, ALONE, versions={"results": 0}), 1, print)


@pytest.mark.parametrize("fps", [None, 0.0, float("nan")])
def test_a_results_file_needs_its_rate(tmp_path, fps):
    with pytest.raises(InputError, match="pose_fps"):
        tracks_for(results(tmp_path / "p.json", []), 1, BUILTIN, ALONE, fps)


def test_a_worker_that_dies_loses_only_its_own_video(tmp_path, fill):
    videos = [cartoon_video(tmp_path / f"{n}.mp4", n) for n in (1, 2, 100)]
    with ThreadPoolExecutor() as threads:
        stage = threads.submit(fill, *listed(*videos), workers=2)
        assert kill_the_reader_of(videos[2], stage.done)
        with pytest.raises(InputError, match=r"100\.mp4: the process .* status -9"):
            stage.result()
    assert sorted(contents(tmp_path / "pose")) == ["1.parquet", "2.parquet"]


STAGE = """
import sys
from pathlib import Path
from pipeline.base.machine import Machine
from pipeline.people.pose.run import fill_pose_folder
from pipeline.people.pose.settings import PoseSettings
from tests.pipeline.people.pose.files import listed
out, models, *videos = map(Path, sys.argv[1:])
fill_pose_folder(*listed(*videos), out, PoseSettings(), Machine(workers=2, pose_models=models))
"""


def test_after_a_kill_finished_videos_are_kept(tmp_path, fill, models, store):
    videos = [cartoon_video(tmp_path / f"{n}.mp4", n) for n in (1, 150)]
    folder = tmp_path / "pose"
    stage = subprocess.Popen([sys.executable, "-c", STAGE, folder, models, *videos], cwd=ROOT)
    while not (folder / "1.parquet").exists():
        assert stage.poll() is None
        time.sleep(0.02)
    workers = psutil.Process(stage.pid).children()
    stage.kill()
    stage.wait()
    assert workers and all_end(workers)
    shutil.rmtree(folder)  # as `dvc exp run` does
    folder.mkdir()
    (folder / ".partial-1-0.parquet").touch()
    assert fill(*listed(*videos)) == 1
    assert sorted(contents(folder)) == ["1.parquet", "150.parquet"]
    assert not list(store.rglob(".partial*"))
