import json
import sys
from dataclasses import replace

import numpy as np
import pytest

from models.core.card import Source, TrainedOn
from models.core.kinds import KINDS
from models.use.corpus_evaluation import evaluate_corpus
from models.use.saved import SavedModel
from pipeline.base.machine import Machine
from pipeline.base.skeleton import JOINT
from pipeline.corpus.read import read_corpus
from pipeline.inputs.recording import Details, read_recording
from pipeline.inputs.settings import DataSettings
from pipeline.inputs.visual import find_poses
from pipeline.sources.demo.build import build_demo, demo_scene
from pipeline.sources.demo.settings import DemoSettings
from pipeline.talk.transcripts.read import read_transcript
from tests.helpers import ROOT, run
from tests.models.tiny import tiny_language_model
from tests.models.use.recordings import meeting, untrained
from whom import InputError, predict

SETTINGS = DemoSettings(games=1, rendered_games=0, lines=24)


@pytest.fixture(scope="module")
def posed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("posed")
    build_demo(folder / "corpus", SETTINGS)
    language = tiny_language_model(folder / "bert")
    data = {"samples": {"context_before": 1}, "windows": {"length": 2.0}}
    model = untrained(
        folder / "model", kind="pointer", language_model=language, visual="keypoints", data=data
    )
    corpus = read_corpus(folder / "corpus")
    files = {"poses": corpus.poses["game-01"], "pose_fps": 2.5}
    return model, corpus, corpus.transcripts["game-01"], files


def test_answers_are_those_of_evaluate(posed):
    model, corpus, transcript, files = posed
    players = corpus.games[0].players
    table = predict(transcript, model=model, players=players, **files)
    table = table[table.label.isin(players)].sort_values("task", ascending=False, kind="stable")
    _, answers = evaluate_corpus(SavedModel(model), corpus, "all")
    assert len(answers) > 10
    assert table.label.tolist() == [players[each.label] for each in answers]
    np.testing.assert_allclose(
        [list(each.values()) for each in table.probabilities],
        [each.probabilities[:-1] for each in answers],
        atol=1e-5,
    )


def test_poses_and_the_offset_reach_the_model(posed, capsys):
    model, corpus, transcript, files = posed
    blind, seen, late = (
        predict(transcript, model=model, players=corpus.games[0].players, **options).confidence
        for options in ({}, files, files | {"offset": 3.0})
    )
    assert not np.allclose(seen, blind) and not np.allclose(seen, late)
    assert capsys.readouterr().err.count("here has only the text") == 1


def test_a_model_whose_poses_are_extra_speaks_only_of_how_it_learnt_them(posed, monkeypatch):
    model, corpus, transcript, files = posed
    monkeypatch.setitem(KINDS, "pointer", replace(KINDS["pointer"], poses_are_extra=True))
    saved = SavedModel(model)
    sti, pcr = saved.cards.values()
    simulated = TrainedOn(corpus="a", sources=[Source(name="a", synthetic_poses=True)])
    saved.cards = {
        "sti": sti.model_copy(update={"trained_on": simulated}),
        "pcr": pcr.model_copy(update={"model": pcr.model.model_copy(update={"visual": "none"})}),
    }
    blind, seen = (
        " ".join(saved.check(read_recording(transcript, details)))
        for details in (Details(), Details(players=corpus.games[0].players, **files))
    )
    assert "poses" not in blind
    assert "simulated keypoints" in seen and "text alone" not in seen


def test_anchors_stand_in_for_the_order(posed, tmp_path):
    model, corpus, transcript, files = posed
    scene = demo_scene(SETTINGS, 0)
    said = [(line.speaker, line.text) for line in read_transcript(transcript)][:-1]
    assert list(dict.fromkeys(name for name, _ in said)) != list(scene.names)
    transcript = meeting(tmp_path / "a.vtt", said)
    noses = scene.keypoints[0, :, JOINT["nose"]]
    rows = [f"0,{name},{x},{y}" for name, (x, y) in zip(scene.names, noses, strict=True)]
    (anchors := tmp_path / "anchors.csv").write_text("\n".join(["time,player,x,y", *rows[:2]]))
    with pytest.raises(InputError, match="left to right"):
        predict(transcript, model=model, anchors=anchors, **files)

    anchors.write_text("\n".join(["time,player,x,y", *rows[:3]]))
    found = []
    for options in ({"anchors": anchors}, {"players": corpus.games[0].players}):
        recording = read_recording(transcript, Details(**options, **files))
        order = [recording.game.players.index(name) for name in scene.names]
        (players,) = find_poses([recording], DataSettings(), "whom", Machine(workers=1)).values()
        found.append(players.poses.keypoints[:, order])
    np.testing.assert_array_equal(*found)


def test_the_last_check_comes_before_torch(posed, tmp_path):
    model, corpus, transcript, _ = posed
    (broken := tmp_path / "poses.json").write_text(json.dumps([{"image_id": "0.jpg"}]))
    script = (
        "import sys\nfrom whom import InputError, predict\n"
        "try: predict(sys.argv[2], model=sys.argv[1], poses=sys.argv[3],"
        "pose_fps=5, players=sys.argv[4])\n"
        "except InputError as error: print('torch' in sys.modules, error)"
    )
    players = "|".join(corpus.games[0].players)
    done = run(sys.executable, "-c", script, model, transcript, broken, players, cwd=ROOT)
    assert done.stdout.startswith(f"False {broken}")
