from pathlib import Path

import numpy as np
import pytest

from benchmarks.spoken_game import RATE, say
from pipeline.base.errors import InputError
from pipeline.base.video.writer import write_video
from pipeline.talk.speech import store
from pipeline.talk.speech.store import transcript_for
from pipeline.talk.transcripts.read import read_transcript
from stages.commands.transcribe import transcribe
from tests.pipeline.talk.speech.sounds import MACHINE, TINY, need_speech_models, write_wav


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: write_video(path, [np.zeros((32, 32, 3), np.uint8)] * 3, 5), "has no sound"),
        (Path.touch, "is empty"),
        (lambda path: path.write_bytes(b"<html>Sign in</html>"), "not a recording"),
        (lambda path: None, "no such recording"),
    ],
)
def test_what_cannot_be_heard_is_refused_with_its_cause(tmp_path, make, cause):
    make(path := tmp_path / "a.mp4")
    with pytest.raises(InputError, match=f"a.mp4: .*{cause}"):
        transcript_for(path, None, TINY, MACHINE)


def test_without_the_extra_the_error_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[speech\]"'):
        transcript_for(write_wav(tmp_path / "a.wav", np.zeros(100)), None, TINY, MACHINE)


def test_a_corrected_transcript_is_not_replaced(tmp_path):
    (output := tmp_path / "a.txt").write_text("Ann (00:01): Hello.\n")
    with pytest.raises(InputError, match="--overwrite"):
        transcribe([write_wav(tmp_path / "a.wav", np.zeros(100))], output)


def melody():
    times = np.arange(8000) / 16_000
    notes = [
        np.exp(-3 * times) * sum(np.sin(2 * np.pi * pitch * n * times) / n for n in (1, 1.5, 2, 3))
        for pitch in (262, 330, 392, 330, 294, 349, 440, 392) * 2
    ]
    return np.concatenate(notes) / 5


@pytest.mark.parametrize("samples", [np.zeros(80_000), melody()], ids=["silence", "music"])
def test_no_sentence_is_made_up(tmp_path, samples):
    need_speech_models()
    with pytest.raises(InputError, match="no speech was found"):
        transcript_for(write_wav(tmp_path / "a.wav", samples), None, TINY, MACHINE)


def test_two_voices_give_the_lines_of_this_method_version(tmp_path):
    """If these lines change, raise `METHOD_VERSION`."""
    need_speech_models()
    said = ["Did you take my card from the table?", "I think she is lying about the money."] * 2
    samples = np.random.default_rng(0).normal(0, 0.002, 15 * RATE)
    for number, text in enumerate(said):
        speech = say(text, number % 2)
        samples[round((1 + 3.5 * number) * RATE) :][: len(speech)] += speech
    transcribe([write_wav(tmp_path / "a.wav", samples, RATE)], tmp_path / "a.vtt", model=TINY.model)
    lines = read_transcript(tmp_path / "a.vtt")
    assert store.METHOD_VERSION == 2
    assert [line.speaker for line in lines] == ["Speaker 1", "Speaker 2"] * 2
    assert [line.text for line in lines] == said
    assert [line.start for line in lines] == pytest.approx([1, 4.5, 8, 11.5], abs=0.4)


@pytest.mark.parametrize("layout", ["files", "channels"])
def test_people_who_talk_at_once_into_their_own_microphones_are_both_heard(tmp_path, layout):
    need_speech_models()
    said = {"Ann": "Did you take my card from the table?", "Bob": "I think she is lying about it."}
    voices = np.zeros((2, 12 * RATE))
    for person, text in enumerate(said.values()):
        for start in (1 + 3 * person, 8 + person / 2):
            speech = say(text, person)
            voices[person, round(start * RATE) :][: len(speech)] = speech
    tracks = voices + 0.18 * voices[::-1] + np.random.default_rng(0).normal(0, 0.001, voices.shape)
    if layout == "files":
        for name, track in zip(said, tracks, strict=True):
            write_wav(tmp_path / f"monday/monday_{name}.wav", track, RATE)
        transcribe([tmp_path / "monday"], tmp_path / "a.csv", model=TINY.model)
    else:
        both = write_wav(tmp_path / "a.wav", tracks, RATE)
        transcribe([both], tmp_path / "a.csv", players="Ann|Bob", model=TINY.model)
    lines = read_transcript(tmp_path / "a.csv")
    assert [(line.speaker, line.text) for line in lines] == [*said.items()] * 2


def test_files_of_different_lengths_are_not_taken_for_one_conversation(tmp_path):
    need_speech_models()
    files = [write_wav(tmp_path / f"{n}.wav", np.zeros(n * 16_000)) for n in (1, 5)]
    with pytest.raises(InputError, match=r"1.wav: it is 4 s shorter than 5.wav.*microphones each"):
        transcript_for(files, None, TINY, MACHINE)
    with pytest.raises(InputError, match="no speech was found"):
        transcribe(files, tmp_path / "a.csv", microphones="each", model=TINY.model)
