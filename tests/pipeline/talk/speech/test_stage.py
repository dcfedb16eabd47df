"""The `speech` stage and those beside it, with a stand-in for the networks."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from pipeline.base.errors import InputError
from pipeline.talk.speech import store
from pipeline.talk.transcripts.table import load_utterances
from pipeline.talk.transcripts.types import Line
from stages import layout, scan, speech, transcripts
from stages.params import Params
from tests.pipeline.talk.speech.sounds import write_wav

LINES = [Line(1, 0, 1, "Speaker 1", "Did you see it?"), Line(2, 1, 2, "Speaker 2", "No, Ann.")]


class StandIn:
    def __init__(self):
        self.heard, self.killed_at = [], None

    def __call__(self, recording, speakers):
        if recording.stem == self.killed_at:
            raise KeyboardInterrupt
        self.heard.append((recording.stem, speakers))
        return SimpleNamespace(lines=LINES, language="en")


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


def test_a_voice_with_no_name_is_quoted(networks, capsys):
    Path("corpus/aliases.csv").write_text("alias,player\nSpeaker 1,Ann\n")
    run_stages()
    assert "Speaker 2 says 'No, Ann.' at 00:00:01" in capsys.readouterr().err
