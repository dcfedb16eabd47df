import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.people.pose.run import fill_pose_folder, tracks_for
from pipeline.people.pose.settings import PoseSettings
from tests.pipeline.people.pose.files import cartoon_video, contents, kill_the_reader_of, listed


@pytest.fixture
def cluster(monkeypatch):
    """The address of two nodes of one core each, on loopback."""
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    pytest.importorskip("ray")
    from ray.cluster_utils import Cluster

    # The head's API server asks cloud metadata addresses where it runs, even with statistics off.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    nodes = Cluster()
    try:
        for _ in range(2):
            nodes.add_node(
                num_cpus=1,
                node_ip_address="127.0.0.1",
                include_dashboard=False,
                object_store_memory=80 * 2**20,
            )
        yield nodes.address
    finally:
        nodes.shutdown()


def test_a_cluster_gives_the_same_bytes_though_a_worker_dies(tmp_path, models, store, cluster):
    videos = [cartoon_video(tmp_path / f"{steps}.mp4", steps) for steps in (3, 100)]
    here = Machine(workers=1, pose_models=models)
    fill_pose_folder(*listed(*videos), tmp_path / "here", PoseSettings(), here)
    shutil.rmtree(store)
    (tmp_path / "empty.mp4").touch()
    there, over = Machine(ray_address=cluster, pose_models=models), Event()
    with ThreadPoolExecutor() as threads:
        killed = threads.submit(kill_the_reader_of, videos[1], over.is_set)
        try:
            with pytest.raises(InputError, match=r"empty\.mp4: the file is empty") as refusal:
                games = listed(*videos, tmp_path / "empty.mp4")
                fill_pose_folder(*games, tmp_path / "there", PoseSettings(), there)
        finally:
            over.set()
    assert killed.result() and len(refusal.value.faults) == 1
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


def test_without_ray_the_error_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"pip install.*\[ray\]"):
        tracks_for(
            cartoon_video(tmp_path / "v.mp4"), 1, PoseSettings(), Machine(ray_address="auto")
        )
