"""The `speech` stage and those beside it, with a stand-in for the networks."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from pipeline.base.errors import InputError
from pipeline.inputs.recording import Details, read_recording
from pipeline.talk.speech import store
from pipeline.talk.transcripts.table import load_utterances
from pipeline.talk.transcripts.types import Line
from stages import layout, scan, speech, transcripts
from stages.commands.predict import model_and_sources
from stages.params import Params
from tests.pipeline.talk.speech.sounds import write_wav

LINES = [Line(1, 0, 1, "Speaker 1", "Did you see it?"), Line(2, 1, 2, "Speaker 2", "No, Ann.")]


class StandIn:
    def __init__(self):
        self.heard, self.killed_at = [], None

    def __call__(self, files, speakers, steps):
        (recording,) = files
        if recording.stem == self.killed_at:
            raise KeyboardInterrupt
        self.heard.append((recording.stem, speakers))
        return SimpleNamespace(lines=LINES, language="en", microphones=())


@pytest.fixture
def networks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "store"))
    for number, game in enumerate("ab"):
        write_wav(Path(f"corpus/videos/{game}.wav"), np.zeros(100 + number))
    Path("corpus/games.csv").write_text("game,players\na,Ann|Bob\nb,Ann|Bob\n")
    Path("corpus/aliases.csv").write_text("alias,player\nSpeaker 1,Ann\nSpeaker 2,Bob\n")
    stand_in = StandIn()
    monkeypatch.setattr(store, "_EXTRA", ())
    monkeypatch.setattr(store, "_transcriber", lambda *_: stand_in)
    return stand_in


def run_stages(**settings):
    for stage in (scan, speech, transcripts):
        stage.run(Params(corpus="corpus", speech=settings))
    return [(one.game, one.speaker, one.text) for one in load_utterances(layout.TRANSCRIPTS)]


def test_a_killed_run_keeps_the_recordings_that_it_finished(networks):
    networks.killed_at = "b"
    with pytest.raises(KeyboardInterrupt):
        run_stages()
    shutil.rmtree(layout.SPEECH)
    networks.killed_at = None
    assert run_stages()[:2] == [("a", 0, "Did you see it?"), ("a", 1, "No, [Player0].")]
    assert networks.heard == [("a", 2), ("b", 2)]


def test_a_transcript_added_later_takes_its_place(networks):
    run_stages()
    Path("corpus/transcripts").mkdir()
    Path("corpus/transcripts/a.txt").write_text("Bob (00:01): Corrected.\n")
    assert [row for row in run_stages() if row[0] == "a"] == [("a", 1, "Corrected.")]
    assert [path.name for path in layout.SPEECH.glob("*.json")] == ["b.json"]


def test_shared_transcripts_serve_without_the_recordings_until_settings_change(networks):
    first = run_stages()
    shutil.rmtree("corpus/videos")
    shutil.rmtree("store")
    assert run_stages() == first
    with pytest.raises(InputError, match="its recording is not on this machine"):
        run_stages(language="de")
    assert run_stages() == first


def test_another_revision_of_whisper_transcribes_again(networks):
    run_stages()
    run_stages(revision="973afd24965f72e36ca33b3055d56a652f456b4d")  # the default's own
    assert len(networks.heard) == 2
    run_stages(revision="older")
    assert len(networks.heard) == 4


def test_a_transcript_of_version_1_serves_only_while_its_recording_is_elsewhere(networks):
    first = run_stages()
    for path in layout.SPEECH.glob("*.json"):
        content = json.loads(path.read_text())
        request = content["speech"]["request"]
        del request["revision"], request["microphones"], content["speech"]["microphones"]
        request["method"] = 1
        path.write_text(json.dumps(content))
    Path("corpus/videos/a.wav").unlink()
    shutil.rmtree("store")
    assert run_stages() == first
    assert [game for game, _ in networks.heard] == ["a", "b", "b"]


def test_a_voice_with_no_name_is_quoted(networks, capsys):
    Path("corpus/aliases.csv").write_text("alias,player\nSpeaker 1,Ann\n")
    run_stages()
    assert "Speaker 2 says 'No, Ann.' at 00:00:01" in capsys.readouterr().err


def test_the_options_of_predict_reach_the_networks(networks, monkeypatch):
    def transcriber(settings, *_):
        def hear(files, speakers, steps):
            networks.heard = [[file.stem for file in files], speakers, settings.language]
            return SimpleNamespace(
                lines=LINES, language="de", microphones=("Speaker 1", "Speaker 2")
            )

        return hear

    monkeypatch.setattr(store, "_transcriber", transcriber)
    _, source, *others = model_and_sources(sorted(Path("corpus/videos").iterdir()))
    details = Details(players="Cy|Di", speakers=3, language="de", other_microphones=tuple(others))
    assert [line.speaker for line in read_recording(source, details).lines] == ["Cy", "Di"]
    assert networks.heard == [["a", "b"], 3, "de"]
