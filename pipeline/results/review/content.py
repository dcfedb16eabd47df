"""What the page shows, as the JSON that its scripts read. Times are seconds of video time."""

import base64
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.base.skeleton import BONES, JOINT, JOINTS
from pipeline.base.video.frames import probe
from pipeline.corpus.types import Game
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.results.answers.sheet import name_of
from pipeline.results.identities.draw import colour_of
from pipeline.talk.transcripts.timing import display_ends
from pipeline.talk.transcripts.types import EVERYONE, UNKNOWN, Guess, Line, Utterance

# The page moves smoothly between steps, so more would only make it larger.
_MOST_STEPS_A_SECOND = 5
_DRAWN_CONFIDENCE = 0.2
_UNITS = 10_000  # to the frame's width, and to its height
_MISSING = np.iinfo(np.int16).min
_STAGE = (1280, 720)


@dataclass(frozen=True)
class Review:
    game: Game
    lines: Sequence[Line]
    utterances: Sequence[Utterance]
    guesses: Sequence[Guess]  # in order, for every pronoun or for none; none left open
    poses: PlayerPoses | None = None
    video: Path | None = None
    synthetic: bool = False
    trained_on: str = ""
    caveats: Sequence[str] = ()


def page_content(review: Review) -> dict[str, Any]:
    """A player is their place in `players`, and Everyone is -1."""
    lines, poses = _lines(review), review.poses
    if poses is not None and not (poses.state != State.ABSENT).any():
        poses = None
    size, duration = _STAGE, max(line["end"] for line in lines)
    if review.video:
        video = probe(review.video)
        size, duration = (video.width, video.height), max(duration, video.duration)
    elif poses:
        size, duration = _size_that_holds(poses), max(duration, len(poses.state) / poses.fps)
    return {
        "players": [
            {"name": name, "colour": colour_of(player)}
            for player, name in enumerate(review.game.players)
        ],
        "lines": lines,
        "size": size,
        "start": min(0, *(line["start"] for line in lines)),
        "end": duration,
        "poses": poses and _packed(poses, size),
    }


def _lines(review: Review) -> list[dict[str, Any]]:
    asked = defaultdict(list)
    for guess in review.guesses:
        asked[guess.line].append(guess)
    offset, players = review.game.offset, review.game.players
    rows = zip(review.lines, review.utterances, display_ends(review.lines), strict=True)
    return [
        {
            "start": round(line.start + offset, 3),
            "end": round(end + offset, 3),
            "speaker": utterance.speaker,
            "name": line.speaker if utterance.speaker is None else players[utterance.speaker],
            "pieces": _pieces(line.text, [each.pronoun for each in asked[index] if each.pronoun]),
            "answers": _answers(asked[index], line, utterance, players),
        }
        for index, (line, utterance, end) in enumerate(rows)
    ]


def _pieces(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    """Every second piece is a pronoun. Offsets would not do: JavaScript counts emoji twice."""
    cuts = [0, *(cut for span in spans for cut in span), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


def _answers(
    guesses: Sequence[Guess], line: Line, utterance: Utterance, players: Sequence[str]
) -> list[dict[str, Any]]:
    pronouns = iter(utterance.pronouns)
    labels = [next(pronouns).player if guess.pronoun else utterance.addressee for guess in guesses]
    return [_answer(*pair, line, players) for pair in zip(guesses, labels, strict=True)]


def _answer(guess: Guess, label: int | None, line: Line, players: Sequence[str]) -> dict[str, Any]:
    number = {name_of(player, players): player for player in (*range(len(players)), EVERYONE)}
    named = None if label is None else "Unknown" if label == UNKNOWN else name_of(label, players)
    ranked = sorted(guess.probabilities.items(), key=lambda pair: -pair[1])
    return {
        "pronoun": guess.pronoun and line.text[slice(*guess.pronoun)],
        "predicted": number[guess.predicted or ranked[0][0]],
        "confidence": round(guess.confidence, 4),
        "odds": [[number[name], round(chance, 4)] for name, chance in ranked],
        "label": named,
        # As in `whom evaluate`, a label that the model cannot give is not held against it.
        "right": named == guess.predicted if named in guess.probabilities else None,
    }


def _size_that_holds(poses: PlayerPoses) -> tuple[int, int]:
    """A pose file does not say how large its frame was."""
    right, bottom = 1.08 * np.nanmax(poses.keypoints[..., :2], axis=(0, 1, 2), initial=16)
    return round(max(right, bottom)), round(max(bottom, 0.4 * right))


def _packed(poses: PlayerPoses, size: tuple[int, int]) -> dict[str, Any]:
    """Arrays in base64: an hour of six people at 2.5 steps a second takes 5 MB."""
    stride = math.ceil(poses.fps / _MOST_STEPS_A_SECOND)
    keypoints, state = poses.keypoints[::stride], poses.state[::stride]
    confidence = np.nan_to_num(keypoints[..., 2:])
    # Someone who is doubtful all over still shows, by their best joints.
    drawn = confidence >= np.minimum(_DRAWN_CONFIDENCE, confidence.max(axis=2, keepdims=True))
    drawn &= np.isfinite(keypoints).all(axis=-1, keepdims=True)
    points = np.clip(keypoints[..., :2] / size * _UNITS, -_UNITS, 2 * _UNITS).round()
    return {
        "fps": poses.fps / stride,
        "joints": JOINTS,
        "bones": [[JOINT[joint] for joint in bone] for bone in BONES],
        "units": _UNITS,
        "missing": _MISSING,
        "points": _base64(np.where(drawn, points, _MISSING).astype("<i2")),
        "seen": _base64((state == State.SEEN).astype(np.uint8)),
    }


def _base64(array: np.ndarray) -> str:
    return base64.b64encode(array.tobytes()).decode()
