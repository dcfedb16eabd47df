from pipeline.base.machine import Machine
from pipeline.corpus.scan.media import read_media
from pipeline.people.pose.job import Job
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.versions import METHOD_VERSIONS
from tests.helpers import ROOT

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
    assert all(map(is_met, jobs_without_sources(builtin=2)))
    assert not any(map(is_met, jobs_without_sources(results=2)))
