"""The real `dvc repro`, and what it re-runs."""

import csv
import json
import re
import shutil

import pytest

from pipeline.base.video.frames import sample_frames
from pipeline.base.video.writer import write_video
from pipeline.talk.samples.types import TASKS
from tests.helpers import run, whom
from tests.stages.study.studies import repro, repro_here, set_params

TRAINING = {"train@sti", "train@pcr", "train@mpp"}
# The skipped tasks write the same bytes again, so their evaluation follows only changed data.
SCORING = {"evaluate@sti", "report"}
ALL_SCORING = SCORING | {"evaluate@pcr", "evaluate@mpp"} | {f"baseline@{task}" for task in TASKS}


def test_a_second_run_only_scans_whatever_the_workers(study):
    assert repro(study, env={"WHOM_WORKERS": "7"})[0] == {"validate", "scan"}
    assert not (study / "data" / "demo" / "games.csv").exists()


def test_a_learning_rate_re_runs_only_training(study):
    set_params(study, {"train.learning_rate": 0.01})
    assert repro_here(study) == {"validate", "scan"} | TRAINING | SCORING


def test_a_window_length_re_runs_windows_but_not_poses(study):
    set_params(study, {"windows.length": 1})
    ran = repro_here(study)
    assert ran - {"features"} == {"validate", "scan", "windows"} | TRAINING | ALL_SCORING


def test_a_transcript_re_runs_the_text_but_not_poses(study):
    path = study / "corpus" / "transcripts" / "game-03.txt"
    path.write_text(path.read_text().replace("take it?", "take my card."))
    ran = repro_here(study)
    text = {"validate", "scan", "transcripts", "lips", "samples", "windows"}
    assert ran - {"features"} == text | TRAINING | ALL_SCORING


def test_an_added_video_is_the_only_one_processed(study, tmp_path):
    corpus = study / "corpus"
    frames = [frame for _, frame in sample_frames(corpus / "videos" / "game-01.mp4", 2.5)]
    write_video(corpus / "videos" / "new #1.mp4", frames[:8], 2.5)
    shutil.copy(corpus / "transcripts" / "game-01.txt", corpus / "transcripts" / "new #1.txt")
    games = (corpus / "games.csv").read_text()
    (corpus / "games.csv").write_text(games + games.splitlines()[1].replace("game-01", "new #1"))
    ran, output = repro(study, env={"WHOM_CACHE": str(tmp_path / "empty store")})
    assert {"scan", "pose", "players", "windows"} | TRAINING | SCORING <= ran
    assert "demo" not in ran
    assert "pose: 1 of 6 to process" in output
    assert "new #1" in (study / "results" / "report.html").read_text().split("Lines outside")[1]


def test_anchors_re_run_players_but_not_pose(study):
    player = next(csv.DictReader((study / "corpus" / "games.csv").open()))["players"].split("|")[0]
    (study / "corpus" / "anchors.csv").write_text(
        f"game,time,player,x,y\ngame-01,0,{player},640,300\n"
    )
    result = run("dvc", "repro", "players", cwd=study)
    assert "Running stage 'players'" in result.stdout
    assert "Running stage 'pose'" not in result.stdout


def test_a_bad_setting_stops_the_run_at_once(study):
    set_params(study, {"pose.fps": 5, "train.epoch": 3})
    ran, output = repro(study, check=False)
    assert ran == {"validate"}
    assert "train.epoch is not a setting. Did you mean epochs?" in output


def test_dvc_shows_the_metrics_and_plots(study):
    assert "accuracy" in run("dvc", "metrics", "show", cwd=study).stdout
    run("dvc", "plots", "show", cwd=study)
    assert "val_accuracy" in (study / "dvc_plots" / "index.html").read_text()
    set_params(study, {"train.seed": 1})
    repro_here(study)
    run("dvc", "plots", "diff", cwd=study)
    page = (study / "dvc_plots" / "index.html").read_text()
    assert len(re.findall(r"<img src=.*sti_confusion\.png", page)) == 2


def test_whom_evaluate_agrees_with_the_stage(finished, tmp_path):
    sheet, results = tmp_path / "predictions.csv", finished / "results"
    result = whom(
        "evaluate", results / "model", finished / "corpus", "--json", "--predictions", sheet
    )
    scores = json.loads(result.stdout)
    staged = json.loads((results / "evaluate" / "sti" / "metrics.json").read_text())
    assert scores == {"sti": pytest.approx(staged | {"synthetic": True})}
    assert sheet.read_bytes() == (results / "evaluate" / "sti" / "predictions.csv").read_bytes()
    rows = list(csv.DictReader(sheet.open()))
    right = sum(row["label"] == row["predicted"] for row in rows)
    assert scores["sti"]["accuracy"] == pytest.approx(right / len(rows))
