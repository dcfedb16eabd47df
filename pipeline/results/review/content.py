"""What the page shows, as the JSON that its scripts read. Times are seconds of video time."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.base.errors import refuse, warn
from pipeline.base.files import fingerprint
from pipeline.base.skeleton import BONES, JOINT, JOINTS
from pipeline.base.text.limits import MAX_NAME_CHARACTERS
from pipeline.base.video.frames import probe
from pipeline.corpus.types import Game
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.results.identities.draw import colour_of
from pipeline.results.identities.joints import drawn_joints
from pipeline.results.review.sheet import blank_sheet, pronouns_of
from pipeline.results.spot_check import drawn_from, read_sample
from pipeline.talk.transcripts.corrections import pronoun_reference
from pipeline.talk.transcripts.label_names import label_name, special_label
from pipeline.talk.transcripts.sentence_labels import sentence_reference
from pipeline.talk.transcripts.timing import display_ends
from pipeline.talk.transcripts.types import (
    ABSENT,
    EVERYONE,
    NOBODY,
    UNKNOWN,
    Guess,
    Line,
    Utterance,
    has_times,
)

# The page moves smoothly between steps, so more would only make it larger.
_MOST_STEPS_A_SECOND = 5
_UNITS = 10_000  # to the frame's width, and to its height
_MISSING = np.iinfo(np.int16).min
_STAGE = (1280, 720)


@dataclass(frozen=True)
class Review:
    game: Game
    lines: Sequence[Line]
    utterances: Sequence[Utterance]
    guesses: Sequence[Guess]  # in the transcript's order; none left open
    poses: PlayerPoses | None = None
    video: Path | None = None
    synthetic: bool = False
    trained_on: str = ""
    caveats: Sequence[str] = ()
    sample: Path | None = None  # from `whom spot-check`


def page_content(review: Review) -> dict[str, Any]:
    """A player is their place in `players`. Other answers have the codes of `Utterance`."""
    lines, poses, players = _lines(review), review.poses, review.game.players
    sheet = blank_sheet(review.game, review.lines, review.utterances, review.guesses)
    answers = [
        _answer(guess, review) | {"row": row}
        for guess, row in zip(review.guesses, sheet.row_of_guess, strict=True)
    ]
    for guess, answer in zip(review.guesses, answers, strict=True):
        lines[guess.line]["answers"].append(answer)
    if review.sample:
        _mark_sampled(review.sample, review, answers)

    if poses is not None and not (poses.state != State.ABSENT).any():
        poses = None
    size, duration = _STAGE, max(line["end"] for line in lines)
    if review.video:
        video = probe(review.video)
        size, duration = (video.width, video.height), max(duration, video.duration)
    elif poses:
        size, duration = _size_that_holds(poses), max(duration, len(poses.state) / poses.fps)
    others = (EVERYONE, UNKNOWN, NOBODY, ABSENT)
    return {
        "game": review.game.name,
        # The browser keeps a person's work under this, so it outlives a change of model or video.
        "id": fingerprint(review.game.name, [(line.speaker, line.text) for line in review.lines]),
        "players": [{"name": name, "colour": colour_of(p)} for p, name in enumerate(players)],
        "others": {code: label_name(code, players) for code in others},
        "longestName": MAX_NAME_CHARACTERS,
        "lines": lines,
        "labels": sum(map(_label_count, review.utterances)),
        "timed": has_times(review.lines),
        "size": size,
        "start": min(0, *(line["start"] for line in lines)),
        "end": duration,
        "poses": poses and _packed(poses, size),
        "sheet": {"header": sheet.header, "rows": sheet.rows},
    }


def _lines(review: Review) -> list[dict[str, Any]]:
    """Without times, a line's place stands in for them, and the page shows no clock."""
    times: list[tuple[float, float]] = [(place, place + 1) for place in range(len(review.lines))]
    if has_times(review.lines):
        offset, ends = review.game.offset, display_ends(review.lines)
        times = [
            (a.start + offset, end + offset) for a, end in zip(review.lines, ends, strict=True)
        ]
    cuts: list[list[int]] = [[] for _ in review.lines]
    for guess in review.guesses:
        cuts[guess.line] += guess.pronoun or ()
    rows = zip(review.lines, review.utterances, times, cuts, strict=True)
    return [
        {
            "start": round(start, 3),
            "end": round(end, 3),
            "speaker": utterance.speaker,
            "name": line.speaker,
            "pieces": _pieces(line.text, its_cuts),
            "answers": [],
        }
        for line, utterance, (start, end), its_cuts in rows
    ]


