"""A conversation with answers and poses that are known by hand."""

from pathlib import Path

import numpy as np

from pipeline.base.skeleton import JOINT, JOINTS
from pipeline.corpus.types import Game
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.results.review.content import Review
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.types import Guess, Line, Referent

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
    return Guess(line, "pcr" if pronoun else "sti", pronoun, name, confidence, odds)


GUESSES = [
    guess(0, "Bob", 0.9),
    guess(1, "Ann", 0.8),
    guess(1, "Cy", 0.7, (6, 8)),
    guess(3, "Bob", 0.4),
    guess(4, "Everyone", 0.95),
]


def make_review(lines=LINES, guesses=GUESSES, players=PLAYERS, name="game", offset=0.0, **more):
    game = Game(name, players, offset=offset)
    return Review(game, lines, anonymise(lines, game, (), Path(name)), guesses, **more)


def sliding_poses(steps=8, fps=2.5, players=3, speed=5):
    """Shoulders 10 pixels apart about x = 20 + 35 * player + speed * seconds, at y = 50."""
    keypoints = np.full((steps, players, len(JOINTS), 3), np.nan, np.float32)
    x = 20 + 35 * np.arange(players) + speed * np.arange(steps)[:, None] / fps
    for joint, dx, y in (("nose", 0, 40), ("left_shoulder", 5, 50), ("right_shoulder", -5, 50)):
        keypoints[:, :, JOINT[joint]] = np.stack(np.broadcast_arrays(x + dx, y, 0.9), -1)
    return PlayerPoses(fps, keypoints, np.full((steps, players), State.SEEN, np.int8))
