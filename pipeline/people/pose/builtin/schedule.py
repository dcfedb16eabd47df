"""When to run the detectors. It goes by video time alone, so every machine decides alike."""

import math
from collections import deque

_OPENING = 2.0  # seconds of a shot in which everyone should be found
_FACES_GAP = {"eager": 0.39, "missing": 0.79, "full": 1.99}  # seconds
_CROWD_MEMORY = 30.0
# The slow detector spends savings: a long absence costs few calls, and an arrival finds some left.
_MOST_SAVED = 10.0  # calls
_EARNS_A_CALL = 15.0  # seconds
_LONGEST_WAIT = 30.0  # while nothing stirs
_STIRRING_STEPS = 3


class Schedule:
    def __init__(self, players: int) -> None:
        self._players = players
        self._now = 0.0
        self._saved = _MOST_SAVED
        self.start_shot(0.0)

    def start_shot(self, now: float) -> None:
        self._shot_start = now
        self._faces_at = self._boxes_at = self._short_since = -math.inf
        self._boxes_gap = 0.0
        self._counts: deque[tuple[float, int]] = deque()
        self._stirring, self._stirred_steps = False, 0

    def observe(self, now: float, people: int, stirring: bool) -> None:
        """`stirring`: something moves where nobody is followed."""
        self._saved = min(_MOST_SAVED, self._saved + (now - self._now) / _EARNS_A_CALL)
        self._now, self._stirring = now, stirring
        self._stirred_steps += stirring
        if self._counts and people < self._counts[-1][1]:
            self._faces_at, self._boxes_gap = -math.inf, 0.0
            if self._counts[-1][1] >= self._players:  # someone may be walking out
                self._stirred_steps = 0
        self._counts.append((now, people))
        while now - self._counts[0][0] > _CROWD_MEMORY:
            self._counts.popleft()

    def wants_faces(self) -> bool:
        missing = self._is_short(self._counts[-1][1])
        eager = self._stirring or (missing and self._is_opening())
        gap = _FACES_GAP["eager" if eager else "missing" if missing else "full"]
        if self._now - self._faces_at < gap:
            return False
        self._faces_at = self._now
        return True

    def wants_boxes(self, people: int, motionless: int) -> bool:
        """`people` are followed after the faces' turn; the `motionless` may be on a poster."""
        self._counts[-1] = (self._now, people)
        if not self._is_short(people):
            self._short_since = self._now
            if people - motionless >= self._players:
                self._stirred_steps = 0
        if self._saved < 1 or self._now - self._boxes_at < self._boxes_gap:
            return False
        waited = self._now - max(self._boxes_at, self._short_since)
        return waited > _LONGEST_WAIT or self._stirred_steps >= _STIRRING_STEPS

    def used_boxes(self, found: bool) -> None:
        self._saved -= 0.5 if found else 1
        self._boxes_at, self._stirred_steps = self._now, 0
        self._boxes_gap = 0.0 if found else min(4.0, 2 * self._boxes_gap + 0.5)

    def _is_short(self, people: int) -> bool:
        # With a bystander in view, the roster can look full while a player is lost.
        return people < max(self._players, *(count for _, count in self._counts))

    def _is_opening(self) -> bool:
        return self._now - self._shot_start <= _OPENING
