"""From one synthetic video with sound to answers, through the real networks."""

import csv
import io

import numpy as np
import pytest
from typer.testing import CliRunner

from benchmarks.spoken_game import simulate_spoken_game, write_spoken_video
from pipeline.base.errors import InputError
from pipeline.inputs import recording_media
from pipeline.talk.transcripts.write import write_transcript
from stages.cli import app
from tests.models.tiny import tiny_language_model
from tests.models.use.recordings import untrained
from tests.pipeline.talk.speech.sounds import TINY, need_speech_models


@pytest.fixture(scope="module")
def scene_in(tmp_path_factory):
    need_speech_models()
    folder, rng = tmp_path_factory.mktemp("spoken"), np.random.default_rng(1)
    game = simulate_spoken_game(20, rng)
    write_spoken_video(folder / "game.mp4", game, rng)
    write_transcript(folder / "true.vtt", [turn.line for turn in game.scene.turns])
    voices = dict.fromkeys(turn.line.speaker for turn in game.scene.turns)
    rows = [f"Speaker {number},{name}" for number, name in enumerate(voices, 1)]
    (folder / "aliases.csv").write_text("\n".join(["alias,player", *rows]))
    language = tiny_language_model(folder / "bert")
    untrained(folder / "model", kind="pointer", language_model=language, visual="keypoints")
    return game.scene, folder


@pytest.fixture
def scene(scene_in, monkeypatch):
    monkeypatch.chdir(scene_in[1])
    monkeypatch.setenv("WHOM_WORKERS", "1")
    monkeypatch.setattr(recording_media, "SpeechSettings", lambda: TINY)
    return scene_in[0]


def whom(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_predict_needs_the_video_alone(scene):
    rows = list(csv.DictReader(io.StringIO(whom("predict", "model", "game.mp4").stdout)))
    voices = {"Speaker 1", "Speaker 2", "Speaker 3"}
    assert {row["speaker"] for row in rows} == voices
    asked = [row for row in rows if "you" in row["text"].lower()]
    assert asked and all(row["predicted"] in voices - {row["speaker"]} for row in asked)


def test_the_ready_model_answers_each_line_of_a_video(scene, ready_model):
    rows = list(csv.DictReader(io.StringIO(whom("predict", "game.mp4").stdout)))
    voices = {"Speaker 1", "Speaker 2", "Speaker 3"}
    assert {row["speaker"] for row in rows} == voices
    lines = [row for row in rows if row["task"] == "sti"]
    assert {int(row["line"]) for row in lines} == set(range(1, int(rows[-1]["line"]) + 1))
    assert {row["predicted"] for row in lines} - {"Everyone", "Nobody"} == voices
    assert all(row["predicted"] != row["speaker"] for row in lines)


def test_aliases_name_the_voices_and_lips_their_bodies(scene):
    done = whom("predict", "model", "game.mp4", "--aliases", "aliases.csv")
    assert "Speaker" not in done.stdout
    for place, name in enumerate(scene.names, 1):
        assert f"no. {place} from the left: {name} (sure" in done.stderr


def test_players_without_aliases_are_refused_with_a_line_of_each_voice(scene):
    with pytest.raises(InputError, match=r"Speaker 1 says .*Speaker 3 says .*--aliases"):
        whom("predict", "model", "game.mp4", "--players", "|".join(scene.names))


def test_an_offset_is_refused_for_a_videos_own_sound(scene):
    with pytest.raises(InputError, match="on its own clock"):
        whom("predict", "model", "game.mp4", "--offset", "2")


def test_a_reversed_order_is_caught_and_gets_a_page_to_settle_it_on(scene, scene_in):
    command = ("review", "model", "true.vtt", "--video", "game.mp4", "--players")
    page = scene_in[1] / "review.html"
    assert "Lips disagree" not in whom(*command, "|".join(scene.names)).stderr
    assert "Lips disagree" not in page.read_text() and 'data-view="who" ' in page.read_text()
    warned = whom(*command, "|".join(scene.names[::-1])).stderr
    assert f"By the lips it is {'|'.join(scene.names)}." in warned
    assert "Lips disagree" in page.read_text()


def test_track_checks_the_order_by_lips_where_it_has_a_transcript(scene, tmp_path):
    command = ("track", "game.mp4", "--players", "|".join(scene.names[::-1]))
    command += ("-o", str(tmp_path / "poses.parquet"))
    assert "Lips disagree" not in whom(*command).stderr
    assert "Lips disagree" in whom(*command, "--transcript", "true.vtt").stderr
