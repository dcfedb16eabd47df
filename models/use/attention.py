"""Attention as a result: for the review page, and for the files of answers."""

import json
from collections.abc import Sequence

import numpy as np

from models.use.saved import SavedModel
from pipeline.base.errors import warn
from pipeline.base.geometry import known_mean
from pipeline.base.text.faults import quoted
from pipeline.inputs.recording import Recording
from pipeline.inputs.speaking import turns_by_game
from pipeline.inputs.visual import find_poses
from pipeline.people.attention import Attention, learn_attention
from pipeline.talk.transcripts.answer_rows import ATTENTION_COLUMN, with_variables
from pipeline.talk.transcripts.types import Line


def attention_in(recording: Recording, model: SavedModel) -> tuple[Attention | None, list[str]]:
    """None unless the model heeds it. If it cannot be trusted, None and a caveat."""
    card, game = model.cards.get("sti"), recording.game
    if card is None or not card.heeds_attention:
        return None, []
    found = find_poses([recording], card.data, recording.rules_with(card.rules), model.machine)
    if game.name not in found or not len((poses := found[game.name].poses).state):
        return None, []
    turns = turns_by_game([game], recording.utterances)[game.name]
    attention = learn_attention(poses, turns, online=card.data.samples.online)
    if attention.trust.any():
        return attention, []
    caveat = (
        f"The heads in {quoted(game.name)} do not show who attends to whom, so the answers come "
        "from the words alone. That needs a few minutes of three or more people in one room, "
        "each under the right name."
    )
    warn(caveat)
    return None, [caveat]


def with_attention_shares(
    lines: Sequence[Line], names: Sequence[str], recording: Recording, attention: Attention
) -> list[Line]:
    """Each line with the mean chance, while it lasts, that another person attends to each one."""
    turns = turns_by_game([recording.game], recording.utterances)[recording.game.name]
    is_oneself, marked = np.eye(len(names), dtype=bool), []
    for line, turn in zip(lines, turns, strict=True):
        shares = known_mean(np.where(is_oneself, np.nan, attention.mean(turn.start, turn.end)), 0)
        known = {n: round(float(s), 3) for n, s in zip(names, shares, strict=True) if s >= 0}
        cell = {ATTENTION_COLUMN: json.dumps(known, ensure_ascii=False)}
        marked += with_variables([line], cell)
    return marked
