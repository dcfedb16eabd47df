import shutil
import sys
from contextlib import chdir

import numpy as np
import pytest

from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.corpus.read import read_corpus
from pipeline.inputs.features.encoder import ImageEncoder
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording_corpus import game_recordings
from pipeline.inputs.settings import DataSettings
from pipeline.talk.samples.settings import SampleSettings
from stages import features, layout, players, pose, samples, scan, split, transcripts, windows
from stages.params import Params
from stages.stored import stored_examples
from tests.helpers import run
from tests.models.scoring import logits, random_model
from tests.models.tiny import make_card, tiny_language_model
from tests.pipeline.inputs.features.tiny import LINES, make_corpus, paint_video, tiny_vision_model

ONE_GAME = {"one": "train"}
VISUALS = ("frames", "crops", "mvit")


@pytest.fixture(scope="module")
def vision(tmp_path_factory):
    return {
        "frame_model": tiny_vision_model(tmp_path_factory.mktemp("dinov2"), "dinov2"),
        "crop_model": tiny_vision_model(tmp_path_factory.mktemp("clip"), "clip"),
    }


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_language_model(tmp_path_factory.mktemp("bert"))


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "store"))
    monkeypatch.setenv("WHOM_WORKERS", "1")


@pytest.fixture
def corpus(tmp_path):
    return make_corpus(tmp_path / "corpus", ONE_GAME)


@pytest.fixture
def frame_numbers(monkeypatch):
    """Encode each picture as the number of its frame, and list those that were encoded."""
    seen = []

    def encode(_self, pictures):
        numbers = [picture.mean() - 40 for picture in pictures]
        seen.extend(numbers)
        return np.array(numbers, "f4")[:, None]

    monkeypatch.setattr(ImageEncoder, "_encode", encode)
    return seen


def prepared(root, visual, vision, task="sti", **data):
    corpus = read_corpus(root)
    settings = DataSettings.model_validate({"features": vision} | data)
    return prepare_examples(
        game_recordings(corpus, corpus.games), task, settings, visual, Machine(workers=1)
    )


def staged(study, corpus, visual, vision, **data):
    params = Params.model_validate(
        {"corpus": str(corpus), "model": {"visual": visual}, "features": vision} | data
    )
    study.mkdir(exist_ok=True)
    with chdir(study):
        for stage in (scan, transcripts, split, samples, pose, players, windows, features):
            stage.run(params)
        return stored_examples("sti", SampleSettings(), "train")[0]


def assert_same_features(first, second):
    assert len(first) == LINES
    for one, other in zip(first, second, strict=True):
        assert one.features is not None
        np.testing.assert_array_equal(one.features, other.features)


def blank_anns_third_at_8_seconds(root):
    def paint(time, frame):
        frame[:, :64] *= not 7.9 < time < 8.3

    paint_video(root / "videos/one.mp4", paint)


def change_mvit_row_1(root):
    rows = np.load(root / "mvit/one.npy")
    rows[1] = -3 * rows[1]
    np.save(root / "mvit/one.npy", rows)


def blank_bobs_third_at_7_5_seconds(root):
    def paint(time, frame):
        frame[:, 64:128] *= not 7.3 < time < 7.7

    paint_video(root / "videos/one.mp4", paint)


# Line 2 is Cy's, seen from 5 s (frames to 7.5 s, crops to 7.8 s); line 3 is Ann's, from 7 s.
@pytest.mark.parametrize("kind", ["paper", "pointer"])
@pytest.mark.parametrize(
    ("edit", "changed_lines"),
    [
        (blank_anns_third_at_8_seconds, {"frames": [3], "crops": [3], "mvit": [], "keypoints": []}),
        (blank_bobs_third_at_7_5_seconds, {"frames": [2, 3], "crops": []}),
        (change_mvit_row_1, {"frames": [], "crops": [], "mvit": [1]}),
    ],
)
def test_an_edit_changes_the_outputs_that_see_it_and_no_others(
    corpus, vision, bert, kind, edit, changed_lines
):
    before = {visual: prepared(corpus, visual, vision) for visual in changed_lines}
    edit(corpus)
    for visual, lines in changed_lines.items():
        first = before[visual][0].features
        card = make_card(bert, kind, visual=visual)
        size = 0 if first is None else first.shape[-1]
        model = random_model(card.model_copy(update={"feature_size": size}))
        old, new = logits(model, *before[visual]), logits(model, *prepared(corpus, visual, vision))
        assert np.flatnonzero(~np.isclose(old, new, 0, 1e-6).all(axis=1)).tolist() == lines, visual


@pytest.mark.usefixtures("frame_numbers")
def test_the_frames_are_those_around_the_line_in_video_time(tmp_path, vision):
    root = make_corpus(tmp_path / "late", ONE_GAME, offset=3.0)
    frames, crops = (prepared(root, visual, vision) for visual in ("frames", "crops"))
    # Line 0 starts at 2 + 3 s: 4.0 to 6.5 s pool to 5.25. The last has just 14.0 to 15.5 s.
    assert frames[0].features == pytest.approx(np.array([[52.5]]), abs=1)
    assert frames[-1].features == pytest.approx(np.array([[147.5]]), abs=1)
    assert crops[0].features[:, 0] == pytest.approx(range(40, 72, 4), abs=1.5)
    assert np.isnan(crops[-1].features[:, 0]).tolist() == [False] * 5 + [True] * 3


