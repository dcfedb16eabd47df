"""Which shots show the same view, so that a seat means the same before and after a cut."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from pipeline.base.geometry import length
from pipeline.people.players.bodies import Bodies, Rows
from pipeline.people.players.evidence import MEMORY

# Someone within both of these is in the same place, allowing for leaning and turning.
_SAME_PLACE = 0.8  # body sizes
_SAME_SIZE = 0.25  # log ratio
_SAME_VIEW_SHARE = 0.7  # of a shot's people, who must be in known places
_MAX_REFRAMING_ERROR = 0.3  # body sizes that anyone may be off after a zoom or pan
_MIN_PEOPLE_TO_REFRAME = 3  # two people fit any zoom
_REMEMBERED_VIEWS = 8  # bounds the work per shot
_SETTLING = 1.5  # seconds in which everyone in a shot should have been found


def find_views(bodies: Bodies) -> tuple[Bodies, list[float]]:
    """Bodies in the coordinates of their view's first shot, and the times of zooms and pans."""
    inferred = _inferred_cuts(bodies) if bodies.tracks.appearance is None else ()
    shot = np.searchsorted(np.union1d(inferred, bodies.tracks.cuts), bodies.step, "right")
    bodies = replace(
        bodies, centre=bodies.centre.copy(), size=bodies.size.copy(), shot=shot, view=shot.copy()
    )
    shots: dict[int, Rows] = {}  # the last shot of each view, the latest last
    reframed = []
    for rows in np.split(np.arange(len(shot)), np.flatnonzero(np.diff(shot)) + 1):
        opening = _fullest_step(bodies, rows)
        recent = list(shots)[::-1][:_REMEMBERED_VIEWS]
        same = [
            view
            for view in recent
            if _in_known_places(bodies, shots[view], opening) >= _SAME_VIEW_SHARE
        ]
        # Where there are pixels, appearance says more than a layout that may fit by chance.
        if not same and bodies.tracks.appearance is None:
            for view in recent:
                if _reframe(bodies, _fullest_step(bodies, shots[view][::-1]), opening, rows):
                    same = [view]
                    reframed.append(bodies.time(rows[0]))
                    break
        # The oldest, so that one shot which was not recognised does not claim all that follow.
        view = min(same, default=int(shot[rows[0]]))
        bodies.view[rows] = view
        shots.pop(view, None)
        shots[view] = rows
    return bodies, reframed


def _inferred_cuts(bodies: Bodies) -> tuple[int, ...]:
    """A pose file names no cuts. One shows as a single step at which nearly everyone is moved."""
    steps, count = np.unique(bodies.step, return_counts=True)
    rank = np.searchsorted(steps, bodies.step)
    apart = 1e7  # keeps each step's people out of the other steps' searches
    tree = KDTree(np.column_stack([bodies.centre, rank * apart]))
    distance, nearest = tree.query(np.column_stack([bodies.centre, (rank - 1) * apart]))
    resized = np.abs(np.log(bodies.size / bodies.size[nearest])) > _SAME_SIZE
    stayed = np.bincount(rank, (distance < _SAME_PLACE * bodies.size) & ~resized)
    before = np.append(0, count[:-1])
    fewer = np.minimum(before, count)
    moved = (
        (stayed <= fewer / 2)
        & (np.maximum(before, count) - stayed >= 2)
        & (before > stayed)
        & (count > stayed)
    )
    # People who move fast do so for several steps; after a long gap they may just have gone.
    alone = ~np.roll(moved, 1) & ~np.append(moved[1:], False)
    prompt = np.diff(steps, prepend=steps[0]) <= bodies.steps_in(_SETTLING)
    cuts, shot_begins = [], 0
    for step in steps[moved & alone & prompt].tolist():
        rows = bodies.at(step)
        # Players who come back into view as others go out of it are no cut.
        if _in_known_places(bodies, np.arange(shot_begins, rows[0]), rows) <= 0.5:
            cuts.append(step)
            shot_begins = int(rows[0])
    return tuple(cuts)


def _fullest_step(bodies: Bodies, rows: Rows) -> Rows:
    """The people, left to right, at the fullest of the steps with which `rows` begin."""
    offset = np.abs(bodies.step[rows] - bodies.step[rows[0]])
    near = offset < bodies.steps_in(_SETTLING)
    chosen = rows[offset == np.bincount(offset[near]).argmax()]
    return chosen[np.argsort(bodies.centre[chosen, 0], kind="stable")]


def _in_known_places(bodies: Bodies, known: Rows, rows: Rows) -> float:
    """The share of `rows` that are where, and as large as, someone lately was among `known`."""
    known = known[bodies.step[known] > bodies.step[known[-1]] - bodies.steps_in(MEMORY)]
    size = bodies.size[known, None]
    near = length(bodies.centre[known, None] - bodies.centre[rows]) < _SAME_PLACE * size
    matched = near & (np.abs(np.log(size / bodies.size[rows])) < _SAME_SIZE)
    return float(matched.any(axis=0).mean())


def _reframe(bodies: Bodies, before: Rows, after: Rows, shot: Rows) -> bool:
    """If one zoom and shift lays `after` on `before`, apply it to the whole `shot`."""
    if not len(before) == len(after) >= _MIN_PEOPLE_TO_REFRAME:
        return False
    old, new = bodies.centre[before], bodies.centre[after]
    zoom = np.ptp(old[:, 0]) / max(np.ptp(new[:, 0]), 1)
    shift = (old - zoom * new).mean(axis=0)
    off = length(zoom * new + shift - old) / bodies.size[before]
    grown = zoom * bodies.size[after] / bodies.size[before]
    most = np.exp(_SAME_SIZE)
    if off.max() > _MAX_REFRAMING_ERROR or not 1 / most < np.median(grown) < most:
        return False
    bodies.centre[shot] = zoom * bodies.centre[shot] + shift
    bodies.size[shot] *= zoom
    return True
