"""A killed transcription, and a GPU that fails, with stand-ins for the networks."""

import json
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

from pipeline.talk.speech import store
from pipeline.talk.speech.sound import RATE, TICK
from tests.helpers import lacking
from tests.pipeline.talk.speech.sounds import MACHINE, TINY, write_wav

MINUTES = 4


@pytest.fixture(autouse=True)
def speech_extra():
    if not find_spec("faster_whisper"):
        lacking("requirements-speech.txt")


class Networks:
    """They hear one voice throughout, count the seconds that they are given, and can be killed."""

    def __init__(self, monkeypatch):
        from pipeline.talk.speech import transcriber

        self.seconds, self.killed_in = {"voices": 0, "words": 0}, None
        self.settings, self.segmenter, self.recogniser = TINY, self, self
        monkeypatch.setattr(transcriber, "detect_speech", lambda *_: [])
        run = transcriber.Transcriber.__call__
        monkeypatch.setattr(store, "_transcriber", lambda *_: lambda *given: run(self, *given))

    def count(self, job, seconds):
        self.seconds[job] += seconds
        if self.killed_in == job and self.seconds[job] > MINUTES * 30:
            self.killed_in = None
            raise KeyboardInterrupt

    def windows(self, sound, starts):
        for start in starts:
            self.count("voices", starts.step * TICK)
            speaking = np.tile(np.float32([0.9, 0, 0]), (500, 1))
            yield SimpleNamespace(start=start, samples=np.zeros(10 * RATE), speaking=speaking)

    def voiceprint(self, samples):
        return np.float32([0.6, 0.8])

    def words(self, sound, ticks, speech, language):
        from pipeline.talk.speech.words import HeardWord

        self.count("words", len(ticks) * TICK)
        return "en", [HeardWord(int(tick), int(tick) + 9, f" {tick}.") for tick in ticks[::500]]


@pytest.mark.parametrize("job", ["voices", "words"])
def test_a_killed_transcription_does_at_most_a_minute_again(tmp_path, monkeypatch, job):
    recording = write_wav(tmp_path / "a.wav", np.zeros(MINUTES * 60 * RATE))
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "unbroken"))
    unbroken = Networks(monkeypatch)
    expected = store.transcript_for(recording, None, TINY, MACHINE).read_text()

    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "killed"))
    killed = Networks(monkeypatch)
    killed.killed_in = job
    with pytest.raises(KeyboardInterrupt):
        store.transcript_for(recording, None, TINY, MACHINE)
    assert store.transcript_for(recording, None, TINY, MACHINE).read_text() == expected
    assert 0 < sum(killed.seconds.values()) - sum(unbroken.seconds.values()) <= 60
    assert not list(tmp_path.rglob("*.steps"))


@pytest.mark.parametrize("device", ["auto", "cuda:1"])
def test_a_gpu_without_cublas_gives_way_to_the_cpu(tmp_path, monkeypatch, capsys, device):
    from pipeline.talk.speech import words

    def encode(features):
        raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    def load(folder, kind, *_):
        languages = ["en"] * (kind == "cpu")
        model = SimpleNamespace(n_mels=80)
        return SimpleNamespace(encode=encode, model=model, supported_languages=languages)

    monkeypatch.setattr(words, "WhisperModel", load)
    monkeypatch.setattr(words.ctranslate2, "get_cuda_device_count", lambda: 2)
    words.Recogniser(tmp_path, device, 1).check_language("en")
    assert "cannot use the GPU (Library libcublas.so.12" in capsys.readouterr().err


def test_the_cublas_that_pip_installed_is_loaded_before_the_gpu_is_used(tmp_path, monkeypatch):
    from pipeline.talk.speech import words

    (library := tmp_path / "nvidia/cublas/lib/libcublas.so.12").parent.mkdir(parents=True)
    library.touch()
    loaded = []
    model = SimpleNamespace(encode=lambda _: loaded.append("GPU"), model=SimpleNamespace(n_mels=80))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(words, "ctypes", SimpleNamespace(CDLL=loaded.append))
    monkeypatch.setattr(words, "WhisperModel", lambda *_: model)
    words.Recogniser(tmp_path, "cuda", 1)
    assert loaded == [str(library), "GPU"]


@pytest.mark.parametrize("given", [None, "de"])
def test_only_a_guessed_language_gets_a_warning(tmp_path, capsys, given):
    about = {"request": {"language": given, "speakers": None}, "language": "de"}
    content = {"speech": about, "segments": [{"speaker": "Speaker 1"}]}
    (path := tmp_path / "a.json").write_text(json.dumps(content))
    store.check_transcript(path, "a.wav")
    assert ("taken to be 'de'" in capsys.readouterr().err) == (given is None)
