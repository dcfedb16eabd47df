"""Whether lips give each voice the right face: `python -m benchmarks.lips`.

The videos are composed: four real faces of the GRID corpus side by side, each 60 pixels wide. One
says their sentence, while the others' mouths move silently through theirs, backwards and from a
random place. Each person has one sentence, so a speaker's turns repeat it.
"""

import os
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import DATA
from benchmarks.single_file import tracks_for
from benchmarks.spoken_game import write_with_sound
from pipeline.base.machine import Machine
from pipeline.base.video.frames import frames_at
from pipeline.corpus.types import Game
from pipeline.people.lips.identify import identify_with_lips
from pipeline.people.lips.mouths import mouths_for
from pipeline.people.lips.stretches import SpeechSpan
from pipeline.people.players.identify import NOBODY
from pipeline.people.pose.settings import PoseSettings
from pipeline.talk.speech.sound import RATE, open_sound

MACHINE = Machine(workers=1)
FPS, TURN, ROUNDS = 25, 3, 4  # a turn is one clip, in seconds
TILE = 152, 122  # of 360 by 288, in which a face is about 142 pixels wide
NOISE = 0.1  # of the speech's level: 20 dB
# The people from the left, the seconds by which the sound is late, and the voices in the roster's
# order. A voice that is not among the people is off camera.
CASES = [
    ((0, 1, 2, 3), 0.2, (2, 0, 3, 1)),
    ((4, 5, 0, 2), -0.2, (2, 0, 5, 4)),
    ((3, 4, 1, 5), 0.09, (1, 0, 3, 4)),
]


@cache
def clip(person: int) -> tuple[np.ndarray, np.ndarray]:
    path = sorted((DATA / "faces").glob("grid-*.mpg"))[person]
    frames = frames_at(path, np.arange(TURN * FPS) / FPS)
    pictures = [cv2.resize(frame, TILE, interpolation=cv2.INTER_AREA) for frame in frames]
    with open_sound(path) as sound:
        samples = sound.between(0, TURN)
    return np.array(pictures), 0.05 * samples / samples.std()


def compose(
    path: Path, cast: Sequence[int], late: float, voices: Sequence[int]
) -> list[SpeechSpan]:
    rng, speakers = np.random.default_rng(0), [*range(len(voices))] * ROUNDS

    def shown(person: int, voice: int) -> np.ndarray:
        pictures = clip(person)[0]
        return pictures if person == voice else np.roll(pictures[::-1], rng.integers(TURN * FPS), 0)

    turns = (np.dstack([shown(one, voices[speaker]) for one in cast]) for speaker in speakers)
    samples = np.concatenate([clip(voices[speaker])[1] for speaker in speakers])
    samples = np.roll(samples, round(late * RATE)) + rng.normal(0, 0.05 * NOISE, len(samples))
    write_with_sound(path, (frame for turn in turns for frame in turn), FPS, samples, RATE)
    return [SpeechSpan(TURN * n, TURN * (n + 1), speaker) for n, speaker in enumerate(speakers)]


def named(folder: Path, cast: Sequence[int], late: float, voices: Sequence[int]) -> list[int]:
    """The voice that whom gives to each face from the left, or NOBODY."""
    turns = compose(video := folder / "faces.mp4", cast, late, voices)
    began = time.process_time()
    tracks = tracks_for(video, len(voices), PoseSettings(), MACHINE)
    posed = time.process_time()
    mouths = mouths_for(video, tracks, turns, open_sound, MACHINE)
    print(f"CPU seconds: pose {posed - began:.0f}, lips {time.process_time() - posed:.0f}")
    game = Game("faces", tuple(f"Voice {voice}" for voice in voices), order_by_lips=True)
    player = identify_with_lips(tracks, game, (), mouths).player
    seat = tracks.keypoints[:, 0, 0] // TILE[0]
    found = [set(player[seat == place].tolist()) - {NOBODY} for place in range(len(cast))]
    assert all(len(players) <= 1 for players in found), "a face has two names"
    return [voices[players.pop()] if players else NOBODY for players in found]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WHOM_CACHE"] = folder
        for cast, late, voices in CASES:
            found = np.array(named(Path(folder), cast, late, voices))
            right, wrong = sum(found == cast), sum((found != cast) & (found != NOBODY))
            due = len(set(cast) & set(voices))
            print(
                f"sound {1000 * late:+.0f} ms: {right} of {due} named, {wrong} wrongly", flush=True
            )


if __name__ == "__main__":
    main()
