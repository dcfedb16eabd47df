"""The train and evaluate stages, and that commands take the same path to a model's input."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from models.core.folders import read_card, skipped_reason
from models.core.kinds import KINDS
from models.training import fit
from models.use.saved import SavedModel
from pipeline.base.machine import Machine
from pipeline.corpus.read import read_corpus
from pipeline.corpus.write import write_corpus_json
from pipeline.inputs import visual
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording import Details, read_recording
from pipeline.inputs.recording_corpus import game_recordings
from pipeline.results.answers.outcome import read_outcome
from stages import (
    evaluate,
    features,
    layout,
    players,
    pose,
    samples,
    scan,
    split,
    train,
    transcripts,
    windows,
)
from stages.params import Params
from stages.stored import stored_examples
from tests.helpers import ROOT
from tests.models.use.recordings import PLAYERS, meeting, replies

STORED = ROOT / "tests/stored/v1/corpus"


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WHOM_WORKERS", "1")


def prepared(corpus):
    content = {"corpus": str(corpus), "model": {"kind": "turns"}, "train": {"epochs": 1}}
    params = Params.model_validate(content)
    for stage in (scan, transcripts, split, samples, pose, players, windows, features):
        stage.run(params)
    return params


def test_stored_examples_are_those_that_a_command_makes():
    params, corpus = prepared(STORED), read_corpus(STORED)
    (staged,) = stored_examples("sti", params.samples, "test")
    games = [game for game in corpus.games if game.split == "test"]
    direct = prepare_examples(
        game_recordings(corpus, games), "sti", params.data, "keypoints", Machine(workers=1)
    )
    assert len(staged) == len(direct) > 0
    for one, other in zip(staged, direct, strict=True):
        assert (one.sample, one.rules, vars(one.conversation)) == (
            other.sample,
            other.rules,
            vars(other.conversation),
        )
        np.testing.assert_equal(vars(one.window), vars(other.window))


def test_several_corpora_are_recorded_and_scored_apart_and_turns_is_trained_once(
    tmp_path, monkeypatch, capsys
):
    for count, name in enumerate(("made", "real"), 1):
        root, rows = tmp_path / "all" / name, ["game,players,split"]
        for part in ("train", "val", "test"):
            talk = replies(4 * count, np.random.default_rng(0))
            meeting(root / "transcripts" / f"{name}-{part}.txt", talk)
            rows.append(f"{name}-{part},{'|'.join(PLAYERS)},{part}")
        (root / "games.csv").write_text("\n".join(rows))
        write_corpus_json(root, synthetic=name == "made")
    params, fitted, real_fit = prepared(tmp_path / "all"), [], fit.fit
    monkeypatch.setattr(fit, "fit", lambda *given: fitted.append(1) or real_fit(*given))
    train.run(params, "sti")
    evaluate.run(params, "sti")

    seen = read_card(layout.MODEL / "sti").trained_on
    assert len(fitted) == 1 and "Training on cpu" in capsys.readouterr().err
    assert [(each.name, each.synthetic) for each in seen.sources] == [
        ("made", True),
        ("real", False),
    ]
    assert seen.val_games == ["made-val", "real-val"]
    outcome = read_outcome(layout.EVALUATION / "sti/outcome.json")
    (model,) = outcome.scores
    assert {name: rows[model]["n"] for name, rows in outcome.corpora.items()} == {
        "made": 4,
        "real": 8,
    }
    metrics = json.loads((layout.EVALUATION / "sti/metrics.json").read_text())
    assert metrics["corpora"]["real"]["accuracy"] == outcome.corpora["real"][model]["accuracy"]


def test_a_task_that_the_kind_does_not_do_is_skipped(monkeypatch):
    monkeypatch.setitem(KINDS, "turns", replace(KINDS["turns"], tasks=("sti",)))
    train.run(Params.model_validate({"corpus": "none", "model": {"kind": "turns"}}), "mpp")
    assert "does not do this task" in skipped_reason(layout.MODEL / "mpp")


def test_a_model_trained_under_the_authors_rules_predicts_with_their_buffer(tmp_path, monkeypatch):
    corpus = shutil.copytree(STORED, tmp_path / "corpus")
    params, roster = prepared(corpus), train.scanned_roster(layout.SCAN)
    monkeypatch.setattr(train, "scanned_roster", lambda _: replace(roster, rules="mmsi"))
    train.run(params, "sti")

    buffers, find = [], visual.find_players

    def spy(tracks, game, anchors, settings, *rest):
        buffers.append(settings.buffer)
        return find(tracks, game, anchors, settings, *rest)

    monkeypatch.setattr(visual, "find_players", spy)
    game = read_corpus(corpus).games[0]
    details = Details(players=game.players, poses=corpus / "poses/game-01.json.gz", pose_fps=2.5)
    recording = read_recording(corpus / "transcripts/game-01.txt", details)
    card = SavedModel(layout.MODEL).cards["sti"]
    visual.find_poses([recording], card.data, recording.rules_with(card.rules), Machine(workers=1))
    assert (params.players.buffer, buffers) == ("last_seen", ["reference"])
