"""A recording in which only one person speaks."""

import numpy as np

import whom
from tests.models.use.recordings import meeting
from tests.pipeline.talk.speech.sounds import write_wav


def test_one_voice_is_answered_as_talking_to_a_listener(model, tmp_path, monkeypatch, capsys):
    heard = meeting(tmp_path / "heard.vtt", [("Speaker 1", "Did you see it?")])
    monkeypatch.setattr("pipeline.inputs.recording_media.transcript_for", lambda *_: heard)
    write_wav(tmp_path / "memo.wav", np.zeros(100))
    (chances,) = whom.predict(tmp_path / "memo.wav", model=model).probabilities
    assert set(chances) == {"Speaker 1", "Listener"}
    assert "only one voice was heard" in capsys.readouterr().err
