"""What the page shows, as the JSON that its scripts read."""

import base64
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.base.errors import refuse, warn
from pipeline.base.files import fingerprint
from pipeline.base.skeleton import BONES, JOINT, JOINTS
from pipeline.base.text.limits import MAX_NAME_CHARACTERS, MAX_PLAYERS
from pipeline.base.video.frames import probe
from pipeline.corpus.types import Alias, Game
from pipeline.people.attention import MOST_FPS, Attention
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.results.identities.draw import COLOURS, drawn_joints
from pipeline.results.spot_check import REPLY_TASK, drawn_from, read_sample
from pipeline.talk.transcripts.anonymise import pronouns_of
from pipeline.talk.transcripts.answer_rows import variable_names
from pipeline.talk.transcripts.corrections import SavedCopy, pronoun_reference
from pipeline.talk.transcripts.label_names import label_name, special_label
from pipeline.talk.transcripts.names import Names
from pipeline.talk.transcripts.sentence_labels import sentence_reference
from pipeline.talk.transcripts.timing import display_ends
from pipeline.talk.transcripts.types import (
    ABSENT,
    EVERYONE,
    NOBODY,
    UNKNOWN,
    Answer,
    Line,
    Span,
    Utterance,
    has_times,
)

_UNITS = 10_000  # to the frame's width, and to its height
_MISSING = np.iinfo(np.int16).min
_STAGE = (1280, 720)
_Key = tuple[int, str, str, str]  # line number, text, pronoun (or REPLY_TASK) and sentence


@dataclass(frozen=True)
class Review:
    game: Game
    lines: Sequence[Line]
    utterances: Sequence[Utterance]
    answers: Sequence[Answer]  # in the transcript's order; none left open
    poses: PlayerPoses | None = None
    attention: Attention | None = None  # it has the steps of `_packed`
    video: Path | None = None
    sound: Sequence[Path] = ()  # played where there is no video; several are mixed
    aliases: Sequence[Alias] = ()
    saved: SavedCopy | None = None  # where the transcript is a file that a page saved
    who: Mapping[str, object] | None = None  # from `recording_view`
    synthetic: bool = False
    trained_on: str = ""
    caveats: Sequence[str] = ()
    sample: Path | None = None  # from `whom spot-check`


def page_content(review: Review) -> dict[str, Any]:
    """A player is their place in `players`. Other answers have the codes of `Utterance`."""
    game, poses = review.game, review.poses
    lines = _lines(review)
    if poses is not None and not (poses.state != State.ABSENT).any():
        poses = None
    size, duration = _STAGE, max(line["end"] for line in lines) + game.offset
    if review.video:
        video = probe(review.video)
        size = video.width, video.height
    elif poses:
        size, duration = _size_that_holds(poses), max(duration, len(poses.state) / poses.fps)
    forms = Names(game, review.aliases).forms
    others = (EVERYONE, UNKNOWN, NOBODY, ABSENT)
    return {
        "game": review.saved.game if review.saved else game.name,
        "savedAt": review.saved and review.saved.time,
        # The last release kept a person's work under this, and the page takes that work over.
        "id": fingerprint(game.name, [(line.speaker, line.text) for line in review.lines]),
        "players": [
            {"name": name, "also": [form for form in forms if forms[form] == player]}
            for player, name in enumerate(game.players)
        ],
        "colours": COLOURS,
        "others": {code: label_name(code, game.players, review.aliases) for code in others},
        "longestName": MAX_NAME_CHARACTERS,
        "mostPeople": MAX_PLAYERS,
        "lines": lines,
        "variables": variable_names(review.lines),
        "timed": has_times(review.lines),
        "offset": game.offset,
        "size": size,
        "start": min(0, *(line["start"] + game.offset for line in lines)),
        "end": duration,
        "poses": poses and _packed(poses, size, review.attention),
    }


def _lines(review: Review) -> list[dict[str, Any]]:
    """Without times, a line's place stands in for them, and the page shows no clock."""
    times: list[tuple[float, float]] = [(place, place + 1) for place in range(len(review.lines))]
    if has_times(review.lines):
        times = list(zip((a.start for a in review.lines), display_ends(review.lines), strict=True))
    answers: list[list[Answer]] = [[] for _ in review.lines]
    for answer in review.answers:
        answers[answer.line].append(answer)
    sampled = _sampled(review.sample, review) if review.sample else set()
    rows = zip(review.lines, review.utterances, times, answers, strict=True)
    variables = variable_names(review.lines)
    return [
        {
            "start": start,
            "end": end,
            "statedEnd": line.end,
            "speaker": utterance.speaker,
            "name": line.speaker,
            "voice": {"task": "speaker", "confidence": _speaker_confidence(line)},
            "text": line.text,
            "questions": list(_questions(line, utterance, asked, sampled, review.game.players)),
            "reply": _reply(line, asked, (number, line.text, REPLY_TASK, "") in sampled),
            "variables": list(map(dict(line.variables).get, variables)),
        }
        for number, (line, utterance, (start, end), asked) in enumerate(rows, 1)
    ]


