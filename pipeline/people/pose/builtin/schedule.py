"""When to run the detectors. It goes by video time alone, so every machine decides alike."""

import math
from collections import deque
from dataclasses import dataclass


@dataclass(frozen=True)
class _Thresholds:
    """In seconds of video, where no other unit is given."""

    opening: float = 2.0  # of a shot, in which everyone should be found
    # Between searches for faces. Each is just under 1, 2 or 10 steps at the default rate.
    faces_gap_urgent: float = 0.39
    faces_gap_missing: float = 0.79
    faces_gap_complete: float = 3.99
    head_count_memory: float = 30.0  # for which the largest number of people seen is expected

    # The slow detector's budget: a long absence costs few calls, and leaves some for an arrival.
    max_budget: float = 10.0  # calls
    seconds_per_call: float = 15.0  # in which the budget grows by one
    cost_if_found: float = 0.5  # calls
    max_wait: float = 30.0  # between calls while someone is missing and nothing moves
    movement_steps: int = 3  # with unexplained movement, which are worth a call
    # After a call that finds nobody, the pause doubles and grows by `pause_growth`.
    pause_growth: float = 0.5
    max_pause: float = 4.0


_THRESHOLDS = _Thresholds()


class Schedule:
    def __init__(self, players: int) -> None:
        self._players = players
        self._now = 0.0
        self._budget = _THRESHOLDS.max_budget
        self.start_shot(0.0)

    def start_shot(self, now: float) -> None:
        self._shot_start = now
        self._faces_at = self._boxes_at = self._complete_at = -math.inf
        self._boxes_gap = 0.0
        self._counts: deque[tuple[float, int]] = deque()
        self._movement, self._movement_steps = False, 0

    def observe(self, now: float, people: int, movement: bool) -> None:
        """`movement`: something moves where nobody is followed."""
        self._budget = min(
            _THRESHOLDS.max_budget, self._budget + (now - self._now) / _THRESHOLDS.seconds_per_call
        )
        self._now, self._movement = now, movement
        self._movement_steps += movement
        if self._counts and people < self._counts[-1][1]:
            self._faces_at, self._boxes_gap = -math.inf, 0.0
            if self._counts[-1][1] >= self._players:  # someone may be walking out
                self._movement_steps = 0
        self._counts.append((now, people))
        while now - self._counts[0][0] > _THRESHOLDS.head_count_memory:
            self._counts.popleft()

    def wants_faces(self) -> bool:
        missing = self._is_anyone_missing(self._counts[-1][1])
        gap = _THRESHOLDS.faces_gap_missing if missing else _THRESHOLDS.faces_gap_complete
        if self._movement or (missing and self._is_opening()):
            gap = _THRESHOLDS.faces_gap_urgent
        if self._now - self._faces_at < gap:
            return False
        self._faces_at = self._now
        return True

    def wants_boxes(self, people: int, motionless: int) -> bool:
        """`people` are followed after the faces' turn; the `motionless` may be on a poster."""
        self._counts[-1] = (self._now, people)
        if not self._is_anyone_missing(people):
            self._complete_at = self._now
            if people - motionless >= self._players:
                self._movement_steps = 0
        if self._budget < 1 or self._now - self._boxes_at < self._boxes_gap:
            return False
        waited = self._now - max(self._boxes_at, self._complete_at)
        return waited > _THRESHOLDS.max_wait or self._movement_steps >= _THRESHOLDS.movement_steps

    def used_boxes(self, found: bool) -> None:
        self._budget -= _THRESHOLDS.cost_if_found if found else 1
        self._boxes_at, self._movement_steps = self._now, 0
        longer = min(_THRESHOLDS.max_pause, 2 * self._boxes_gap + _THRESHOLDS.pause_growth)
        self._boxes_gap = 0.0 if found else longer

    def _is_anyone_missing(self, people: int) -> bool:
        # With a bystander in view, the roster can look full while a player is lost.
        return people < max(self._players, *(count for _, count in self._counts))

    def _is_opening(self) -> bool:
        return self._now - self._shot_start <= _THRESHOLDS.opening
