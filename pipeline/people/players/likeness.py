"""How much like a player someone is, as against a poster, a stray detection or a passer-by."""

import statistics
from collections.abc import Sequence

import numpy as np

from pipeline.base.geometry import known_mean, length
from pipeline.base.skeleton import UPPER_BODY, indices
from pipeline.people.players.bodies import Bodies, Rows, upper_median
from pipeline.people.players.evidence import is_resting

# Size, confidence and movement are shares of what is usual among the largest people.

_MIN_SIZE = 0.5  # smaller people are on a poster or in the background
_MIN_CONFIDENCE = 0.5  # fainter ones are furniture
_FROZEN_MOVEMENT = 0.2  # below it, someone is named only if a name is left over
_NORMAL_MOVEMENT = 0.7  # a still picture stays below it, with the networks' jitter
_DISTANT_CONFIDENCE = 0.8  # with normal movement and a long stay, excuses a small size
_FROZEN_WEIGHT = 1e-4  # puts the frozen behind everyone else
_WALKING_WEIGHT = 0.25  # what a step on the move counts for, beside one at rest
_RIVAL_SHARE = 0.6  # of another's score, from which either could as well be the player

# The least stay that is more than a glimpse grows with the recording. Both are in seconds.
_RECORDING_LENGTHS = (0, 10, 50, 500)
_MIN_STAYS = (0, 1.5, 2, 20)

_MOVEMENT_SECONDS = 4  # over which movement is measured
_MOVEMENT_QUANTILE = 0.8  # people sit still for much of the time
_MAX_USUAL_MOVEMENT = 0.12  # body sizes; keeps one lively player from freezing the rest
_MOVEMENT_SAMPLES = 400  # rows of a person; bounds the work


def is_rival(score: float, other: float) -> bool:
    """Whether someone of `score` could as well be a player as someone of `other`."""
    return score > 0 and score >= _RIVAL_SHARE * other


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
        self._usual_movement = min(_MAX_USUAL_MOVEMENT, usual)

    def score(self, rows: Rows) -> float:
        """Seconds in view, weighted; 0 for a small poster, a stray detection or a glimpse."""
        bodies, seconds = self._bodies, self._bodies.seconds(rows)
        stays = _RECORDING_LENGTHS, _MIN_STAYS
        if seconds < np.interp(self._occupied_seconds, *stays):
            return 0.0
        size = min(1.0, float(upper_median(self._relative_size[rows])))
        confidence = min(1.0, float(upper_median(bodies.confidence[rows])) / self._usual_confidence)
        movement = self._relative_movement(rows)
        # Someone far from the camera is small too, but stays, and moves as the others do.
        distant = (
            seconds > self._occupied_seconds / 2
            and movement > _NORMAL_MOVEMENT
            and confidence > _DISTANT_CONFIDENCE
        )
        if confidence < _MIN_CONFIDENCE or (size < _MIN_SIZE and not distant):
            return 0.0
        if movement < _FROZEN_MOVEMENT:
            movement = _FROZEN_WEIGHT
        at_rest = max(_WALKING_WEIGHT, is_resting(bodies, rows).mean())
        return float(seconds * at_rest * size**2 * confidence * movement)

    def is_likely(self, rows: Rows) -> bool:
        return self.score(rows) > 0 and not self.is_frozen(rows)

    def is_frozen(self, rows: Rows) -> bool:
        """A life-size poster, or a very still player."""
        return self._relative_movement(rows) < _FROZEN_MOVEMENT

    def moves_normally(self, rows: Rows) -> bool:
        return self._relative_movement(rows) > _NORMAL_MOVEMENT

    def _relative_movement(self, rows: Rows) -> float:
        usual = self._usual_movement
        return min(1.0, self._movement(rows) / usual) if usual else 1.0

    def _movement(self, rows: Rows) -> float:
        """How far the upper body gets in a few seconds when it is fairly active, in body sizes."""
        bodies = self._bodies
        lag = min(bodies.steps_in(_MOVEMENT_SECONDS), len(rows) // 2)
        stride = 1 + len(rows) // _MOVEMENT_SAMPLES
        pairs = np.array([rows[: len(rows) - lag], rows[lag:]])[:, ::stride]
        pairs = pairs[:, bodies.shot[pairs[0]] == bodies.shot[pairs[1]]]
        before, after = bodies.tracks.keypoints[pairs][:, :, indices(*UPPER_BODY), :2]
        moved = known_mean(length(after - before), axis=1) / bodies.size[pairs[0]]
        moved = np.sort(moved[np.isfinite(moved)])
        if not (lag and len(moved)):
            return _MAX_USUAL_MOVEMENT
        return float(moved[int(_MOVEMENT_QUANTILE * len(moved))])
