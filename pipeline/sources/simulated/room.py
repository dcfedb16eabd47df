"""A random seating, and a camera on it.

Lengths are in metres. The axes are x to the right, y away from the usual camera, and z upwards.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]  # (..., x y z), or (..., x y) in pixels

FRAME_SIZE = np.array([1280, 720])
UP = np.array([0.0, 0.0, 1.0])
_HEAD_HEIGHT = 1.2
_TABLE_HEIGHT = 0.75


@dataclass(frozen=True)
class Camera:
    position: Points
    axes: Points  # (right down forward, x y z)
    focal_length: float  # pixels

    def depth(self, points: Points) -> NDArray[np.float64]:
        return (points - self.position) @ self.axes[2]

    def project(self, points: Points) -> Points:
        seen = (points - self.position) @ self.axes.T
        return FRAME_SIZE / 2 + self.focal_length * seen[..., :2] / seen[..., 2:].clip(0.1)


@dataclass(frozen=True)
class SimulatedRoom:
    heads: Points  # (person, x y z)
    facing: NDArray[np.float64]  # (person,) radians from the x axis, of each one's chair
    camera: Camera
    screen: Points
    whiteboard: Points

    @property
    def table_spots(self) -> Points:
        """Where each person's papers lie."""
        spots = self.heads + 0.5 * heading(self.facing)
        spots[:, 2] = _TABLE_HEIGHT
        return spots


def heading(angle: NDArray[np.float64] | float) -> Points:
    return np.stack([np.cos(angle), np.sin(angle), np.zeros_like(angle)], axis=-1)


def _arc(people: int, rng: np.random.Generator) -> tuple[Points, NDArray]:
    """Open towards the camera, as people sit who know that they are filmed."""
    span = np.radians(rng.uniform(100, 220))
    angles = np.pi / 2 + span * np.linspace(-0.5, 0.5, people)
    radius = max(rng.uniform(0.8, 1.4), 0.65 * (people - 1) / span)
    return radius * heading(angles), angles + np.pi


def _row(people: int, rng: np.random.Generator) -> tuple[Points, NDArray]:
    """A sofa or a panel. Those at the ends sit forward and turn inwards."""
    across = np.linspace(-1, 1, people)
    x, bow = across * (people - 1) * rng.uniform(0.3, 0.5), rng.uniform(0, 0.4)
    return np.stack([x, -bow * across**2, 0 * x], -1), -np.pi / 2 - across * rng.uniform(0, 0.7)


def _two_sides(people: int, rng: np.random.Generator) -> tuple[Points, NDArray]:
    """A long table, seen from its end."""
    seats = np.arange(people)
    x = np.where(seats % 2, 1, -1) * rng.uniform(0.6, 1.0)
    y = seats // 2 * rng.uniform(0.7, 1.2)
    return np.stack([x, y, 0 * x], -1), np.where(seats % 2, np.pi, 0)


def _circle(people: int, rng: np.random.Generator) -> tuple[Points, NDArray]:
    """A round table, at which some have their backs to the camera."""
    angles = 2 * np.pi * (np.arange(people) + rng.random()) / people
    return max(rng.uniform(0.7, 1.2), 0.12 * people) * heading(angles), angles + np.pi


LAYOUTS: dict[str, Callable[[int, np.random.Generator], tuple[Points, NDArray]]] = {
    "arc": _arc,
    "row": _row,
    "two sides": _two_sides,
    "circle": _circle,
}


def draw_room(people: int, layout: str, rng: np.random.Generator) -> SimulatedRoom:
    seats, facing = LAYOUTS[layout](people, rng)
    order = rng.permutation(people)
    heads = seats[order] - seats.mean(0) + rng.normal(0, (0.08, 0.08, 0.05), (people, 3))
    heads += _HEAD_HEIGHT * UP
    screen, whiteboard = 3 * heading(rng.uniform(0, 2 * np.pi, 2)) + 1.5 * UP
    facing = facing[order] + rng.normal(0, 0.2, people)
    return SimulatedRoom(heads, facing, _draw_camera(heads, rng), screen, whiteboard)


def _draw_camera(heads: Points, rng: np.random.Generator) -> Camera:
    """Up to 35 degrees to a side and 30 above, and zoomed so that everyone fits."""
    side, above = np.radians([rng.uniform(-35, 35), rng.uniform(0, 30)])
    forward = np.cos(above) * heading(np.pi / 2 + side) - np.sin(above) * UP
    right = heading(side)
    distance = np.linalg.norm(heads[:, :2], axis=1).max() + rng.uniform(1, 3)
    position = (_HEAD_HEIGHT - 0.2) * UP - distance * forward
    axes = np.stack([right, np.cross(forward, right), forward])
    reach = np.abs(Camera(position, axes, 1).project(heads) - FRAME_SIZE / 2).max(0)
    filling = (FRAME_SIZE / 2 / (reach + 0.35 / distance)).min()
    return Camera(position, axes, filling * rng.uniform(0.7, 1.0))
