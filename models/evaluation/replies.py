"""How well a model's reply links match the labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

from models.core.model import Model, Talks
from models.evaluation.metrics import calibration_error
from pipeline.corpus.types import Game
from pipeline.talk.samples.types import conversations_of
from pipeline.talk.transcripts.types import NO_REPLY, Reply


def score_replies(model: Model, games: Sequence[Game], talks: Talks) -> dict[str, float]:
    conversations = conversations_of(games, (line for lines in talks for line in lines))
    return reply_scores(talks, [model.replies(conversations[lines[0].game]) for lines in talks])


def reply_scores(talks: Talks, given: Sequence[Sequence[Reply]]) -> dict[str, float]:
    """Beside the model stands the order of turns: a turn answers the line before it.

    Being answered is scored only in talks that are labelled throughout.
    """
    links, lines = [], []
    for talk, replies in zip(talks, given, strict=True):
        labelled = [(e, e.replies_to) for e in talk if e.replies_to is not None]
        opens = {e.index for e in talk[1:] if e.speaker != talk[e.index - 1].speaker}
        answered = {to for e, to in labelled if to != NO_REPLY and talk[to].speaker != e.speaker}
        for line, label in labelled:
            reply, by_turns = (
                replies[line.index],
                line.index - 1 if line.index in opens else NO_REPLY,
            )
            links.append((label, reply.target, by_turns, reply.confidence))
            if len(labelled) == len(talk):
                facts = line.index in answered, line.index + 1 in opens, "?" in line.text
                lines.append((reply.answered, *facts))
    labels, targets, by_turns, confidence = np.array(links).T
    scores = {
        "replies/f1": _f1(targets, labels),
        "replies/f1_by_turns": _f1(by_turns, labels),
        "replies/calibration_error": calibration_error(targets == labels, confidence),
    }
    chance, truth, ends_a_turn, asks = np.reshape(lines, (-1, 4)).T
    if len(set(truth[asks > 0])) == 2:
        scores |= {
            "answered/question_auc": _auc(chance[asks > 0], truth[asks > 0]),
            "answered/question_auc_by_turns": _auc(ends_a_turn[asks > 0], truth[asks > 0]),
            "answered/calibration_error": calibration_error(truth > 0, chance),
        }
    return scores


def _f1(given: NDArray, labels: NDArray) -> float:
    right = ((given == labels) & (labels != NO_REPLY)).sum()
    return float(2 * right / max((given != NO_REPLY).sum() + (labels != NO_REPLY).sum(), 1))


def _auc(scores: NDArray, truth: NDArray) -> float:
    yes, no = scores[truth > 0], scores[truth == 0]
    return float(mannwhitneyu(yes, no).statistic / len(yes) / len(no))