def _reply(line: Line, answers: Sequence[Answer], is_sampled: bool) -> dict[str, Any]:
    """A link is the id of the answered line, which is its number as text. "0" is no line."""
    reply: dict[str, Any] = {"task": REPLY_TASK, "label": None, "isSampled": is_sampled}
    if guess := next((each.reply for each in answers if each.reply), None):
        reply["answered"] = round(guess.answered, 4)
    if line.replies_to is not None:
        return reply | {"label": str(line.replies_to + 1), "isChecked": True}
    if guess:
        reply |= {"predicted": str(guess.target + 1), "confidence": round(guess.confidence, 2)}
    return reply


def _speaker_confidence(line: Line) -> float | None:
    return line.speaker_confidence if line.speaker else 0


def _questions(
    line: Line,
    utterance: Utterance,
    answers: Sequence[Answer],
    sampled: Collection[_Key],
    players: Sequence[str],
) -> Iterator[dict[str, Any]]:
    """Those that have an answer or a label. The page adds the others."""
    whole = (0, len(line.text))
    asked: dict[tuple[str, Span], Answer] = {
        (answer.task, answer.pronoun or answer.sentence or whole): answer for answer in answers
    }
    addressees = [span for task, span in asked if task == "sti"] or [whole]
    labels = {("sti", span): utterance.addressee for span in addressees}
    for span, pronoun in zip(pronouns_of(line), utterance.pronouns, strict=False):
        labels["pcr", span] = pronoun.player
    for (task, span), label in labels.items():
        answer = asked.get((task, span))
        if answer is None and label is None:
            continue
        question: dict[str, Any] = {
            "task": task,
            "span": _in_utf16(line.text, span),
            "label": label,
        }
        if answer:
            question |= _answer(answer, players)
        if answer and _key(answer, line.text) in sampled:
            question["isSampled"] = True
        if label is not None and line.is_corrected:
            question["isChecked"] = True
        elif any(who == label for who, _ in question.get("odds", ())):
            question["isRight"] = label == question["predicted"]
        yield question


def _in_utf16(text: str, span: Span) -> list[int]:
    """JavaScript counts an emoji as two characters."""
    return [len(text[:offset].encode("utf-16-le")) // 2 for offset in span]


def _answer(answer: Answer, players: Sequence[str]) -> dict[str, Any]:
    def code(name: str) -> int | None:
        return players.index(name) if name in players else special_label(name)

    chances = answer.probabilities
    return {
        "predicted": code(answer.predicted or max(chances, key=chances.__getitem__)),
        "confidence": round(answer.confidence, 4),
        "odds": [[code(name), round(chance, 4)] for name, chance in chances.items()],
    }


def _key(answer: Answer, text: str) -> _Key:
    """A question as a sample names it."""
    pronoun = pronoun_reference(text, answer.pronoun).lower() if answer.pronoun else ""
    sentence = sentence_reference(text, answer.sentence) if answer.sentence else ""
    return answer.line + 1, text, pronoun, sentence


def _sampled(path: Path, review: Review) -> set[_Key]:
    game = review.game.name
    texts = {number: line.text for number, line in enumerate(review.lines, 1)}
    sample = drawn_from(read_sample(path), game, texts)
    if not sample:
        warn(f"{path} has no line of a game called {game}, so the page shows no sample.")
    wanted = {
        (
            each.line,
            each.text,
            REPLY_TASK if each.task == REPLY_TASK else each.pronoun,
            each.sentence,
        )
        for each in sample
    }
    given = {_key(answer, texts[answer.line + 1]) for answer in review.answers}
    given |= {(e.line + 1, texts[e.line + 1], REPLY_TASK, "") for e in review.answers if e.reply}
    if missing := wanted - given:
        cause = f"{len(missing)} of its answers about {game} are not among this model's"
        fix = "Give `whom review` the transcript, model and options that `whom predict` had."
        raise refuse(path, cause, fix)
    return wanted


def _size_that_holds(poses: PlayerPoses) -> tuple[int, int]:
    """A pose file does not say how large its frame was."""
    right, bottom = 1.08 * np.nanmax(poses.keypoints[..., :2], axis=(0, 1, 2), initial=16)
    return round(max(right, bottom)), round(max(bottom, 0.4 * right))


def _packed(
    poses: PlayerPoses, size: tuple[int, int], attention: Attention | None
) -> dict[str, Any]:
    """Arrays in base64: an hour of six people at 2.5 steps a second takes 5 MB."""
    # The page moves smoothly between steps, so more would only make it larger.
    stride = math.ceil(poses.fps / MOST_FPS)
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
        "attends": attention and _base64(attention.likeliest().astype(np.int8)),
    }


def _base64(array: np.ndarray) -> str:
    return base64.b64encode(array.tobytes()).decode()
