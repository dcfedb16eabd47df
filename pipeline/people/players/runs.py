"""Runs: stretches in which one person is followed with hardly a break, whatever their IDs.

Tracks are first cut into pieces wherever they might pass to someone else, and the pieces are then
chained again where only one continuation makes sense.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from pipeline.base.geometry import known_mean, length
from pipeline.base.skeleton import UPPER_BODY, indices
from pipeline.people.players.bodies import Bodies, Rows, appearance_distance
from pipeline.people.players.evidence import MARGIN, SAME_ID_ODDS

# Lengths are in body sizes, and changes of size are log ratios.

_SAME_SKELETON = 0.2  # on average over the upper body; two people are never this close

# A track is cut at any of these. A needless cut is mended later, and a missed one never.
_MAX_JUMP = 0.5  # in one step
_MAX_JUMP_PER_SECOND = 0.8  # added to it
_MAX_RESIZE = 0.5  # in one step
_COLOUR_CHANGE = 0.22  # `appearance_distance`
_COLOUR_ROWS = 3  # averaged on each side of a change, so that a passing arm is not one

# Chaining the pieces again.
_MAX_BREAK = 1.3  # seconds; longer ones are left to people.py, which has more evidence
_END_SECONDS = 0.4  # at each end of a piece, which give its speed and size
_PERFECT_ODDS = 5.0  # log odds for a piece that starts just where another ends
_MIN_ODDS = 3.5
_PLACE_SPREAD = 0.3  # narrow, so as never to reach a neighbour's empty seat
_PLACE_SPREAD_PER_STRIDE = 0.15  # added for each body size that a walker has covered
_SIZE_SPREAD = 0.2
_ODDS_PER_COLOUR_CHANGE = 8.0  # lost per `appearance_distance` beyond `_COLOUR_CHANGE`
_WALKING_SPEED = 1.0  # a second; slower movement is sway, and is not extrapolated


def find_runs(bodies: Bodies) -> list[Rows]:
    """In order of their first step. A second skeleton on one person is in no run."""
    pieces = _pieces(bodies, np.flatnonzero(~_duplicate_skeletons(bodies)))
    continuation = _continuations(bodies, pieces)
    runs = []
    for first in sorted(set(range(len(pieces))) - set(continuation.values())):
        chain = [first]
        while chain[-1] in continuation:
            chain.append(continuation[chain[-1]])
        runs.append(np.concatenate([pieces[piece] for piece in chain]))
    if (looks := bodies.tracks.appearance) is not None:
        runs = [part for run in runs for part in np.split(run, _colour_changes(looks[run]))]
    return sorted(runs, key=lambda run: run[0])


def _duplicate_skeletons(bodies: Bodies) -> NDArray[np.bool_]:
    """Rows that lie on another of their step; the one of the longer track is kept."""
    _, track, rows = np.unique(bodies.tracks.track, return_inverse=True, return_counts=True)
    joints = bodies.tracks.keypoints[:, indices(*UPPER_BODY), :2]
    double = np.zeros(len(track), bool)
    for offset in range(1, np.bincount(bodies.step).max()):
        one = np.flatnonzero(bodies.step[offset:] == bodies.step[:-offset])
        one = one[length(bodies.centre[one] - bodies.centre[one + offset]) < bodies.size[one]]
        other = one + offset
        apart = known_mean(length(joints[one] - joints[other]), axis=1)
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
    max_jump = _MAX_JUMP + _MAX_JUMP_PER_SECOND / bodies.tracks.fps
    joined &= jump < max_jump * np.maximum(size[1:], size[:-1])
    joined &= np.abs(np.diff(np.log(size))) < _MAX_RESIZE

    pieces = np.split(rows, np.flatnonzero(~joined) + 1)
    return sorted(pieces, key=lambda piece: piece[0])


def _colour_changes(looks: NDArray) -> list[int]:
    """The places in a run at which its appearance changes and stays changed."""
    span = _COLOUR_ROWS
    if len(looks) < 2 * span:
        return []
    windows = np.lib.stride_tricks.sliding_window_view(looks, span, axis=0)
    means = known_mean(windows, axis=-1)
    change = np.nan_to_num(appearance_distance(means[:-span], means[span:]))
    places = []
    while change.max() > _COLOUR_CHANGE:
        peak = int(change.argmax())
        places.append(peak + span)
        change[max(0, peak - span + 1) : peak + span] = 0
    return sorted(places)


def _continuations(bodies: Bodies, pieces: list[Rows]) -> dict[int, int]:
    """For each piece that clearly continues as another, that other."""
    start = bodies.step[[piece[0] for piece in pieces]]
    end = bodies.step[[piece[-1] for piece in pieces]]
    lows = np.searchsorted(start, end, "right")
    counts = np.searchsorted(start, end + bodies.steps_in(_MAX_BREAK), "right") - lows
    earlier = np.repeat(np.arange(len(pieces)), counts)
    later = np.arange(counts.sum()) + np.repeat(lows - counts.cumsum() + counts, counts)
    odds = _chain_odds(bodies, pieces, earlier, later)
    order = np.lexsort((-odds, start[later] - end[earlier]))
    order = order[odds[order] > _MIN_ODDS - MARGIN]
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

    continuation, followed = {}, set()
    for one, other, score in links:
        if score < _MIN_ODDS or one in continuation or other in followed:
            continue
        if not contested(other, score, onward[one]) and not contested(one, score, backward[other]):
            continuation[one] = other
            followed.add(other)
    return continuation


def _chain_odds(bodies: Bodies, pieces: list[Rows], earlier: Rows, later: Rows) -> NDArray:
    """For each pair of pieces, the log odds that the later one continues the earlier."""
    reach = bodies.steps_in(_END_SECONDS) + 1
    heads = np.array([piece[:reach][[0, -1]] for piece in pieces])[later]
    tails = np.array([piece[-reach:][[0, -1]] for piece in pieces])[earlier]
    last, first = tails[:, 1], heads[:, 0]
    resized = np.log(bodies.size[heads] / bodies.size[tails]).mean(axis=1)
    place_error = _prediction_error(bodies, tails, heads)
    odds = _PERFECT_ODDS - (place_error**2 + (resized / _SIZE_SPREAD) ** 2) / 2
    odds += SAME_ID_ODDS * (bodies.tracks.track[last] == bodies.tracks.track[first])
    if (looks := bodies.tracks.appearance) is not None:
        span = _COLOUR_ROWS
        for link in np.flatnonzero(odds > _MIN_ODDS - MARGIN):
            ends = pieces[earlier[link]][-span:], pieces[later[link]][:span]
            apart = appearance_distance(*(known_mean(looks[rows], axis=0) for rows in ends))
            odds[link] -= _ODDS_PER_COLOUR_CHANGE * np.fmax(apart - _COLOUR_CHANGE, 0)
    return np.where(bodies.shot[last] == bodies.shot[first], odds, -np.inf)


def _prediction_error(bodies: Bodies, tails: Rows, heads: Rows) -> NDArray:
    """How far each head is from where its tail leads, in spreads. Both are (pair, from to)."""
    last, first = tails[:, 1], heads[:, 0]
    size = np.sqrt(bodies.size[last] * bodies.size[first])

    def travel(one: Rows, other: Rows) -> tuple[NDArray, NDArray]:
        seconds = np.maximum(bodies.step[other] - bodies.step[one], 1) / bodies.tracks.fps
        return (bodies.centre[other] - bodies.centre[one]) / size[:, None], seconds[:, None]

    move, gap = travel(last, first)
    paces = np.array([np.divide(*travel(*ends.T)) for ends in (tails, heads)])
    strides = paces * gap * (length(paces) > _WALKING_SPEED)[..., None]
    distance = np.minimum(length(move - strides).mean(axis=0), length(move) + _PLACE_SPREAD)
    return distance / (_PLACE_SPREAD + _PLACE_SPREAD_PER_STRIDE * length(strides).min(axis=0))
