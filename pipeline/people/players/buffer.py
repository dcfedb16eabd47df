"""A pose for every player at every step, with a stand-in for those who are not seen."""

import numpy as np
from numpy.typing import NDArray

from pipeline.base.errors import refuse
from pipeline.corpus.types import Game
from pipeline.people.players.poses import PlayerPoses, State
from pipeline.people.players.settings import Buffer
from pipeline.people.pose.tracks import Tracks

_NO_ROW = -1


def buffered_poses(
    tracks: Tracks, player: NDArray[np.intp], game: Game, buffer: Buffer
) -> PlayerPoses:
    """`player` gives each row of `tracks` its Player#, or a negative number for nobody."""
    seen = np.full((tracks.steps, len(game.players)), _NO_ROW, np.int32)
    named = np.flatnonzero(player >= 0)
    seen[tracks.step[named], player[named]] = named

    source = seen
    if buffer == "last_seen":
        # Rows are in order of step, so the highest so far is the latest.
        source = np.maximum.accumulate(seen, axis=0)
    elif buffer == "reference" and tracks.steps:
        source = np.where(seen == _NO_ROW, seen[_reference_step(tracks, seen, game)], seen)

    # Row -1 is a missing pose, so that the result is the only array of its size.
    missing = np.full((1, *tracks.keypoints.shape[1:]), np.nan, np.float32)
    keypoints = np.concatenate([tracks.keypoints, missing])[source]
    state = np.full(seen.shape, State.ABSENT, np.int8)
    state[source != _NO_ROW], state[seen != _NO_ROW] = State.BUFFERED, State.SEEN
    return PlayerPoses(tracks.fps, keypoints, state)


def _reference_step(tracks: Tracks, seen: NDArray[np.int32], game: Game) -> int:
    if game.reference_time is None:
        confidence = np.append(np.nansum(tracks.keypoints[..., 2], axis=1), 0)[seen].sum(axis=1)
        present = (seen != _NO_ROW).sum(axis=1)
        return int(np.lexsort((-confidence, -present))[0])
    length = tracks.steps / tracks.fps
    if not 0 <= game.reference_time <= length:
        raise refuse(
            "games.csv",
            f"the reference_time of {game.name} is {game.reference_time:g} s, "
            f"but its poses last {length:g} s",
            "Give a time at which every player is seen, or leave it empty.",
        )
    return min(round(game.reference_time * tracks.fps), tracks.steps - 1)
