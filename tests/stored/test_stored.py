"""What earlier versions stored still opens, and gives the answers that it gave then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import whom
from models.core.saving import load_model
from models.evaluation.scores import answer
from pipeline.base.machine import load_machine
from pipeline.corpus.read import read_corpus
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording_corpus import game_recordings
from pipeline.people.pose.tracks import read_tracks
from pipeline.results.answers.table import read_predictions
from pipeline.talk.transcripts.run import read_utterances
from pipeline.talk.transcripts.table import load_utterances
from stages import layout
from stages.cli import app
from stages.params import load_params
from stages.stored import stored_examples

HERE = Path(__file__).parent
STUDIES = sorted(path.parent.name for path in HERE.glob("*/params.yaml"))
KINDS = {"v1": ("pointer", "paper")} | dict.fromkeys(("v2", "v3"), ("pointer", "paper", "reader"))
each_model = pytest.mark.parametrize(
    ("study", "kind"),
    [(study, kind) for study in STUDIES for kind in KINDS[study]],
)


@pytest.fixture(autouse=True)
def in_the_study(study, monkeypatch):
    monkeypatch.chdir(HERE / study)


def assert_same_answers(kind, examples):
    then = read_predictions(Path(kind) / "predictions.parquet")
    now = answer(load_model(Path(kind) / "sti"), examples)
    assert len(now) == len(then) > 0
    for new, old in zip(now, then, strict=True):
        np.testing.assert_allclose(new.probabilities, old.probabilities, atol=1e-4)


@each_model
def test_a_stored_model_answers_the_same_from_stored_tables(kind):
    assert_same_answers(kind, *stored_examples("sti", load_params().samples, "test"))


@each_model
def test_a_stored_model_answers_the_same_from_the_stored_corpus(kind):
    params = load_params(layout.PARAMS)
    corpus = read_corpus(params.corpus_folder)
    games = [game for game in corpus.games if game.split == "test"]
    assert_same_answers(
        kind,
        prepare_examples(
            game_recordings(corpus, games), "sti", params.data, "keypoints", load_machine()
        ),
    )


@pytest.mark.parametrize("study", STUDIES)
def test_stored_lines_and_tracks_open():
    corpus = read_corpus(Path("corpus"))
    assert load_utterances(layout.TRANSCRIPTS) == read_utterances(corpus)
    for game in corpus.games:
        tracks = read_tracks(layout.POSE / f"{game.name}.parquet")
        assert len(set(tracks.track)) >= len(game.players)


@pytest.mark.parametrize("study", ["v2"])
@pytest.mark.parametrize("kind", KINDS["v2"])
@pytest.mark.parametrize("command", ["evaluate", "predict"])
def test_stored_models_of_every_task_give_the_files_that_they_gave(command, kind, tmp_path):
    """v2-tasks holds PCR and MPP models from the same release as v2, and a synthetic transcript."""
    frozen, output = HERE / "v2-tasks", tmp_path / "now.csv"
    model = shutil.copytree(frozen / kind, tmp_path / "model")
    shutil.copytree(Path(kind) / "sti", model / "sti")
    corpus = shutil.copytree("corpus", tmp_path / "corpus")
    transcript = shutil.copy(frozen / "game-01.txt", corpus / "transcripts")
    poses = ["--poses", corpus / "poses/game-01.json.gz", "--pose-fps", 2.5]
    arguments = {
        "evaluate": [corpus, "--predictions", output],
        "predict": [transcript, *poses, "--players", "Fay|Zoe|Finn|Ben", "-o", output],
    }[command]
    CliRunner().invoke(app, [*map(str, [command, model, *arguments])], catch_exceptions=False)
    then, now = map(with_a_column_per_answer, (frozen / kind / f"{command}.csv", output))
    pd.testing.assert_frame_equal(now[then.columns], then, atol=2e-4)


@pytest.mark.parametrize("study", ["v3"])
def test_stored_reply_links_are_given_again_and_counted_as_they_were():
    then = pd.read_csv("answers.csv").query("task == 'sti'")
    now = whom.predict("corpus", model="reader", all_lines=True)
    assert then.answered.between(0.01, 0.99).any()
    np.testing.assert_allclose(now.answered, then.answered, atol=2e-4)
    people = pd.read_csv("people.csv")
    counted = whom.network("answers.csv").people[people.columns]
    pd.testing.assert_frame_equal(counted, people, check_dtype=False)


def with_a_column_per_answer(path):
    table = pd.read_csv(path)
    if "probabilities" not in table:
        return table
    return table.join(pd.DataFrame([*map(json.loads, table.pop("probabilities").fillna("{}"))]))
