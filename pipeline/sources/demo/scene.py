"""One simulated game: where the players stand, and how they move as they talk."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.sources.demo.body import Points, figure_keypoints
from pipeline.sources.demo.draw import FRAME_SIZE, OUTFITS, Outfit
from pipeline.sources.demo.talk import Absence, Turn, choose_names, line_times, simulate_talk

# How often a speaker looks at whom they mean, and points at them, and a listener looks back.
_LOOKS, _POINTS, _LISTENS = 0.95, 0.92, 0.7
_AIM_NOISE = 18.0  # pixels at the target
_BEFORE, _AFTER, _RAMP = 0.5, 2.0, 0.3  # seconds around a line's start
_WALK = 1.5  # seconds to leave the frame
_SECONDS_AWAY = 10.0


@dataclass(frozen=True)
class Scene:
    """The truth of a game. Players are in order from the left; frame `f` is at `f / fps` s."""

    names: tuple[str, ...]
    outfits: tuple[Outfit, ...]
    turns: list[Turn]
    absence: Absence
    fps: float
    keypoints: Points  # (frame, player, joint, x y) in pixels, outside the frame while away


def simulate_game(players: int, lines: int, fps: float, rng: np.random.Generator) -> Scene:
    names = choose_names(players, rng)
    outfits = tuple(OUTFITS[index] for index in rng.permutation(len(OUTFITS))[:players])
    starts = line_times(lines, rng)
    duration = starts[-1] + 3
    # Someone at an end leaves, so that they walk past nobody.
    leaves = duration * rng.uniform(0.3, 0.45)
    back = leaves + min(_SECONDS_AWAY, duration * 0.35)
    absence = Absence(int(rng.choice([0, players - 1])), leaves, back)
    turns = simulate_talk(names, starts, absence, rng)
    return act_out(names, outfits, turns, absence, duration, fps, rng)


def act_out(
    names: tuple[str, ...],
    outfits: tuple[Outfit, ...],
    turns: list[Turn],
    absence: Absence,
    duration: float,
    fps: float,
    rng: np.random.Generator,
) -> Scene:
    players = len(names)
    times = np.arange(round(duration * fps)) / fps
    seats = _seats(players, rng)
    sizes = rng.uniform(46, 52) * rng.uniform(0.95, 1.05, players)
    look, point = _attention(turns, seats, times, rng)
    heads = seats + 3 * _sway(times, players, rng)
    heads[:, absence.player, 0] += _walk(absence, seats[absence.player, 0], times)
    figures = [
        figure_keypoints(heads[:, player], size, look[:, player], point[:, player])
        for player, size in enumerate(sizes)
    ]
    return Scene(names, outfits, turns, absence, fps, np.stack(figures, axis=1))


def _seats(players: int, rng: np.random.Generator) -> Points:
    """Head centres on an arc, so that from any seat each of the others lies another way."""
    across = np.linspace(-1, 1, players) + rng.uniform(-0.04, 0.04, players)
    x = FRAME_SIZE[0] / 2 + rng.uniform(-30, 30) + across * rng.uniform(460, 500)
    y = rng.uniform(70, 90) + across**2 * rng.uniform(190, 230) + rng.uniform(-8, 8, players)
    return np.stack([x, y], axis=1)


def _attention(
    turns: list[Turn], seats: Points, times: NDArray[np.float64], rng: np.random.Generator
) -> tuple[Points, Points]:
    """Each player's `look` and `point`, as (frame, player, x y)."""
    look = 0.06 * _sway(times, len(seats), rng)
    point = np.zeros_like(look)
    for turn in turns:
        if turn.speaker is None:
            continue
        start = turn.line.start
        speaking = _pulse(times, start - _BEFORE, start + _AFTER, _RAMP)[:, None]
        if turn.meant is not None:
            way = seats[turn.meant] - seats[turn.speaker] + rng.normal(0, _AIM_NOISE, 2)
            look[:, turn.speaker] += speaking * _look_along(way) * (rng.random() < _LOOKS)
            point[:, turn.speaker] += speaking * _point_along(way) * (rng.random() < _POINTS)
        listening = _pulse(times, start + _RAMP, start + _AFTER, _RAMP)[:, None]
        for listener, seat in enumerate(seats):
            if rng.random() < _LISTENS:
                look[:, listener] += listening * _look_along(seats[turn.speaker] - seat)
    return look, point


def _look_along(way: Points) -> Points:
    return np.tanh(way / (600, 250))


def _point_along(way: Points) -> Points:
    """The arm stretches further for someone further off."""
    distance = np.linalg.norm(way)
    return way / distance * min(1, 0.55 + distance / 2000)


def _pulse(times: NDArray[np.float64], start: float, end: float, ramp: float) -> Points:
    """0 outside `start` to `end`, and 1 from `ramp` seconds inside them."""
    return np.clip(np.minimum(times - start, end - times) / ramp, 0, 1)


def _sway(times: NDArray[np.float64], players: int, rng: np.random.Generator) -> Points:
    speed, phase = rng.uniform(0.5, 1.5, (players, 2)), rng.uniform(0, 2 * np.pi, (players, 2))
    return np.sin(times[:, None, None] * speed + phase)


def _walk(absence: Absence, seat_x: float, times: NDArray[np.float64]) -> Points:
    door_x = -150 if absence.player == 0 else FRAME_SIZE[0] + 150
    return (door_x - seat_x) * _pulse(times, absence.start, absence.end, _WALK)
