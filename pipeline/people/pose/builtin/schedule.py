"""When to run the detectors. It goes by video time alone, so every machine decides alike."""

import math
from collections import deque

# These are in seconds of video, where no other unit is given.

_OPENING = 2.0  # of a shot, in which everyone should be found
# Between searches for faces. Each is just under 1, 2 or 10 steps at the default rate.
_FACES_GAP_URGENT = 0.39
_FACES_GAP_MISSING = 0.79
_FACES_GAP_COMPLETE = 3.99
_HEAD_COUNT_MEMORY = 30.0  # for which the largest number of people seen is expected

# The slow detector's budget: a long absence costs few calls, and leaves some for an arrival.
_MAX_BUDGET = 10.0  # calls
_SECONDS_PER_CALL = 15.0  # in which the budget grows by one
_COST_IF_FOUND = 0.5  # calls
_MAX_WAIT = 30.0  # between calls while someone is missing and nothing moves
_MOVEMENT_STEPS = 3  # with unexplained movement, which are worth a call
# After a call that finds nobody, the pause doubles and grows by `_PAUSE_GROWTH`.
_PAUSE_GROWTH = 0.5
_MAX_PAUSE = 4.0


class Schedule:
    def __init__(self, players: int) -> None:
        self._players = players
        self._now = 0.0
        self._budget = _MAX_BUDGET
        self.start_shot(0.0)

    def start_shot(self, now: float) -> None:
        self._shot_start = now
        self._faces_at = self._boxes_at = self._complete_at = -math.inf
        self._boxes_gap = 0.0
        self._counts: deque[tuple[float, int]] = deque()
        self._movement, self._movement_steps = False, 0

    def observe(self, now: float, people: int, movement: bool) -> None:
        """`movement`: something moves where nobody is followed."""
        self._budget = min(_MAX_BUDGET, self._budget + (now - self._now) / _SECONDS_PER_CALL)
        self._now, self._movement = now, movement
        self._movement_steps += movement
        if self._counts and people < self._counts[-1][1]:
            self._faces_at, self._boxes_gap = -math.inf, 0.0
            if self._counts[-1][1] >= self._players:  # someone may be walking out
                self._movement_steps = 0
        self._counts.append((now, people))
        while now - self._counts[0][0] > _HEAD_COUNT_MEMORY:
            self._counts.popleft()

    def wants_faces(self) -> bool:
        missing = self._is_anyone_missing(self._counts[-1][1])
        gap = _FACES_GAP_MISSING if missing else _FACES_GAP_COMPLETE
        if self._movement or (missing and self._is_opening()):
            gap = _FACES_GAP_URGENT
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
        return waited > _MAX_WAIT or self._movement_steps >= _MOVEMENT_STEPS

    def used_boxes(self, found: bool) -> None:
        self._budget -= _COST_IF_FOUND if found else 1
        self._boxes_at, self._movement_steps = self._now, 0
        longer = min(_MAX_PAUSE, 2 * self._boxes_gap + _PAUSE_GROWTH)
        self._boxes_gap = 0.0 if found else longer

    def _is_anyone_missing(self, people: int) -> bool:
        # With a bystander in view, the roster can look full while a player is lost.
        return people < max(self._players, *(count for _, count in self._counts))

    def _is_opening(self) -> bool:
        return self._now - self._shot_start <= _OPENING
