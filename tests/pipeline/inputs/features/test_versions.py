"""When a golden test fails, raise that feature's method version and add its new values."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from pipeline.base.errors import InputError
from pipeline.base.video.writer import write_video
from pipeline.corpus.types import Game
from pipeline.inputs.features.encoder import ImageEncoder
from pipeline.inputs.features.mvit import mvit_vectors
from pipeline.inputs.features.run import FeatureMaker
from pipeline.inputs.features.table import read_features
from pipeline.inputs.features.versions import METHOD_VERSIONS
from pipeline.inputs.settings import DataSettings
from pipeline.talk.transcripts.types import Utterance
from tests.models.tiny import make_example
from tests.pipeline.inputs.features.tiny import tiny_vision_model

# Written by whom 0.1 for `EXAMPLE`, with the vector [first number of the shot, 7] for each shot.
FIRST_RELEASE = Path(__file__).parent / "first_release"
EXAMPLE = make_example()
GOLDEN = {
    ("frames", 1): [0.2933, 0.0654, 0.2402, -0.3609, -0.3951, 0.5691, -0.3088, -0.4341],
    ("crops", 1): [-0.1225, 0.1875, -0.5464, 0.8316, 0.6864, 0.1131],
    ("mvit", 1): [4, 5, 6, 7],
}


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "store"))


def encoded(folder, family, shot):
    """Weights and pictures come from formulas, so no library's random numbers are involved."""
    weights = Path(tiny_vision_model(folder / family, family)) / "model.safetensors"
    fixed = {
        name: np.sin(np.arange(each.size) ** 2 + len(name)).reshape(each.shape).astype("f4") / 2
        for name, each in load_file(weights).items()
    }
    save_file({name: np.asarray(each) for name, each in fixed.items()}, weights, {"format": "pt"})
    rows, columns = np.mgrid[:64, :96]
    frames = [np.dstack([2 * columns, 3 * rows, 0 * rows + 20 * n]).astype("u1") for n in range(10)]
    write_video(folder / "a.mp4", frames, 5, crf=0)
    encoder = ImageEncoder(str(weights.parent), "cpu")
    return encoder.shots(folder / "a.mp4", [shot], lambda _: None)[shot]


@pytest.mark.parametrize(
    ("visual", "family", "shot"),
    [("frames", "dinov2", (1.0,)), ("crops", "clip", (1.0, 10, 20, 50, 60))],
)
def test_a_picture_gives_the_vector_of_its_method_version(tmp_path, visual, family, shot):
    golden = GOLDEN[visual, METHOD_VERSIONS[visual]]
    np.testing.assert_allclose(encoded(tmp_path, family, shot), golden, atol=2e-3)


def test_an_mvit_row_gives_the_vector_of_its_method_version(tmp_path):
    np.save(tmp_path / "a.npy", np.arange(12.0).reshape(3, 2, 2))
    vector = mvit_vectors(tmp_path / "a.npy", [(1.0,)], 3)[1.0,]
    assert vector.tolist() == GOLDEN["mvit", METHOD_VERSIONS["mvit"]]


def maker_without_sources(visual, **data):
    hashes = {("game", "video"): "1234", ("game", "mvit"): "5678"}
    lines = [Utterance("game", 0, 10.0, 12.0, 0, "[Player0]", "did you")]
    settings = DataSettings.model_validate(data)
    return FeatureMaker(visual, settings, [Game("game", tuple("ABCD"))], lines, hashes, {}, "cpu")


@pytest.mark.parametrize(("visual", "first"), [("frames", 10.25), ("crops", 9), ("mvit", 0)])
def test_features_of_the_first_release_serve_until_their_version_rises(
    tmp_path, monkeypatch, visual, first
):
    folder = shutil.copytree(FIRST_RELEASE / visual, tmp_path / "features")
    maker_without_sources(visual).fill(folder, [EXAMPLE.sample], [EXAMPLE.window])
    assert read_features(folder, [EXAMPLE.sample])[0][0].tolist() == [first, 7]
    monkeypatch.setitem(METHOD_VERSIONS, visual, 2)
    with pytest.raises(InputError, match="must be computed"):
        maker_without_sources(visual).fill(folder, [EXAMPLE.sample], [EXAMPLE.window])


def test_mvit_features_are_refused_online():
    with pytest.raises(InputError, match="see the future"):
        maker_without_sources("mvit", samples={"online": True})
