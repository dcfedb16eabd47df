"""Runs: stretches in which one person is followed with hardly a break, whatever their IDs.

Tracks are first cut into pieces wherever they might pass to someone else, and the pieces are then
chained again where only one continuation makes sense.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import UPPER_BODY, indices
from pipeline.people.players.bodies import Bodies, Rows, length, look_distance, mean_of_known
from pipeline.people.players.evidence import MARGIN, SAME_ID

_LONGEST_BREAK = 1.3  # seconds
_SAME_SKELETON = 0.2  # sizes, on average over the upper body
_RESIZED = 0.5  # as a log ratio, from one step to the next
_CHANGED = 0.22  # `look_distance`; low, since a needless break is mended later and a missed one not
_CHANGE_COSTS = 8.0  # log odds per `look_distance` beyond that
_LOOK_ROWS = 3  # on each side of a possible change
_UNBROKEN = 5.0  # log odds for a piece that starts just where another ends
# Narrow, so that it never reaches the next seat: whoever sits there may be unseen just now.
_SPREAD = 0.3  # sizes
_SIZE_SPREAD = 0.2  # as a log ratio
_WALKING = 1.0  # sizes a second
_CHAINED = 3.5


def find_runs(bodies: Bodies) -> list[Rows]:
    """In order of their first step. A second skeleton on one person is in no run."""
    pieces = _pieces(bodies, np.flatnonzero(~_doubles(bodies)))
    follower = _followers(bodies, pieces)
    runs = []
    for first in sorted(set(range(len(pieces))) - set(follower.values())):
        chain = [first]
        while chain[-1] in follower:
            chain.append(follower[chain[-1]])
        runs.append(np.concatenate([pieces[piece] for piece in chain]))
    if (looks := bodies.tracks.appearance) is not None:
        runs = [part for run in runs for part in np.split(run, _changes(looks[run]))]
    return sorted(runs, key=lambda run: run[0])


def _doubles(bodies: Bodies) -> NDArray[np.bool_]:
    """Rows that lie on another of their step; the one of the longer track is kept."""
    _, track, rows = np.unique(bodies.tracks.track, return_inverse=True, return_counts=True)
    joints = bodies.tracks.keypoints[:, indices(*UPPER_BODY), :2]
    double = np.zeros(len(track), bool)
    for offset in range(1, np.bincount(bodies.step).max()):
        one = np.flatnonzero(bodies.step[offset:] == bodies.step[:-offset])
        one = one[length(bodies.centre[one] - bodies.centre[one + offset]) < bodies.size[one]]
        other = one + offset
        apart = mean_of_known(length(joints[one] - joints[other]), axis=1)
        same = apart < _SAME_SKELETON * np.minimum(bodies.size[one], bodies.size[other])
        double[np.where(rows[track[one]] < rows[track[other]], one, other)[same]] = True
    return double


def _pieces(bodies: Bodies, rows: Rows) -> list[Rows]:
    rows = rows[np.argsort(bodies.tracks.track[rows], kind="stable")]
    size = bodies.size[rows]
    joined = np.diff(bodies.step[rows]) == 1
    joined &= (np.diff(bodies.tracks.track[rows]) == 0) & (np.diff(bodies.shot[rows]) == 0)

    move = np.diff(bodies.centre[rows], axis=0) * joined[:, None]
    # A walker moves as in the step before or after; an ID that changes hands moves just once.
    beside = np.pad(move, ((1, 1), (0, 0)))
    jump = np.min([length(move), length(move - beside[:-2]), length(move - beside[2:])], axis=0)
    joined &= jump < (0.5 + 0.8 / bodies.tracks.fps) * np.maximum(size[1:], size[:-1])
    joined &= np.abs(np.diff(np.log(size))) < _RESIZED

    pieces = np.split(rows, np.flatnonzero(~joined) + 1)
    return sorted(pieces, key=lambda piece: piece[0])


def _changes(looks: NDArray) -> list[int]:
    """The places in a run at which its appearance changes and stays changed."""
    if len(looks) < 2 * _LOOK_ROWS:
        return []
    windows = np.lib.stride_tricks.sliding_window_view(looks, _LOOK_ROWS, axis=0)
    means = mean_of_known(windows, axis=-1)
    change = np.nan_to_num(look_distance(means[:-_LOOK_ROWS], means[_LOOK_ROWS:]))
    places = []
    while change.max() > _CHANGED:
        peak = int(change.argmax())
        places.append(peak + _LOOK_ROWS)
        change[max(0, peak - _LOOK_ROWS + 1) : peak + _LOOK_ROWS] = 0
    return sorted(places)


def _followers(bodies: Bodies, pieces: list[Rows]) -> dict[int, int]:
    """For each piece that plainly goes on in another, that other."""
    start = bodies.step[[piece[0] for piece in pieces]]
    end = bodies.step[[piece[-1] for piece in pieces]]
    lows = np.searchsorted(start, end, "right")
    counts = np.searchsorted(start, end + bodies.steps_in(_LONGEST_BREAK), "right") - lows
    earlier = np.repeat(np.arange(len(pieces)), counts)
    later = np.arange(counts.sum()) + np.repeat(lows - counts.cumsum() + counts, counts)
    odds = _chain_odds(bodies, pieces, earlier, later)
    order = np.lexsort((-odds, start[later] - end[earlier]))
    order = order[odds[order] > _CHAINED - MARGIN]
    links = list(zip(*(column[order].tolist() for column in (earlier, later, odds)), strict=True))
    onward: dict[int, dict[int, float]] = defaultdict(dict)
    backward: dict[int, dict[int, float]] = defaultdict(dict)
    for one, other, score in links:
        onward[one][other] = backward[other][one] = score

    def contested(piece: int, score: float, choices: dict[int, float]) -> bool:
        # Only someone on screen together with `piece` is a rival; the rest may be the same person.
        return any(
            rival != piece and rivals > score - MARGIN
            for rival, rivals in choices.items()
            if start[rival] <= end[piece] and start[piece] <= end[rival]
        )

    follower, followed = {}, set()
    for one, other, score in links:
        if score < _CHAINED or one in follower or other in followed:
            continue
        if not contested(other, score, onward[one]) and not contested(one, score, backward[other]):
            follower[one] = other
            followed.add(other)
    return follower


def _chain_odds(bodies: Bodies, pieces: list[Rows], earlier: Rows, later: Rows) -> NDArray:
    """For each pair of pieces, the log odds that the later one goes on from the earlier."""
    reach = bodies.steps_in(0.4) + 1
    heads = np.array([piece[:reach][[0, -1]] for piece in pieces])[later]
    tails = np.array([piece[-reach:][[0, -1]] for piece in pieces])[earlier]
    last, first = tails[:, 1], heads[:, 0]
    resized = np.log(bodies.size[heads] / bodies.size[tails]).mean(axis=1)
    odds = _UNBROKEN - (_surprise(bodies, tails, heads) ** 2 + (resized / _SIZE_SPREAD) ** 2) / 2
    odds += SAME_ID * (bodies.tracks.track[last] == bodies.tracks.track[first])
    if (looks := bodies.tracks.appearance) is not None:
        for link in np.flatnonzero(odds > _CHAINED - MARGIN):
            ends = pieces[earlier[link]][-_LOOK_ROWS:], pieces[later[link]][:_LOOK_ROWS]
            apart = look_distance(*(mean_of_known(looks[rows]) for rows in ends))
            odds[link] -= _CHANGE_COSTS * np.fmax(apart - _CHANGED, 0)
    return np.where(bodies.shot[last] == bodies.shot[first], odds, -np.inf)


def _surprise(bodies: Bodies, tails: Rows, heads: Rows) -> NDArray:
    """How far each head is from where its tail leads, in spreads. Both are (pair, from to)."""
    last, first = tails[:, 1], heads[:, 0]
    size = np.sqrt(bodies.size[last] * bodies.size[first])

    def travel(one: Rows, other: Rows) -> tuple[NDArray, NDArray]:
        seconds = np.maximum(bodies.step[other] - bodies.step[one], 1) / bodies.tracks.fps
        return (bodies.centre[other] - bodies.centre[one]) / size[:, None], seconds[:, None]

    move, gap = travel(last, first)
    paces = np.array([np.divide(*travel(*ends.T)) for ends in (tails, heads)])
    strides = paces * gap * (length(paces) > _WALKING)[..., None]
    distance = np.minimum(length(move - strides).mean(axis=0), length(move) + _SPREAD)
    return distance / (_SPREAD + 0.15 * length(strides).min(axis=0))