@pytest.mark.usefixtures("frame_numbers")
def test_online_sees_no_frame_after_the_line(tmp_path, vision):
    root, online = make_corpus(tmp_path / "late", ONE_GAME, offset=3.0), {"online": True}
    frames, crops = (prepared(root, it, vision, samples=online)[0] for it in ("frames", "crops"))
    assert frames.features == pytest.approx(np.array([[45]]), abs=1)  # 4.0, 4.5 and 5.0 s
    assert np.isnan(crops.features[:, 0]).tolist() == [False] * 3 + [True] * 5


def test_no_frame_is_encoded_twice(tmp_path, corpus, vision, frame_numbers):
    staged(tmp_path / "study", corpus, "frames", vision)
    assert len(frame_numbers) == 26  # every half second from 1.0 to 13.5
    prepared(corpus, "frames", vision, task="mpp")
    assert len(frame_numbers) == 26


@pytest.mark.parametrize(
    ("visual", "shape"), [("frames", (1, 8)), ("crops", (8, 6)), ("mvit", (1, 12))]
)
def test_the_stage_and_the_commands_agree(tmp_path, monkeypatch, corpus, vision, visual, shape):
    examples = staged(tmp_path / "study", corpus, visual, vision)
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "another store"))
    assert_same_features(examples, prepared(corpus, visual, vision))
    assert examples[0].features.shape == shape
    if visual == "mvit":
        assert (examples[4].features == np.load(corpus / "mvit/one.npy")[4].ravel()).all()


@pytest.mark.parametrize("visual", VISUALS)
def test_a_teammate_without_the_files_uses_what_was_pulled(
    tmp_path, monkeypatch, corpus, vision, visual
):
    study = tmp_path / "study"
    original = staged(study, corpus, visual, vision)
    for folder in ("videos", "mvit", "poses"):
        shutil.rmtree(corpus / folder)
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "their store"))

    assert all(each.features is None for each in staged(study, corpus, "keypoints", vision))
    assert_same_features(
        original, staged(study, corpus, visual, vision, samples={"context_after": 0})
    )

    with (corpus / "transcripts/one.txt").open("a") as transcript:
        transcript.write("Ann (00:14): Was it you? [To Bob]\n")
    with pytest.raises(InputError, match=r"must be computed.*is not on this machine"):
        staged(study, corpus, visual, vision)


def test_the_stage_costs_nothing_unless_the_model_asks(tmp_path):
    (tmp_path / "params.yaml").write_text("corpus: not there\n")
    result = run(
        sys.executable, "-X", "importtime", "-m", "stages", "run", "features", cwd=tmp_path
    )
    assert "pipeline.inputs.features.run" in result.stderr
    assert " torch" not in result.stderr
    assert [path.name for path in (tmp_path / layout.FEATURES).iterdir()] == ["about.txt"]


def test_a_game_without_its_file_or_a_row_has_no_features(tmp_path, vision, capsys):
    root = make_corpus(tmp_path / "two games", {"one": "train", "two": "train"})
    (root / "mvit/two.npy").unlink()
    np.save(root / "mvit/one.npy", np.array([[np.nan]] + [[1.0]] * (LINES - 1)))
    missing = [each.features is None for each in prepared(root, "mvit", vision)]
    assert missing == [True] + [False] * (LINES - 1) + [True] * LINES
    assert "'two', have no MViT file" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (np.zeros((LINES + 1, 3, 4)), "has 7 rows, and the transcript 6 lines"),
        (np.zeros(LINES), "in the shape"),
        (np.full((LINES, 3, 4), np.inf), "infinite"),
        (np.full((LINES, 1), None), "not a whole .npy file of numbers"),
        (np.zeros((LINES, 5)), "features of one size"),
    ],
)
def test_a_bad_mvit_file_is_refused(tmp_path, vision, rows, cause):
    root = make_corpus(tmp_path / "two games", {"one": "train", "two": "train"})
    np.save(root / "mvit/one.npy", rows)
    with pytest.raises(InputError, match=cause):
        prepared(root, "mvit", vision)


def test_an_untrained_pooler_is_not_used(tmp_path, corpus):
    name = tiny_vision_model(tmp_path / "vit", "vit")
    first, second = (
        ImageEncoder(name, "cpu").shots(corpus / "videos/one.mp4", [(1.0,)], lambda _: None)[1.0,]
        for _ in range(2)
    )
    assert first.shape == (8,)
    np.testing.assert_array_equal(first, second)


def test_a_text_model_is_refused_as_an_image_model(corpus, bert):
    with pytest.raises(InputError, match="image model could not be loaded"):
        prepared(corpus, "frames", {"frame_model": bert})


def test_a_damaged_store_entry_is_computed_again(corpus, vision, tmp_path):
    whole = prepared(corpus, "mvit", vision)
    (entry,) = (tmp_path / "store/features").glob("*.parquet")
    content = bytearray(entry.read_bytes())
    content[40] ^= 1
    entry.write_bytes(content)
    assert_same_features(prepared(corpus, "mvit", vision), whole)
