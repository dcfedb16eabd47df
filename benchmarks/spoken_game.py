"""A simulated game with synthetic voices and moving mouths, for tests of speech and lips."""

import json
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from pipeline.base.files import atomic_file
from pipeline.base.hub import HubModel
from pipeline.base.video.writer import write_video
from pipeline.sources.demo.draw import OUTFITS, Image, draw_frame
from pipeline.sources.demo.scene import Scene, act_out
from pipeline.sources.demo.talk import Absence, choose_names, line_times, simulate_talk
from pipeline.talk.transcripts.timing import display_ends

RATE = 22_050  # samples a second, of all three voices
VOICES = (
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_GB/cori/high/en_GB-cori-high",
)
_AUDIBLE = 0.02  # of the loudest sample
_FPS = 10
_SAMPLES = RATE // _FPS  # of a frame
_ROOM_NOISE = 0.002
_SYLLABLES_A_SECOND = (3.0, 4.5)
# Listeners laugh, so a moving mouth is not always the speaker's.
_LAUGHS = 0.05  # the chance that one listener does so during one line


@dataclass(frozen=True)
class SpokenGame:
    scene: Scene  # its lines have true ends
    samples: NDArray[np.float32]  # (sample,) at RATE


def simulate_spoken_game(lines: int, rng: np.random.Generator) -> SpokenGame:
    """A player for each voice. Nobody leaves, and nobody talks over anyone."""
    names = choose_names(len(VOICES), rng)
    outfits = tuple(OUTFITS[index] for index in rng.permutation(len(OUTFITS))[: len(names)])
    voices = rng.permutation(len(VOICES)).tolist()
    starts = line_times(lines + 1, rng)
    duration = starts[-1]
    nobody_leaves = Absence(0, 2 * duration, 3 * duration)
    samples = rng.normal(0, _ROOM_NOISE, round(duration * RATE)).astype(np.float32)
    turns = []
    for turn in simulate_talk(names, starts, nobody_leaves, rng):
        if turn.speaker is not None:
            speech = say(turn.line.text, voices[turn.speaker])
            samples[round(turn.line.start * RATE) :][: len(speech)] += speech
            end = round(turn.line.start + len(speech) / RATE, 2)
            turns.append(replace(turn, line=replace(turn.line, end=end)))
    return SpokenGame(act_out(names, outfits, turns, nobody_leaves, duration, _FPS, rng), samples)


def write_spoken_video(path: Path, game: SpokenGame, rng: np.random.Generator) -> None:
    by_frame = game.samples[: len(game.samples) // _SAMPLES * _SAMPLES].reshape(-1, _SAMPLES)
    scene = game.scene
    mouths = _mouths(scene, rng, by_frame.std(axis=1))
    frames = (
        draw_frame(zip(scene.outfits, poses, strict=True), mouths=openings)
        for poses, openings in zip(scene.keypoints, mouths, strict=True)
    )
    write_with_sound(path, frames, _FPS, game.samples, RATE)


def write_with_sound(
    path: Path, frames: Iterable[Image], fps: float, samples: NDArray, rate: int
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_video(silent := Path(scratch, "silent.mp4"), frames, fps)
        options = {"fflags": "+bitexact", "movflags": "+faststart"}
        with (
            atomic_file(path) as partial,
            av.open(str(silent)) as source,
            av.open(str(partial.absolute()), "w", "mp4", options) as output,
        ):
            pictures = output.add_stream_from_template(source.streams.video[0])
            sound = output.add_stream("aac", rate, layout="mono")
            for packet in source.demux():
                if packet.size:
                    packet.stream = pictures
                    output.mux(packet)
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
            frame.rate, frame.pts = rate, 0
            output.mux([*sound.encode(frame), *sound.encode()])


@cache
def say(text: str, voice: int) -> NDArray[np.float32]:
    """From the first audible sample to the last. The same text gives the same sound."""
    speaker, config = _load(VOICES[voice])
    parts = [part.audio_float_array for part in speaker.synthesize(text, config)]
    samples = np.concatenate(parts)
    audible = np.flatnonzero(np.abs(samples) > _AUDIBLE)
    return samples[audible[0] : audible[-1] + 1] / 2


@cache
def _load(name: str) -> tuple[Any, Any]:
    # Imported late, since benchmarks/lips.py runs without the speech extra.
    from onnxruntime import InferenceSession, SessionOptions
    from piper import PiperConfig, PiperVoice, SynthesisConfig

    files = [(f"{name}.onnx",), (f"{name}.onnx.json",)]
    folder = HubModel("rhasspy/piper-voices", None, files).folder()
    model, config = folder / f"{name}.onnx", folder / f"{name}.onnx.json"
    options = SessionOptions()
    options.intra_op_num_threads = 1  # a sum's rounding depends on how threads share it
    session = InferenceSession(model, options, ["CPUExecutionProvider"])
    voice = PiperVoice(session, PiperConfig.from_dict(json.loads(config.read_bytes())))
    return voice, SynthesisConfig(noise_scale=0, noise_w_scale=0)


def _mouths(scene: Scene, rng: np.random.Generator, loudness: NDArray) -> NDArray[np.float64]:
    """(frame, player) from 0, shut, to 1. A speaker's mouth follows each frame's `loudness`."""
    times = np.arange(len(scene.keypoints)) / scene.fps
    mouths = np.zeros(scene.keypoints.shape[:2])
    ends = display_ends([turn.line for turn in scene.turns])
    for turn, end in zip(scene.turns, ends, strict=True):
        during = (turn.line.start <= times) & (times < end)
        for player in range(len(scene.names)):
            if player == turn.speaker or rng.random() < _LAUGHS:
                syllables = (times[during] - turn.line.start) * rng.uniform(*_SYLLABLES_A_SECOND)
                widths = rng.uniform(0.5, 1, during.sum())
                mouths[during, player] = widths * np.sin(np.pi * syllables) ** 2
        if during.any():
            heard = loudness.take(np.flatnonzero(during), mode="clip")
            mouths[during, turn.speaker] = heard / heard.max()
    return mouths
