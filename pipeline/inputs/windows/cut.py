"""Cutting each sample's window out of a game's poses, by time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from pipeline.base.errors import warn
from pipeline.base.skeleton import JOINT
from pipeline.corpus.types import Game, Rules
from pipeline.inputs.speaking import turns_by_game
from pipeline.inputs.windows.attention_cues import attention_cues
from pipeline.inputs.windows.settings import STEP_SECONDS, WindowSettings
from pipeline.people.attention import learn_attention
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.talk.samples.types import Question
from pipeline.talk.transcripts.types import Utterance

# A time halfway between two steps must round the same way whatever its floating-point error.
_TIE = 1e-6


@dataclass(frozen=True)
class Window:
    """Pixels of the upright frame; NaN where missing."""

    keypoints: NDArray[np.float32]  # (player, step, joint, x y confidence)
    state: NDArray[np.int8]  # (player, step) of `State`
    positions: NDArray[np.float32]  # (player, x y): the noses at the line's start
    # (player, cue) of `ATTENTION_CUES`, where the question is who is being talked to.
    attention: NDArray[np.float32] | None = None

    @property
    def seen(self) -> NDArray[np.bool_]:
        """(player, step). A buffered pose says where someone is, but not what they are doing."""
        return self.state == State.SEEN


def window_times(start: float, settings: WindowSettings) -> NDArray[np.float64]:
    return start + settings.offset + STEP_SECONDS * np.arange(settings.steps, dtype=np.float64)


def cut_window(
    poses: PlayerPoses,
    start: float,
    settings: WindowSettings,
    *,
    until: float | None = None,
    clamp: bool = False,
) -> Window | None:
    """The window of a line that starts at `start` in video time, or None outside the video.

    No pose later than `until` is used. With `clamp`, times outside take the first or last pose.
    """
    length = len(poses.state)
    if not length or not (clamp or 0 <= start <= length / poses.fps):
        return None
    times = np.append(window_times(start, settings), start)
    steps = np.floor(times * poses.fps + 0.5 + _TIE).astype(int)
    steps[-1] = min(steps[-1], length - 1)
    usable = np.ones(len(steps), bool) if clamp else (steps >= 0) & (steps < length)
    if until is not None:
        usable &= times <= until + _TIE
        steps = np.minimum(steps, int(until * poses.fps + _TIE))
    steps = steps.clip(0, length - 1)
    keypoints, state = poses.keypoints[steps], poses.state[steps]
    keypoints[~usable], state[~usable] = np.nan, State.ABSENT
    return Window(
        keypoints=np.ascontiguousarray(keypoints[:-1].swapaxes(0, 1)),
        state=np.ascontiguousarray(state[:-1].T),
        positions=keypoints[-1, :, JOINT["nose"], :2].copy(),
    )


def cut_windows(
    samples: Sequence[Question],
    games: Sequence[Game],
    lines: Sequence[Utterance],
    poses_of: Callable[[Game], PlayerPoses | None],
    settings: WindowSettings,
    *,
    rules: Rules = "whom",
    online: bool = False,
) -> tuple[list[Window | None], dict[str, int]]:
    """A window per sample, and per game the number of lines that lie outside its video."""
    by_name, turns = {game.name: game for game in games}, turns_by_game(games, lines)
    windows: list[Window | None] = []
    outside = set()
    for name, game_samples in groupby(samples, lambda sample: sample.game):
        game = by_name[name]
        poses, attention = poses_of(game), None
        for sample in game_samples:
            window = None
            if poses is not None:
                until = sample.known_until + game.offset if online else None
                start = sample.start + game.offset
                window = cut_window(poses, start, settings, until=until, clamp=rules == "mmsi")
                if window is None:
                    outside.add((name, sample.line))
                elif sample.task == "sti":
                    attention = attention or learn_attention(poses, turns[name], online=online)
                    last = np.inf if until is None else until
                    cues = attention_cues(attention, turns[name][sample.line], last)
                    window = replace(window, attention=cues)
            windows.append(window)
    counts = dict(sorted(Counter(name for name, _ in outside).items()))
    for name, count in counts.items():
        warn(
            f"{name}: {count} line(s) lie outside the video and get no pose. "
            "Check the transcript's times, and the game's offset and pose_fps."
        )
    return (_shuffled(samples, windows) if settings.shuffled else windows), counts


def _shuffled(samples: Sequence[Question], windows: list[Window | None]) -> list[Window | None]:
    """Each sample gets the window of another of its speaker's samples in the game.

    Who speaks and where people sit stay true, so only what they do at that moment is lost.
    """
    alike = defaultdict(list)
    for row, sample in enumerate(samples):
        if windows[row] is not None:
            alike[sample.game, sample.task, sample.speaker].append(row)
    dealt = list(windows)
    for rows in alike.values():
        order = np.random.default_rng(0).permutation(rows)
        for row, other in zip(order, np.roll(order, 1), strict=True):
            dealt[row] = windows[other]
    return dealt
