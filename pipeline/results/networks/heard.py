"""How far each person is answered, beside what the order of turns alone would give.

That baseline is the group's own rate for lines in the same place, or turns of the same size. It
tells someone who is ignored from someone who says little, or who talks on past their questions.
"""

import numpy as np
import pandas as pd

from pipeline.results.answer_files import AnsweredGame
from pipeline.results.networks.counts import Tilt
from pipeline.results.networks.measures import Array, share

_TURN_SIZES = (4, 20)  # words: a back-channel, a remark, a longer turn


def being_answered(events: pd.DataFrame, whose: np.ndarray, count: int, tilt: Tilt) -> dict:
    """A value for each of `count` people. `whose` gives each event's, and may pool them all."""
    turn, answered = events["turn"].to_numpy(), events["answered"].to_numpy()
    is_last = np.diff(turn, append=-1) != 0
    asks = events["is_question"].to_numpy() > 0
    firsts = np.flatnonzero(np.diff(turn, prepend=-1))
    taken_up = 1 - np.multiply.reduceat(1 - answered, firsts)
    size = np.digitize(np.add.reduceat(events["words"].to_numpy(), firsts), _TURN_SIZES)
    return {
        "questions": np.bincount(whose[asks], minlength=count),
        **_shares("answered_share", answered[asks], whose[asks], is_last[asks], count, tilt),
        **_shares("taken_up_share", taken_up, whose[firsts], size, count, tilt),
    }


def received_by_turns(events: pd.DataFrame, count: int) -> Array:
    """The shares if each line went half to the last other speaker, and half to the next."""
    _, firsts, lines = np.unique(events["turn"], return_index=True, return_counts=True)
    players = events["player"].to_numpy()[firsts]
    received = np.bincount(players[:-1], lines[1:], count) + np.bincount(
        players[1:], lines[:-1], count
    )
    return share(received, received.sum())


def attention_shares(game: AnsweredGame, events: pd.DataFrame) -> dict[str, Array]:
    """Each person's share of the others' attention, with each line weighted by its length."""
    players = range(len(game.game.players))
    rows = [game.lines[at].attention for at in events.index]
    shares = np.reshape([row.get(p, np.nan) for row in rows for p in players], (-1, len(players)))
    seconds = (events["end"] - events["start"]).fillna(1).to_numpy()[:, None] * np.isfinite(shares)
    speaks = events["player"].to_numpy()[:, None] == players
    return {
        f"attention_{name}": share(np.nansum(shares * weights, 0), weights.sum(0))
        for name, weights in (("speaking", seconds * speaks), ("silent", seconds * ~speaks))
    }


def _shares(
    name: str, chances: Array, whose: np.ndarray, kinds: np.ndarray, count: int, tilt: Tilt
) -> dict[str, Array]:
    is_known = np.isfinite(chances)
    chances, whose, kinds = chances[is_known], whose[is_known], kinds[is_known].astype(int)
    usual = share(np.bincount(kinds, chances), np.bincount(kinds))[kinds]
    sizes = np.bincount(whose, minlength=count).astype(float)
    value, doubt, by_turns = (
        share(np.bincount(whose, each, count), sizes)
        for each in (chances, chances * (1 - chances), usual)
    )
    # Each line's own chance, and a bias that a person's lines share, as in `count_lines`.
    margin = 1.96 * np.sqrt(share(doubt, sizes) + doubt**2 * (tilt.target**2 + tilt.pair**2))
    low, high = (value - margin).clip(0, 1), (value + margin).clip(0, 1)
    return {name: value, f"{name}_low": low, f"{name}_high": high, f"{name}_by_turns": by_turns}
