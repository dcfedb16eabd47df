import shutil
from dataclasses import replace

from pipeline.base.machine import Machine
from pipeline.corpus.scan.media import Media, read_media
from pipeline.people.pose.job import Job
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.tracks import read_tracks, write_tracks
from pipeline.people.pose.versions import METHOD_VERSIONS
from tests.helpers import ROOT
from tests.pipeline.base.video.clips import counting

STORED = ROOT / "tests" / "stored" / "v1" / "work"


def jobs_without_sources(**versions):
    return [
        Job(media, None, PoseSettings(), Machine(), versions=METHOD_VERSIONS | versions)
        for media in read_media(STORED / "media.parquet")
    ]


def is_met(job):
    return job.is_met_by(STORED / "pose" / f"{job.media.game}.parquet")


def test_poses_stored_by_the_first_release_are_adopted():
    assert [is_met(job) for job in jobs_without_sources()] == [True] * 3


def test_only_a_raised_version_of_their_own_method_outdates_poses():
    assert all(map(is_met, jobs_without_sources(builtin=9)))
    assert not any(map(is_met, jobs_without_sources(results=2)))


def test_poses_of_the_built_in_version_2_are_kept(tmp_path):
    job = Job(Media("game", "video", "hash", None, 4), None, PoseSettings(), Machine())
    second = replace(job, versions={"builtin": 2}).fingerprint
    origin = {"fingerprint": second, "weights": None, "without_slow_detector": False}
    write_tracks(tmp_path / "t.parquet", read_tracks(STORED / "pose/game-01.parquet"), origin)
    assert second != job.fingerprint and job.is_met_by(tmp_path / "t.parquet")


def test_version_1_poses_of_a_video_are_kept_unless_it_was_misread(tmp_path, store):
    job = Job(Media("game", "video", "hash", None, 4), None, PoseSettings(), Machine())
    first = replace(job, versions={"builtin": 1}).fingerprint
    origin = {"fingerprint": first, "weights": None, "without_slow_detector": False}
    write_tracks(tmp_path / "t.parquet", read_tracks(STORED / "pose/game-01.parquet"), origin)
    assert job.is_met_by(tmp_path / "t.parquet")
    video = counting(tmp_path / "game.ts", frames=30)
    assert replace(job, source=video).is_met_by(tmp_path / "t.parquet")
    shutil.rmtree(store)
    video.write_bytes(video.read_bytes() * 2)
    assert not replace(job, source=video).is_met_by(tmp_path / "t.parquet")
