"""Whom each person attends to, learnt from one recording with no labels.

Listeners look at whoever speaks. So the way that a viewer's head stands while Bob speaks, and not
while others do, is how it stands when they attend to Bob. No seat or camera has to be known.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.sparse import csr_array

from pipeline.base.geometry import MIN_CONFIDENCE, head_angles, joint, known_mean, length
from pipeline.people.lips.stretches import SpeechSpan, solo_turns
from pipeline.people.players.poses import PlayerPoses, State

MOST_FPS = 5
_BLOCK_SECONDS = 20  # Each block is read by what the other blocks teach.
_OFFSETS = np.arange(-90, 91)  # of the blocks that teach one: half an hour on each side
_FACE_JOINTS = 5  # the first ones
# Of the turn and the tilt: how far they reach, their bins, and the blur in bins.
_REACH, _BINS, _BLUR = (np.pi / 2, 1.0), (36, 12), (0.7, 0.6)
# Each speaker's poses are smoothed towards the usual ones by this many steps, and more if rare.
_PRIOR_STEPS, _PRIOR_AT_A_POSE = 50, 0.3
_NOBODY = 3.0  # the weight of a pose that comes whoever speaks
_SAME_SEAT = 1.0  # shoulder widths that a person may move before their poses count as others
# In standard errors, for no say and for a full one: how much heads tell of who speaks, and how much
# better the names fit the bodies than names dealt at random.
_TELLING, _WELL_NAMED = (2.0, 4.0), (0.3, 1.1)
_FEWEST_BLOCKS = 6
_LEAST_GAIN = 0.005  # nats a step: a head that never moves gains a little from the priors alone
_CLEAR = 0.4


@dataclass(frozen=True)
class Attention:
    """Step `s` is at `s / fps` seconds of the video."""

    fps: float
    # (step, viewer, target): what is left of 1 is for nobody. NaN where the viewer is not seen.
    chances: NDArray[np.float32]
    # (step,) from 0 to 1: how surely listeners' heads tell who speaks. At 0, ignore the chances.
    trust: NDArray[np.float32]

    def mean(self, start: float, end: float, until: float = np.inf) -> NDArray[np.float32]:
        """(viewer, target) over those seconds, of the steps that are trusted. NaN without any."""
        last = int(min(round(end * self.fps), until * self.fps))
        steps = slice(max(round(start * self.fps), 0), max(last + 1, 0))
        return known_mean(self.chances[steps][self.trust[steps] > 0], 0)

    def likeliest(self) -> NDArray[np.int_]:
        """(step, viewer): whom each attends to, or -1 where that is not clear."""
        chances = np.nan_to_num(self.chances)
        is_clear = (chances.max(2) >= _CLEAR) & (self.trust > 0)[:, None]
        return np.where(is_clear, chances.argmax(2), -1)

    def trust_at(self, time: float) -> float:
        return float(self.trust[np.clip(int(time * self.fps), 0, len(self.trust) - 1)])


def learn_attention(
    poses: PlayerPoses, turns: Sequence[SpeechSpan], *, online: bool = False
) -> Attention:
    """With `online`, each step is read by the past alone. `poses` has at least one step."""
    stride = int(np.ceil(poses.fps / MOST_FPS))
    fps, face = poses.fps / stride, poses.keypoints[::stride, :, :_FACE_JOINTS]
    steps, players = face.shape[:2]
    is_seen = (poses.state[::stride] == State.SEEN)[..., None] & (face[..., 2] >= MIN_CONFIDENCE)
    points = np.where(is_seen[..., None], face[..., :2], np.nan)
    turn, tilt, size = head_angles(points)
    speaker = np.full(steps, -1)
    for span in solo_turns(turns, steps / fps):
        speaker[round(span.start * fps) : round(span.end * fps)] = span.speaker
    block = (np.arange(steps) / fps // _BLOCK_SECONDS).astype(int)
    likeness = _seat_likeness(joint(points, "nose"), size, block, online)
    found = []
    for viewer in range(players):
        bins = _bins(turn[:, viewer], tilt[:, viewer])
        counts = _pose_counts(viewer, bins, speaker, block, likeness)
        found.append((*_chances(viewer, counts, bins, speaker, block), _distinctness(counts)))
    chances, gains, distinctness = (np.stack(each, 1) for each in zip(*found, strict=True))
    trust = _ramp(_telling(gains.sum(1), online), _TELLING)
    trust *= _ramp(_naming(distinctness, online), _WELL_NAMED)
    return Attention(fps, chances.astype(np.float32), trust[block].astype(np.float32))


def _bins(turn: NDArray, tilt: NDArray) -> NDArray[np.int_]:
    """(step,) of one viewer: -1 where the head is not seen."""
    shares = np.nan_to_num(np.stack([turn, tilt], 1)) / _REACH / 2 + 0.5
    across, down = (shares * _BINS).astype(int).clip(0, np.subtract(_BINS, 1)).T
    return np.where(np.isfinite(turn), across * _BINS[1] + down, -1)


def _seat_likeness(noses: NDArray, size: NDArray, block: NDArray, online: bool) -> NDArray:
    """(player, block, nearby block): 1 where they sit in one place, and 0 for the block itself."""
    values = np.concatenate([noses, size[..., None]], -1)
    blocks = np.arange(block[-1] + 1)
    parts = np.split(values, np.searchsorted(block, blocks[1:]))
    means, near = np.stack([known_mean(part, 0) for part in parts], 1), _nearby(len(blocks))
    now = means[:, (blocks - online).clip(0), None]  # A block's own mean would hold its future.
    apart = length(now[..., :2] - means[:, near, :2]) / now[..., 2]
    # Someone who is out of view may well be where they were.
    likeness = np.nan_to_num(np.exp(-0.5 * (apart / _SAME_SEAT) ** 2), nan=0.5)
    is_there = near == blocks[:, None] + _OFFSETS
    return likeness * is_there * (_OFFSETS < 0 if online else _OFFSETS != 0)


def _nearby(blocks: int) -> NDArray[np.int_]:
    return (np.arange(blocks)[:, None] + _OFFSETS).clip(0, blocks - 1)


def _pose_counts(
    viewer: int, bins: NDArray, speaker: NDArray, block: NDArray, likeness: NDArray
) -> NDArray:
    """(speaker, block, bin): how the viewer's head stood in other blocks with the same seating."""
    players, blocks = likeness.shape[:2]
    known = (bins >= 0) & (speaker >= 0)
    counts = np.zeros((players, blocks, _BINS[0] * _BINS[1]), np.float32)
    np.add.at(counts, (speaker[known], block[known], bins[known]), 1)
    rows, near = np.indices(likeness.shape[1:])[0].ravel(), _nearby(blocks).ravel()
    for target in range(players):
        weights = (likeness[viewer] * (0.1 + 0.9 * likeness[target])).ravel().astype(np.float32)
        counts[target] = csr_array((weights, (rows, near)), (blocks, blocks)) @ counts[target]
    blurred = gaussian_filter(counts.reshape(players, blocks, *_BINS), (0, 0, *_BLUR))
    return blurred.reshape(counts.shape)


