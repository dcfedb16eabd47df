import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from pipeline.base.errors import InputError
from pipeline.corpus.write import write_corpus_json
from pipeline.results.answers.table import read_predictions
from stages.cli import app
from tests.helpers import ROOT
from tests.models.use.recordings import PLAYERS, meeting, replies
from whom import predict


def evaluate(*arguments):
    command = ["evaluate", *map(str, arguments), "--json"]
    return json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)["sti"]


def corpus_of(root, **games):
    rows = [f"{name},{'|'.join(PLAYERS)},test" for name in games]
    for name, questions in games.items():
        talk = replies(questions, np.random.default_rng(questions))
        meeting(root / "transcripts" / f"{name}.txt", talk)
    (root / "games.csv").write_text("\n".join(["game,players,split", *rows]))
    return root


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A study with its pulled work, and neither videos nor a store."""
    study = shutil.copytree(ROOT / "tests/stored/v1", tmp_path / "study")
    shutil.rmtree(study / "corpus/poses")
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "store"))
    monkeypatch.chdir(study)
    return study


def test_a_clone_without_videos_is_scored_with_its_pulled_poses(clone, tmp_path):
    staged = read_predictions(clone / "pointer/predictions.parquet")
    scores = evaluate("pointer", "corpus", "--predictions", tmp_path / "p.csv")
    assert scores["n_with_poses"] == scores["n"] == len(staged)
    table = predict("corpus", model="pointer").query("game == @staged[0].game and label.notna()")
    answered = dict(zip(table.line - 1, table.confidence, strict=True))
    assert [answered[each.line] for each in staged] == pytest.approx(
        [each.confidence for each in staged], abs=1e-4
    )


def test_poses_that_were_not_pulled_are_an_error(clone):
    shutil.rmtree(clone / "work/pose")
    with pytest.raises(InputError, match="dvc pull"):
        evaluate("pointer", "corpus")


def test_away_from_its_study_a_score_says_that_it_had_no_poses(clone):
    shutil.rmtree(clone / "work")
    assert evaluate("pointer", "corpus")["n_with_poses"] == 0
    assert "had no poses" in CliRunner().invoke(app, ["evaluate", "pointer", "corpus"]).stdout


def test_several_corpora_are_scored_apart(model, tmp_path):
    parts = {
        "real": corpus_of(tmp_path / "all/real", a=5, b=7),
        "made": corpus_of(tmp_path / "all/made", c=9),
    }
    write_corpus_json(parts["made"], synthetic=True)
    scores = evaluate(model, tmp_path / "all")
    assert scores["corpora"] == {name: evaluate(model, root) for name, root in parts.items()}
    assert (scores["n"], scores["corpora"]["real"]["n"]) == (21, 12)
    assert scores["corpora"]["made"]["synthetic"] and not scores["corpora"]["real"]["synthetic"]


@pytest.mark.parametrize("name", ["games.csv", "transcripts/a.txt"])
def test_predictions_never_replace_the_corpus(model, tmp_path, name):
    corpus = corpus_of(tmp_path / "corpus", a=3)
    before = (corpus / name).read_bytes()
    with pytest.raises(InputError, match="would be lost"):
        evaluate(model, corpus, "--predictions", corpus / name)
    assert (corpus / name).read_bytes() == before
