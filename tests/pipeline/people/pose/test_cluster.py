import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from threading import Event
from types import SimpleNamespace

import pytest

from benchmarks.single_file import tracks_for
from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.people.pose.run import fill_pose_folder
from pipeline.people.pose.settings import PoseSettings
from tests.helpers import lacking
from tests.pipeline.people.pose.files import (
    cartoon_video,
    contents,
    install,
    kill_the_reader_of,
    listed,
)


@pytest.fixture
def cluster(monkeypatch):
    """The address of two nodes of one core each, on loopback."""
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    if find_spec("ray") is None:
        lacking("Ray")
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


class FakeRay:
    """Runs each task at once, with only the cards that Ray would let it see."""

    def __init__(self, monkeypatch, *nodes):
        self.asked, self.joined, self._patch = [], [], monkeypatch
        self.nodes = lambda: [{"Alive": True, "Resources": node} for node in nodes]
        self.init = lambda address, **_: self.joined.append(address)
        self.wait = lambda tasks: (tasks[:1], tasks[1:])
        self.get = lambda task: task()
        self.shutdown = lambda: None
        monkeypatch.setitem(sys.modules, "ray", self)

    def remote(self, **_):
        def options(work, needs):
            self.asked.append(needs)
            if needs["num_gpus"]:
                self._patch.setenv("CUDA_VISIBLE_DEVICES", ",".join("3210"[: needs["num_gpus"]]))
            return SimpleNamespace(remote=lambda job: lambda: work(job))

        return lambda work: SimpleNamespace(options=lambda **needs: options(work, needs))


GIB = 2**30


@pytest.mark.parametrize(
    ("listed_gpus", "node", "asked"),
    [
        ("1", {"GPU": 4, "memory": 64 * GIB}, {"num_gpus": 1, "memory": 3 * GIB}),
        ("2,3", {"GPU": 4, "memory": 64 * GIB}, {"num_gpus": 2, "memory": 3 * GIB}),
        ("0,1", {"GPU": 1, "memory": 64 * GIB}, {"num_gpus": 1, "memory": 3 * GIB}),
        ("-1", {"GPU": 4, "memory": 64 * GIB}, {"num_gpus": 0, "memory": 3 * GIB}),
        ("0", {"memory": 2 * GIB}, {"num_gpus": 0, "memory": 2 * GIB}),
    ],
)
def test_alphapose_asks_for_what_a_node_has_and_uses_the_cards_it_gets(
    tmp_path, monkeypatch, listed_gpus, node, asked
):
    ray = FakeRay(monkeypatch, node | {"CPU": 32}, node | {"CPU": 32})
    monkeypatch.setenv("STAND_IN_MACHINE", "gpus=4")
    machine = install(tmp_path / "ap", alphapose_gpus=listed_gpus, ray_address="head:6379")
    video = cartoon_video(tmp_path / "v.mp4")
    assert len(tracks_for(video, 1, PoseSettings(backend="alphapose"), machine).step) == 2
    assert ray.asked == [asked]


@pytest.mark.parametrize("address", ["local", "auto"])
def test_no_cluster_is_ever_started(tmp_path, monkeypatch, address):
    ray = FakeRay(monkeypatch)
    monkeypatch.setenv("RAY_ADDRESS", "local")
    with pytest.raises(InputError, match="only joins"):
        tracks_for(
            cartoon_video(tmp_path / "v.mp4"), 1, PoseSettings(), Machine(ray_address=address)
        )
    assert ray.joined == []
