"""Against what the authors' own code made of the games in mmsi-layout."""

import json

import numpy as np
import pytest
import torch
from scipy.special import log_softmax
from transformers import AutoModel

from models.core.batched_model import logits_of
from models.core.language import load_tokenizer
from models.core.saving import load_model
from models.paper.poses import speaker_view
from models.paper.text import NumberTemplater, spell
from models.use.checkpoint_import import import_checkpoint
from models.use.corpus_evaluation import evaluate_corpus
from models.use.saved import SavedModel
from pipeline.base.skeleton import JOINT
from pipeline.corpus.read import read_corpus
from pipeline.sources.importers.mmsi import import_mmsi
from pipeline.talk.samples.types import TASKS
from tests.pipeline.sources.importers.releases import examples_of

BERT = "google-bert/bert-base-uncased"


@pytest.fixture(scope="module")
def corpus(data, tmp_path_factory):
    return read_corpus(*import_mmsi(data / "mmsi-layout", tmp_path_factory.mktemp("mmsi")))


@pytest.fixture(scope="module")
def examples(corpus):
    return [example for task in TASKS for example in examples_of(corpus, task)]


@pytest.fixture(scope="module")
def expected(data):
    lines = (data / "mmsi-layout/expected/samples.jsonl").read_text().splitlines()
    assert len(lines) == 50
    return [json.loads(line) for line in lines]


def test_samples_and_token_ids_are_the_authors(examples, expected):
    templater = NumberTemplater(load_tokenizer(BERT), 512)
    for example, theirs in zip(examples, expected, strict=True):
        sample = example.sample
        assert (sample.task, sample.label) == (theirs["task"], theirs["label"])
        assert f"[Player{sample.speaker}]: {sample.text}" == theirs["target"]
        assert spell(templater.template(sample), range(6)) == theirs["input_ids"]


def test_windows_and_positions_are_the_authors(data, examples):
    with np.load(data / "mmsi-layout/expected/windows.npz") as stored:
        expected = np.concatenate([stored[task] for task in TASKS])
    for example, theirs in zip(examples, expected, strict=True):
        sample, everyone = example.sample, example.window.keypoints[..., :2]
        relative = everyone - everyone[sample.speaker, :, JOINT["nose"], None]
        np.testing.assert_allclose(relative, theirs[: sample.players, ::2], atol=1e-3)
        speaker, positions = speaker_view(example, steps=8, slots=6)
        np.testing.assert_allclose(speaker, theirs[sample.speaker, ::2], atol=1e-3)
        np.testing.assert_allclose(positions, theirs[:, 5, JOINT["nose"]], atol=1e-3)


def test_an_imported_checkpoint_gives_the_authors_logits(
    tmp_path, authors_weights, corpus, examples, expected
):
    language = AutoModel.from_pretrained(BERT).state_dict()
    weights = authors_weights | {f"convers_encoder.{key}": each for key, each in language.items()}
    torch.save({"model_name": "roberta, it says", "model": weights}, tmp_path / "model.pt")
    folder = import_checkpoint(tmp_path / "model.pt", tmp_path / "model", "pcr")
    (tmp_path / "model.pt").unlink()
    theirs = np.array([each["logits"] for each in expected])

    # The expected logits of all three tasks come from these same weights.
    model = load_model(folder)
    np.testing.assert_allclose(logits_of(model, model.inputs(examples))[:, :6], theirs, atol=1e-3)

    _, answers = evaluate_corpus(SavedModel(tmp_path / "model", TASKS), corpus, "test")
    is_pcr = [each["task"] == "pcr" for each in expected]
    for answer, logits in zip(answers, theirs[is_pcr], strict=True):
        ours = np.log(answer.probabilities[:-1])
        np.testing.assert_allclose(ours, log_softmax(logits[: len(ours)]), atol=1e-3)