def _chances(
    viewer: int, counts: NDArray, bins: NDArray, speaker: NDArray, block: NDArray
) -> tuple[NDArray, NDArray]:
    """Chances (step, target), and by block how much this head tells of who speaks, in nats."""
    is_other = (np.arange(len(counts)) != viewer)[:, None]
    # (target, step): how often the head has stood like this while they spoke, and in all.
    here, spoken = counts[:, block, bins] * is_other, counts.sum(2)[:, block] * is_other
    usual = (here.sum(0) + _PRIOR_AT_A_POSE) / (spoken.sum(0) + _PRIOR_STEPS)
    prior = _PRIOR_STEPS + _PRIOR_AT_A_POSE / usual
    density = (here + prior * usual) / (spoken + prior)
    # A pose that comes whoever speaks is one of attending to nobody.
    shared = np.delete(density, viewer, 0).min(0)
    beyond = (density - shared) * is_other
    chances = beyond / (beyond.sum(0) + _NOBODY * shared)
    listens = (bins >= 0) & (speaker >= 0) & (speaker != viewer)
    whoever = np.average(density, 0, spoken + is_other)
    gain = (np.log(density[speaker, np.arange(len(bins))] / whoever) - _LEAST_GAIN) * listens
    return np.where(bins >= 0, chances, np.nan).T, np.bincount(block, gain, counts.shape[1])


def _distinctness(counts: NDArray) -> NDArray:
    """(block, speaker): the share of the viewer's poses that only this speaker brings out."""
    usual = counts.sum(0) / counts.sum((0, 2)).clip(1)[:, None]
    density = (counts + _PRIOR_STEPS * usual) / (counts.sum(2, keepdims=True) + _PRIOR_STEPS)
    return (density - np.partition(density, -2, axis=0)[-2]).clip(0).sum(2).T


def _telling(gains: NDArray, online: bool) -> NDArray:
    """(block,) from each block's gain, which was learnt without that block."""
    count, total, squares = np.cumsum([gains != 0, gains, gains**2], axis=1)
    spread = np.sqrt((squares - total**2 / count.clip(1)).clip(1e-9))
    sureness = total / spread * (count >= _FEWEST_BLOCKS)
    return np.r_[0, sureness[:-1]] if online else np.full(len(gains), sureness[-1])


def _naming(distinctness: NDArray, online: bool) -> NDArray:
    """(block,) from (block, viewer, speaker).

    Speakers look round at everyone, so their own speech brings out no one pose. Where it does, the
    body is that of a listener, under the wrong name.
    """
    table = distinctness if online else distinctness.mean(0, keepdims=True)
    table = table - table.mean(1, keepdims=True)
    table -= table.mean(2, keepdims=True)
    by_chance = np.sqrt((table**2).sum((1, 2)) / (table.shape[1] - 1))
    return -np.trace(table, axis1=1, axis2=2) / by_chance.clip(1e-6)


def _ramp(values: NDArray, ends: tuple[float, float]) -> NDArray:
    return np.interp(values, ends, (0, 1))
