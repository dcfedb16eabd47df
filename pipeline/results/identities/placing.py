"""Places for labels on a picture, so that none covers another."""

import numpy as np

Box = tuple[float, float, float, float]  # left, top, right, bottom

_GAP = 2
_MOST_ROWS = 12
# Moves in a label's own widths and heights, the best first. Down is worst: faces are there.
_MOVES = sorted(
    (
        (across, down)
        for across in np.arange(-2, 2.1, 0.25)
        for down in range(-_MOST_ROWS, _MOST_ROWS + 1)
    ),
    key=lambda move: 3 * abs(move[0]) + (3 * move[1] if move[1] > 0 else -move[1]),
)


class FreeSpace:
    """What is still free of a picture."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._taken: list[Box] = []

    def take_near(self, wanted: Box) -> Box:
        """The nearest free box in the picture or, where there is none, the wanted one."""
        moved = (self._moved(wanted, *move) for move in _MOVES)
        box = next(filter(self._is_free, moved), self._moved(wanted, 0, 0))
        self._taken.append(box)
        return box

    def take_if_free(self, wanted: Box) -> Box | None:
        box = self._moved(wanted, 0, 0)
        return self.take_near(box) if self._is_free(box) else None

    def _moved(self, box: Box, across: float, down: float) -> Box:
        width, height = box[2] - box[0], box[3] - box[1]
        left = max(0, min(box[0] + across * width, self._size[0] - width))
        top = max(0, min(box[1] + down * (height + _GAP), self._size[1] - height))
        return left, top, left + width, top + height

    def _is_free(self, box: Box) -> bool:
        return not any(
            box[0] <= right and left <= box[2] and box[1] <= bottom and top <= box[3]
            for left, top, right, bottom in self._taken
        )
