"""Track IDs for results that have none, from how near each pose is to those just before."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from pipeline.people.pose.tracks import UNTRACKED, Tracks

# Above any roster, so that an ID of ours is never taken for a Player#.
FIRST_LINKED_ID = 1000
_MEMORY = 1.0  # seconds for which a lost person is still looked for
_FAR = 0.6  # body sizes
_CLEARLY_NEARER = 0.8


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
        distance = _distances(tracks.keypoints[latest], tracks.keypoints[rows])
        distance /= np.minimum(sizes[latest, None], sizes[rows])
        # A track that was just seen is likelier than one that was lost on the same spot.
        before, now, ended = _match(distance + 0.1 * (age > 1)[:, None])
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
    cost = distance.clip(max=_FAR)
    before, now = linear_sum_assignment(cost)
    near = cost[before, now] < _FAR
    before, now = before[near], now[near]
    own = cost[before, now]
    crossed = cost[np.ix_(before, now)]
    swapped = crossed + crossed.T
    np.fill_diagonal(swapped, np.inf)
    sure = (own[:, None] + own < _CLEARLY_NEARER * swapped).all(1)
    return before[sure], now[sure], before
