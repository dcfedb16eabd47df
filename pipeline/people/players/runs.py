"""Runs: stretches in which one person is followed with hardly a break, whatever their IDs.

Tracks are first cut into pieces wherever they might pass to someone else, and the pieces are then
chained again where only one continuation makes sense.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.base.skeleton import UPPER_BODY, indices
from pipeline.people.players.bodies import Bodies, Rows, appearance_distance, length, mean_of_known
from pipeline.people.players.evidence import MATCHING


@dataclass(frozen=True)
class _Thresholds:
    """Lengths are in body sizes, and changes of size are log ratios."""

    same_skeleton: float = 0.2  # on average over the upper body; two people are never this close

    # A track is cut at any of these. A needless cut is mended later, and a missed one never.
    max_jump: float = 0.5  # in one step
    max_jump_per_second: float = 0.8  # added to it
    max_resize: float = 0.5  # in one step
    colour_change: float = 0.22  # `appearance_distance`
    colour_rows: int = 3  # averaged on each side of a change, so that a passing arm is not one

    # Chaining the pieces again.
    max_break: float = 1.3  # seconds; longer ones are left to people.py, which has more evidence
    end_seconds: float = 0.4  # at each end of a piece, which give its speed and size
    perfect_odds: float = 5.0  # log odds for a piece that starts just where another ends
    min_odds: float = 3.5
    place_spread: float = 0.3  # narrow, so as never to reach a neighbour's empty seat
    place_spread_per_stride: float = 0.15  # added for each body size that a walker has covered
    size_spread: float = 0.2
    odds_per_colour_change: float = 8.0  # lost per `appearance_distance` beyond `colour_change`
    walking_speed: float = 1.0  # a second; slower movement is sway, and is not extrapolated


_THRESHOLDS = _Thresholds()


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
        apart = mean_of_known(length(joints[one] - joints[other]), axis=1)
        same = apart < _THRESHOLDS.same_skeleton * np.minimum(bodies.size[one], bodies.size[other])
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
    max_jump = _THRESHOLDS.max_jump + _THRESHOLDS.max_jump_per_second / bodies.tracks.fps
    joined &= jump < max_jump * np.maximum(size[1:], size[:-1])
    joined &= np.abs(np.diff(np.log(size))) < _THRESHOLDS.max_resize

    pieces = np.split(rows, np.flatnonzero(~joined) + 1)
    return sorted(pieces, key=lambda piece: piece[0])


def _colour_changes(looks: NDArray) -> list[int]:
    """The places in a run at which its appearance changes and stays changed."""
    span = _THRESHOLDS.colour_rows
    if len(looks) < 2 * span:
        return []
    windows = np.lib.stride_tricks.sliding_window_view(looks, span, axis=0)
    means = mean_of_known(windows, axis=-1)
    change = np.nan_to_num(appearance_distance(means[:-span], means[span:]))
    places = []
    while change.max() > _THRESHOLDS.colour_change:
        peak = int(change.argmax())
        places.append(peak + span)
        change[max(0, peak - span + 1) : peak + span] = 0
    return sorted(places)


def _continuations(bodies: Bodies, pieces: list[Rows]) -> dict[int, int]:
    """For each piece that clearly continues as another, that other."""
    start = bodies.step[[piece[0] for piece in pieces]]
    end = bodies.step[[piece[-1] for piece in pieces]]
    lows = np.searchsorted(start, end, "right")
    counts = np.searchsorted(start, end + bodies.steps_in(_THRESHOLDS.max_break), "right") - lows
    earlier = np.repeat(np.arange(len(pieces)), counts)
    later = np.arange(counts.sum()) + np.repeat(lows - counts.cumsum() + counts, counts)
    odds = _chain_odds(bodies, pieces, earlier, later)
    order = np.lexsort((-odds, start[later] - end[earlier]))
    order = order[odds[order] > _THRESHOLDS.min_odds - MATCHING.margin]
    links = list(zip(*(column[order].tolist() for column in (earlier, later, odds)), strict=True))
    onward: dict[int, dict[int, float]] = defaultdict(dict)
    backward: dict[int, dict[int, float]] = defaultdict(dict)
    for one, other, score in links:
        onward[one][other] = backward[other][one] = score

    def contested(piece: int, score: float, choices: dict[int, float]) -> bool:
        # Only someone on screen together with `piece` is a rival; the rest may be the same person.
        return any(
            rival != piece and rivals > score - MATCHING.margin
            for rival, rivals in choices.items()
            if start[rival] <= end[piece] and start[piece] <= end[rival]
        )

    continuation, followed = {}, set()
    for one, other, score in links:
        if score < _THRESHOLDS.min_odds or one in continuation or other in followed:
            continue
        if not contested(other, score, onward[one]) and not contested(one, score, backward[other]):
            continuation[one] = other
            followed.add(other)
    return continuation


def _chain_odds(bodies: Bodies, pieces: list[Rows], earlier: Rows, later: Rows) -> NDArray:
    """For each pair of pieces, the log odds that the later one continues the earlier."""
    reach = bodies.steps_in(_THRESHOLDS.end_seconds) + 1
    heads = np.array([piece[:reach][[0, -1]] for piece in pieces])[later]
    tails = np.array([piece[-reach:][[0, -1]] for piece in pieces])[earlier]
    last, first = tails[:, 1], heads[:, 0]
    resized = np.log(bodies.size[heads] / bodies.size[tails]).mean(axis=1)
    place_error = _prediction_error(bodies, tails, heads)
    odds = (
        _THRESHOLDS.perfect_odds - (place_error**2 + (resized / _THRESHOLDS.size_spread) ** 2) / 2
    )
    odds += MATCHING.same_id * (bodies.tracks.track[last] == bodies.tracks.track[first])
    if (looks := bodies.tracks.appearance) is not None:
        span = _THRESHOLDS.colour_rows
        for link in np.flatnonzero(odds > _THRESHOLDS.min_odds - MATCHING.margin):
            ends = pieces[earlier[link]][-span:], pieces[later[link]][:span]
            apart = appearance_distance(*(mean_of_known(looks[rows]) for rows in ends))
            odds[link] -= _THRESHOLDS.odds_per_colour_change * np.fmax(
                apart - _THRESHOLDS.colour_change, 0
            )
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
    strides = paces * gap * (length(paces) > _THRESHOLDS.walking_speed)[..., None]
    distance = np.minimum(
        length(move - strides).mean(axis=0), length(move) + _THRESHOLDS.place_spread
    )
    return distance / (
        _THRESHOLDS.place_spread + _THRESHOLDS.place_spread_per_stride * length(strides).min(axis=0)
    )
