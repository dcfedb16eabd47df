"""Track IDs for results that have none, from how near each pose is to those just before."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from pipeline.people.pose.tracks import UNTRACKED, Tracks

# Above any roster, so that an ID of ours is never taken for a Player#.
FIRST_LINKED_ID = 1000


# Distances are in body sizes: the square root of the box's area.

_MEMORY = 1.0  # seconds for which a lost person is still looked for
_MAX_MOVE = 0.6  # further than this is someone else
_LOST_PENALTY = 0.1  # so that a track just seen beats one that was lost on the same spot
_MAX_COST_RATIO = 0.8  # of two matches to the same two crossed; above it, neither holds


_PAIRS_AT_ONCE = 20_000  # bounds the memory that a crowd takes


def link_untracked(tracks: Tracks) -> Tracks:
    """A doubtful match starts a new track: fragments can be joined later, a swap cannot."""
    loose = np.flatnonzero(tracks.track == UNTRACKED)
    if not len(loose):
        return tracks
    ids = tracks.track.copy()
    next_id = max(FIRST_LINKED_ID, int(ids.max()) + 1)
    sizes = np.sqrt(tracks.box[:, 2] * tracks.box[:, 3]).clip(1)
    memory = max(2, round(_MEMORY * tracks.fps))
    latest = loose[:0]  # the last row of each live track
    for rows in np.split(loose, np.flatnonzero(np.diff(tracks.step[loose])) + 1):
        age = tracks.step[rows[0]] - tracks.step[latest]
        latest, age = latest[age <= memory], age[age <= memory]
        blocks = np.array_split(latest, 1 + len(latest) * len(rows) // _PAIRS_AT_ONCE)
        poses = tracks.keypoints
        distance = np.concatenate([_distances(poses[block], poses[rows]) for block in blocks])
        distance /= np.minimum(sizes[latest, None], sizes[rows])
        before, now, ended = _match(distance + _LOST_PENALTY * (age > 1)[:, None])
        ids[rows[now]] = ids[latest[before]]
        new = np.delete(rows, now)
        ids[new] = next_id + np.arange(len(new))
        next_id += len(new)
        latest = np.concatenate([np.delete(latest, ended), rows])
    return replace(tracks, track=ids)


def _distances(before: NDArray, now: NDArray) -> NDArray:
    """(before, now): how far the joints moved, weighted by confidence."""
    moved = np.linalg.norm(before[:, None, :, :2] - now[:, :, :2], axis=-1)
    weight = np.nan_to_num(before[:, None, :, 2] * now[:, :, 2]).clip(1e-3) * np.isfinite(moved)
    total = weight.sum(-1)
    mean = np.nansum(moved * weight, -1) / total.clip(1e-9)
    return np.where(total > 0, mean, np.inf)


def _match(distance: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The pairs that are beyond doubt, and every earlier row that was paired at all."""
    cost = distance.clip(max=_MAX_MOVE)
    before, now = linear_sum_assignment(cost)
    near = cost[before, now] < _MAX_MOVE
    before, now = before[near], now[near]
    own = cost[before, now]
    crossed = cost[np.ix_(before, now)]
    swapped = crossed + crossed.T
    np.fill_diagonal(swapped, np.inf)
    sure = (own[:, None] + own < _MAX_COST_RATIO * swapped).all(1)
    return before[sure], now[sure], before
