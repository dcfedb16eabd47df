"""A microphone each, with bands of noise for voices."""

import json
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from pipeline.corpus.types import Alias, Game
from pipeline.talk.speech.microphones import find_microphones, without_bleed
from pipeline.talk.speech.naming import microphone_names, named_in_order
from pipeline.talk.speech.sound import RATE, Sound
from pipeline.talk.speech.store import sound_files
from pipeline.talk.transcripts.types import Line

SECONDS_OF_TALK = [(1, 2, 3, 10), (4, 5, 10), (7, 8)]  # the first two overlap in second 10
BLEED = 10 ** (-15 / 20)


def voice(person):
    spectrum = np.fft.rfft(np.random.default_rng(person).normal(0, 0.1, 12 * RATE))
    bands = np.arange(len(spectrum)) // 3000 % 3 == person
    talks = np.isin(np.arange(12 * RATE) // RATE, SECONDS_OF_TALK[person])
    return np.fft.irfft(spectrum * bands) * talks


VOICES = np.array([voice(person) for person in range(3)])
EACH = [[1, BLEED, BLEED], [BLEED, 1, BLEED], [BLEED, BLEED, 1]]


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def recorded(gains, stack):
    """`gains` is (channel, person)."""
    sounds = [Sound(stack) for _ in gains]
    hiss = np.random.default_rng(9).normal(0, 1e-4, (len(gains), VOICES.shape[1]))
    for sound, samples in zip(sounds, np.array(gains) @ VOICES + hiss, strict=True):
        sound.write(0, samples)
    return sounds


@pytest.mark.parametrize(
    ("gains", "channels"),
    [
        (EACH, [0, 1, 2]),
        (np.eye(3), [0, 1, 2]),
        (np.array(EACH) * [[1], [0.1], [3]], [0, 1, 2]),
        ([[1, 1, 1], *EACH], [1, 2, 3]),
        ([*EACH, [BLEED] * 3, [0] * 3], [0, 1, 2]),
        ([[1, BLEED, 0], [BLEED, 1, 0]], [0, 1]),
    ],
    ids=["bleed", "no bleed", "gains", "with a mix", "silent person", "two channels"],
)
def test_each_person_s_microphone_is_found(stack, gains, channels):
    found = find_microphones(recorded(gains, stack))
    assert (found.channels, found.are_separate) == (channels, True)


@pytest.mark.parametrize(
    "gains",
    [[[1, 0.7, 0.5], [0.5, 0.7, 1]], [[1, 0.7, BLEED], [BLEED, 0.7, 1]], [[1, 1, 1]] * 2],
    ids=["spread", "one in the middle", "the same twice"],
)
def test_ordinary_stereo_stays_one_recording(stack, gains):
    assert not find_microphones(recorded(gains, stack)).are_separate


def test_bleed_goes_and_people_who_talk_at_once_stay(stack):
    sounds = recorded(EACH, stack)
    cleaned, active = without_bleed(sounds, find_microphones(sounds), stack)
    assert [tuple(np.flatnonzero(ticks[25::50])) for ticks in active] == SECONDS_OF_TALK
    assert cleaned[0].between(4.2, 5.8).std() < sounds[0].between(4.2, 5.8).std() / 5
    for person in (0, 1):
        own = VOICES[person, 10 * RATE : 11 * RATE]
        assert np.std(cleaned[person].between(10, 11) - own) < own.std() / 5


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["Ann.wav", "Jean-Luc Roy.wav"], ["Ann", "Jean-Luc Roy"]),
        (["2024-05-06_Ann_lav.wav", "2024-05-06_Zoë_lav.wav"], ["Ann", "Zoë"]),
        (["audioAnnLee11234567890.m4a", "audioBob21234567890.m4a"], ["Ann Lee", "Bob"]),
        (["ZOOM0001_Tr1.WAV", "ZOOM0001_Tr3.WAV"], ["Microphone 1", "Microphone 2"]),
        (["P1.wav", "P2.wav"], ["P1", "P2"]),
    ],
)
def test_names_come_from_the_files(files, names):
    assert microphone_names([(Path(file), 0) for file in files], [0, 1]) == names


@pytest.mark.parametrize(
    ("microphones", "players", "aliases", "speakers"),
    [
        (["Microphone 3", "Microphone 4"], "AB", [], ["A", "B"]),
        (["Microphone 1", "Microphone 3"], "ABC", [], ["A", "C"]),
        (["Microphone 1", "Microphone 4"], "ABC", [], ["Microphone 1", "Microphone 4"]),
        (["B", "A"], "AB", [], ["B", "A"]),
        (["left", "right"], "AB", [Alias("left", "B")], ["left", "right"]),
    ],
)
def test_players_take_unnamed_microphones_in_order(
    tmp_path, microphones, players, aliases, speakers
):
    (tmp_path / "t.json").write_text(json.dumps({"speech": {"microphones": microphones}}))
    lines = [Line(1, 0, 1, name, "Hi.") for name in microphones]
    named = named_in_order(tmp_path / "t.json", lines, Game("g", tuple(players)), aliases)
    assert [line.speaker for line in named] == speakers


def test_zoom_s_file_for_each_person_is_heard_in_place_of_its_video(tmp_path):
    (tmp_path / "Audio Record").mkdir()
    names = "audioAnn11234567890.m4a", "audioBob21234567890.m4a", "audioAnn11999999999.m4a"
    for file in (files := [tmp_path / "Audio Record" / name for name in names]):
        file.touch()
    assert sound_files(video := [tmp_path / "video1234567890.mp4"]) == files[:2]
    assert sound_files(video, "shared") == video