def _pieces(text: str, cuts: Sequence[int]) -> list[str]:
    """Every second piece is a pronoun. Offsets would not do: JavaScript counts emoji twice."""
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def _label_count(utterance: Utterance) -> int:
    labels = (utterance.addressee, *(each.player for each in utterance.pronouns))
    return sum(label is not None for label in labels)


def _answer(guess: Guess, review: Review) -> dict[str, Any]:
    line, utterance = review.lines[guess.line], review.utterances[guess.line]
    players = {name: player for player, name in enumerate(review.game.players)}
    odds = [
        [players.get(name, special_label(name)), round(chance, 4)]
        for name, chance in guess.probabilities.items()
    ]
    label = utterance.addressee
    if guess.pronoun:
        label = utterance.pronouns[pronouns_of(line).index(guess.pronoun)].player
    name = guess.predicted or max(guess.probabilities, key=guess.probabilities.__getitem__)
    return {
        "id": f"{guess.line} {guess.task} {guess.pronoun or guess.sentence or ''}",
        "pronoun": guess.pronoun and line.text[slice(*guess.pronoun)],
        "sentence": guess.sentence and line.text[slice(*guess.sentence)],
        "predicted": players.get(name, special_label(name)),
        "confidence": round(guess.confidence, 4),
        "odds": odds,
        "label": label,
    }


def _mark_sampled(path: Path, review: Review, answers: Sequence[dict[str, Any]]) -> None:
    game = review.game.name
    texts = {number: line.text for number, line in enumerate(review.lines, 1)}
    sample = drawn_from(read_sample(path), game, texts)
    if not sample:
        warn(f"{path} has no line of a game called {game}, so the page shows no sample.")
    wanted = {(each.line - 1, each.pronoun, each.sentence): each for each in sample}
    for guess, answer in zip(review.guesses, answers, strict=True):
        text = review.lines[guess.line].text
        has_row = answer["row"] is not None
        pronoun = (
            pronoun_reference(text, guess.pronoun).lower() if guess.pronoun and has_row else ""
        )
        sentence = sentence_reference(text, guess.sentence) if guess.sentence else ""
        drawn = wanted.get(key := (guess.line, pronoun, sentence))
        if has_row and drawn and drawn.text == text:
            answer["sampled"] = True
            del wanted[key]
    if wanted:
        cause = f"{len(wanted)} of its answers about {game} are not among this model's"
        fix = "Give `whom review` the transcript, model and options that `whom predict` had."
        raise refuse(path, cause, fix)


def _size_that_holds(poses: PlayerPoses) -> tuple[int, int]:
    """A pose file does not say how large its frame was."""
    right, bottom = 1.08 * np.nanmax(poses.keypoints[..., :2], axis=(0, 1, 2), initial=16)
    return round(max(right, bottom)), round(max(bottom, 0.4 * right))


def _packed(poses: PlayerPoses, size: tuple[int, int]) -> dict[str, Any]:
    """Arrays in base64: an hour of six people at 2.5 steps a second takes 5 MB."""
    stride = math.ceil(poses.fps / _MOST_STEPS_A_SECOND)
    keypoints, state = poses.keypoints[::stride], poses.state[::stride]
    drawn = drawn_joints(keypoints)[..., None]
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
