"""How much like a player someone is, as against a poster, a stray detection or a passer-by."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.base.skeleton import UPPER_BODY, indices
from pipeline.people.players.bodies import Bodies, Rows, length, mean_of_known, upper_median
from pipeline.people.players.evidence import is_resting


@dataclass(frozen=True)
class _Thresholds:
    """Size, confidence and movement are shares of what is usual among the largest people."""

    min_size: float = 0.5  # smaller people are on a poster or in the background
    min_confidence: float = 0.5  # fainter ones are furniture
    frozen_movement: float = 0.2  # below it, someone is named only if a name is left over
    normal_movement: float = 0.7  # a still picture stays below it, with the networks' jitter
    distant_confidence: float = 0.8  # with normal movement and a long stay, excuses a small size
    frozen_weight: float = 1e-4  # puts the frozen behind everyone else
    walking_weight: float = 0.25  # what a step on the move counts for, beside one at rest
    rival_share: float = 0.6  # of another's score, from which either could as well be the player

    # The least stay that is more than a glimpse grows with the recording. Both are in seconds.
    recording_lengths: tuple[float, ...] = (0, 10, 50, 500)
    min_stays: tuple[float, ...] = (0, 1.5, 2, 20)

    movement_seconds: float = 4  # over which movement is measured
    movement_quantile: float = 0.8  # people sit still for much of the time
    max_usual_movement: float = 0.12  # body sizes; keeps one lively player from freezing the rest
    movement_samples: int = 400  # rows of a person; bounds the work


_THRESHOLDS = _Thresholds()


def is_rival(score: float, other: float) -> bool:
    """Whether someone of `score` could as well be a player as someone of `other`."""
    return score > 0 and score >= _THRESHOLDS.rival_share * other


class PlayerLikeness:
    """A player is long in view, at rest, large, clearly seen and moving."""

    def __init__(self, bodies: Bodies, people: Sequence[Rows], roster: int) -> None:
        self._bodies = bodies
        order = np.lexsort((-bodies.size, bodies.step))
        rank = np.arange(len(order)) - np.searchsorted(bodies.step, bodies.step)
        largest = order[rank < roster]
        self._relative_size = bodies.size.copy()
        for rows in np.split(largest, np.flatnonzero(np.diff(bodies.shot[largest])) + 1):
            shot = bodies.shot[rows[0]]
            in_shot = slice(*np.searchsorted(bodies.shot, [shot, shot + 1]))
            self._relative_size[in_shot] /= upper_median(bodies.size[rows])
        self._usual_confidence = max(float(upper_median(bodies.confidence[largest])), 1e-6)
        self._occupied_seconds = len(np.unique(bodies.step)) / bodies.tracks.fps
        main = sorted(people, key=lambda rows: -self._relative_size[rows].clip(max=1).sum())
        usual = statistics.median_low(map(self._movement, main[:roster]))
        self._usual_movement = min(_THRESHOLDS.max_usual_movement, usual)

    def score(self, rows: Rows) -> float:
        """Seconds in view, weighted; 0 for a small poster, a stray detection or a glimpse."""
        bodies, seconds = self._bodies, self._bodies.seconds(rows)
        stays = _THRESHOLDS.recording_lengths, _THRESHOLDS.min_stays
        if seconds < np.interp(self._occupied_seconds, *stays):
            return 0.0
        size = min(1.0, float(upper_median(self._relative_size[rows])))
        confidence = min(1.0, float(upper_median(bodies.confidence[rows])) / self._usual_confidence)
        movement = self._relative_movement(rows)
        # Someone far from the camera is small too, but stays, and moves as the others do.
        distant = (
            seconds > self._occupied_seconds / 2
            and movement > _THRESHOLDS.normal_movement
            and confidence > _THRESHOLDS.distant_confidence
        )
        if confidence < _THRESHOLDS.min_confidence or (size < _THRESHOLDS.min_size and not distant):
            return 0.0
        if movement < _THRESHOLDS.frozen_movement:
            movement = _THRESHOLDS.frozen_weight
        at_rest = max(_THRESHOLDS.walking_weight, is_resting(bodies, rows).mean())
        return float(seconds * at_rest * size**2 * confidence * movement)

    def is_likely(self, rows: Rows) -> bool:
        return self.score(rows) > 0 and not self.is_frozen(rows)

    def is_frozen(self, rows: Rows) -> bool:
        """A life-size poster, or a very still player."""
        return self._relative_movement(rows) < _THRESHOLDS.frozen_movement

    def moves_normally(self, rows: Rows) -> bool:
        return self._relative_movement(rows) > _THRESHOLDS.normal_movement

    def _relative_movement(self, rows: Rows) -> float:
        usual = self._usual_movement
        return min(1.0, self._movement(rows) / usual) if usual else 1.0

    def _movement(self, rows: Rows) -> float:
        """How far the upper body gets in a few seconds when it is fairly active, in body sizes."""
        bodies = self._bodies
        lag = min(bodies.steps_in(_THRESHOLDS.movement_seconds), len(rows) // 2)
        stride = 1 + len(rows) // _THRESHOLDS.movement_samples
        pairs = np.array([rows[: len(rows) - lag], rows[lag:]])[:, ::stride]
        pairs = pairs[:, bodies.shot[pairs[0]] == bodies.shot[pairs[1]]]
        before, after = bodies.tracks.keypoints[pairs][:, :, indices(*UPPER_BODY), :2]
        moved = mean_of_known(length(after - before), axis=1) / bodies.size[pairs[0]]
        moved = np.sort(moved[np.isfinite(moved)])
        if not (lag and len(moved)):
            return _THRESHOLDS.max_usual_movement
        return float(moved[int(_THRESHOLDS.movement_quantile * len(moved))])
