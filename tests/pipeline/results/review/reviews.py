"""A conversation with answers and poses that are known by hand."""

from pathlib import Path

import numpy as np

from pipeline.base.skeleton import JOINT, JOINTS
from pipeline.corpus.types import Game
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.results.networks.run import network
from pipeline.results.review.content import Review
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.corrections import saved_copy
from pipeline.talk.transcripts.labels import labelled_text
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import NO_TIME, Answer, Line, Referent

PLAYERS = ("Ann", "Bob", "Cy")
LINES = [
    Line(1, 0.5, 0.9, "Ann", "Did you see?", "Bob"),
    Line(2, 1.0, 1.4, "Bob", "🙂 Did he take your card?", "Ann", (Referent(6, 8, "Ann"),)),
    Line(3, 1.5, 1.9, "Timer", "Ten seconds."),
    Line(4, 2.0, 2.4, "Ann", "And you?", "Unknown"),
    Line(5, 2.5, 2.9, "Cy", "Thank you all."),
]


def guess(line, name, confidence, pronoun=None, players=PLAYERS):
    names = players if pronoun else (*players, "Everyone")
    odds = dict.fromkeys(names, (1 - confidence) / (len(names) - 1)) | {name: confidence}
    return Answer(line, "pcr" if pronoun else "sti", pronoun, name, confidence, odds)


GUESSES = [
    guess(0, "Bob", 0.9),
    guess(1, "Ann", 0.8),
    guess(1, "Cy", 0.7, (6, 8)),
    guess(3, "Bob", 0.4),
    guess(4, "Everyone", 0.95),
]


def make_review(lines=LINES, guesses=GUESSES, players=PLAYERS, name="game", offset=0.0, **more):
    game = Game(name, players, offset=offset)
    utterances = anonymise(lines, game, more.get("aliases", ()), Path(name))
    return Review(game, lines, utterances, guesses, **more)


def talk(*said, timed=False):
    """Lines from `Ann: words`. With times, each starts 2 s after the last and lasts 1 s."""
    return [
        Line(row + 1, *((2 * row, 2 * row + 1) if timed else (NO_TIME, None)), *text.split(": "))
        for row, text in enumerate(said)
    ]


def doubtful_review(lines, players=PLAYERS, confidences=None, **more):
    """Each line is answered with the next person on the roster, at 50% unless told otherwise."""
    guesses = []
    for row, line in enumerate(lines):
        others = [*players[players.index(line.speaker) + 1 :], *players][: len(players) - 1]
        chance = (confidences or {}).get(row, 0.5)
        rest = (1 - chance) / len(others)
        odds = dict.fromkeys([*others, "Everyone"], rest) | {others[0]: chance, line.speaker: 0}
        guesses.append(Answer(row, "sti", None, others[0], chance, odds))
    return make_review(lines, guesses, players, **more)


def review_of_file(path, players=PLAYERS):
    """What `whom review` makes of a file that a page saved."""
    return doubtful_review(read_transcript(path), players, name=path.stem, saved=saved_copy(path))


def edges(*paths):
    """Between people, as `whom network` counts them."""
    rows = network(list(paths)).edges.query("addressee != 'Everyone' and lines > 0").itertuples()
    return {(row.speaker, row.addressee): row.lines for row in rows}


def labels_in(path):
    return [line.addressee for line in read_transcript(path)]


def said_in(path):
    return [f"{line.speaker}: {labelled_text(line)}" for line in read_transcript(path)]


def sliding_poses(steps=8, fps=2.5, players=3, speed=5):
    """Shoulders 10 pixels apart about x = 20 + 35 * player + speed * seconds, at y = 50."""
    keypoints = np.full((steps, players, len(JOINTS), 3), np.nan, np.float32)
    x = 20 + 35 * np.arange(players) + speed * np.arange(steps)[:, None] / fps
    for joint, dx, y in (("nose", 0, 40), ("left_shoulder", 5, 50), ("right_shoulder", -5, 50)):
        keypoints[:, :, JOINT[joint]] = np.stack(np.broadcast_arrays(x + dx, y, 0.9), -1)
    return PlayerPoses(fps, keypoints, np.full((steps, players), State.SEEN, np.int8))
