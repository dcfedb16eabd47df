"""A simulated game with sound, which whom must transcribe and match to bodies by itself."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from pipeline.base.files import atomic_file
from pipeline.base.video.writer import write_video
from pipeline.corpus.types import Alias, Game
from pipeline.corpus.write import write_aliases
from pipeline.sources.demo.draw import OUTFITS, Image
from pipeline.sources.demo.mouths import draw_scene, simulate_mouths
from pipeline.sources.demo.scene import Scene, act_out
from pipeline.sources.demo.talk import Absence, choose_names, line_times, simulate_talk
from pipeline.sources.demo.voices import RATE, VOICES, say
from pipeline.talk.transcripts.write import write_transcript

NAME = "spoken"
_LINES = 18  # about a minute
_FPS = 10
_SAMPLES = RATE // _FPS  # of a frame
_ROOM_NOISE = 0.002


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
    mouths = simulate_mouths(game.scene, rng, by_frame.std(axis=1))
    write_with_sound(path, draw_scene(game.scene, mouths), _FPS, game.samples, RATE)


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


def write_spoken_game(corpus: Path, seed: int) -> Game:
    """Its true transcript goes to truth/, where no stage looks."""
    rng = np.random.default_rng([seed, *NAME.encode()])
    game = simulate_spoken_game(_LINES, rng)
    lines = [turn.line for turn in game.scene.turns]
    write_spoken_video(corpus / "videos" / f"{NAME}.mp4", game, rng)
    write_transcript(corpus / "truth" / f"{NAME}.vtt", lines)
    as_first_heard = dict.fromkeys(line.speaker for line in lines)
    aliases = [Alias(f"Speaker {n}", name, NAME) for n, name in enumerate(as_first_heard, 1)]
    write_aliases(corpus / "aliases.csv", aliases)
    return Game(NAME, tuple(sorted(game.scene.names)), split="test", order_by_lips=True)
