"""Whether a model suits a recording, and what a reader of its answers should know."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from models.core.card import ModelCard
from pipeline.base.errors import refuse
from pipeline.base.text.faults import quoted
from pipeline.inputs.recording import Recording
from pipeline.talk.transcripts.wordlike import COMMON_WORDS

# MPP hides a name that the transcript gives, so it has nothing to tell about a recording.
ASKED = {"sti": "who is being talked to", "pcr": "who a pronoun means"}

_WORD = re.compile(r"\[\w+\]|([^\W\d_]+)")  # skips [Player0] and [laughs]
_LEAST_SHARE = 0.1
# Counted in letters, since some scripts put no space between words.
_LETTERS_TO_JUDGE = 40


def check_fit(model: Path, card: ModelCard, recording: Recording) -> None:
    players, slots = len(recording.game.players), card.model.most_players
    if slots and players > slots:
        cause = f"it has slots for {slots} players, and the roster has {players}"
        raise refuse(model, cause, "Name fewer with --players, or use the ready model.")
    if card.uses_poses and recording.pose_source and not recording.bodies_are_named:
        fix = (
            "Give the names from left to right as first seen, with --players "
            f'"{"|".join(recording.game.players)}" put in that order, or --anchors for all but one.'
        )
        raise refuse(recording.pose_source, "whom cannot tell who is who in it", fix)


def caveats_of(cards: Collection[ModelCard], recording: Recording) -> list[str]:
    """What a reader of the answers should know."""
    name = recording.game.name
    found = [
        f"The model has no {task} task, so it does not say {what}."
        for task, what in ASKED.items()
        if all(card.task != task for card in cards)
    ]
    if not looks_english(utterance.text for utterance in recording.utterances):
        found.append(
            f"{quoted(name)} does not look like English, which is all that whom reads: "
            "do not trust its answers."
        )
    if any(card.trained_on.synthetic for card in cards) and not recording.corpus.synthetic:
        found.append("The model was trained on synthetic data: do not trust it on real people.")
    if any(name in (*card.trained_on.games, *card.trained_on.val_games) for card in cards):
        found.append(
            f"The model was trained on a game named {quoted(name)}, so it may look too good."
        )
    if uncalibrated := [card.task for card in cards if not card.is_calibrated]:
        found.append(
            f"The model is not calibrated for {' and '.join(uncalibrated)}: do not read its "
            "confidence as the chance of being right."
        )
    visual = (_visual_caveat(card, cards, recording) for card in cards)
    return found + list(dict.fromkeys(filter(None, visual)))


def looks_english(texts: Iterable[str]) -> bool:
    """At least a tenth of the words are common English ones, or there are too few to tell."""
    words = [word for text in texts for word in _WORD.findall(text.lower()) if word]
    if sum(map(len, words)) < _LETTERS_TO_JUDGE:
        return True
    return sum(word in COMMON_WORDS for word in words) >= _LEAST_SHARE * len(words)


def _visual_caveat(card: ModelCard, cards: Iterable[ModelCard], recording: Recording) -> str | None:
    in_study = recording.study and recording.game.name in recording.study.media
    has_poses = recording.pose_source or in_study
    match card.model.visual:
        case "none" if recording.pose_source and all(c.model.visual == "none" for c in cards):
            given = "video" if recording.video else "pose file"
            return f"The model reads text alone, so the {given} does not change its answers."
        case "keypoints" if not has_poses and not card.model.traits.poses_are_extra:
            return "The model was trained with poses, and here has only the text."
        case "keypoints" if has_poses and any(
            source.synthetic_poses for source in card.trained_on.sources
        ):
            return "The model learnt to read poses from simulated keypoints."
        case "frames" | "crops" if not (recording.video or in_study):
            return "The model was trained with pictures, and here has no video."
    return None
