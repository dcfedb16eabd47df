"""Which player each row of a game's tracks is. docs/players.md describes the method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.corpus.types import Anchor, Game
from pipeline.people.players import doubts
from pipeline.people.players.anchoring import obey, row_under
from pipeline.people.players.bodies import Bodies, Rows, measure
from pipeline.people.players.cast import Merit, name_people
from pipeline.people.players.doubts import Doubt
from pipeline.people.players.people import join_runs
from pipeline.people.players.reunite import part, reunite
from pipeline.people.players.runs import find_runs
from pipeline.people.players.views import find_views
from pipeline.people.pose.tracks import Tracks

NOBODY = -1


@dataclass(frozen=True)
class Identities:
    player: NDArray[np.intp]  # (row,) Player#, or NOBODY; no player has two rows of one step
    doubts: tuple[Doubt, ...]


def identify(tracks: Tracks, game: Game, anchors: Sequence[Anchor]) -> Identities:
    anchors = [anchor for anchor in anchors if anchor.game == game.name]
    if game.pose_ids_are_players:
        return _as_given(tracks, game, anchors)
    player = np.full(len(tracks.step), NOBODY)
    if not len(player):
        return Identities(player, (Doubt("No one was found at any step."),))

    roster, names = len(game.players), game.players
    in_frame = measure(tracks)
    bodies, reframed = find_views(in_frame)
    runs = find_runs(bodies)
    anchored, missed = _anchored_rows(in_frame, runs, anchors, names)
    people = join_runs(bodies, runs, roster)
    merit = Merit(bodies, people, roster)
    people, guessed = reunite(bodies, people, merit, roster)
    people, parted = part(bodies, people, merit, roster)
    guessed += [int(people[person][0]) for person in parted]
    pinned: dict[int, int] = {}
    if anchored:
        people, pinned = obey(bodies, people, merit, roster, anchored)
        people, more = reunite(bodies, people, merit, roster, {*pinned.values(), *parted})
        guessed += more

    places = name_people(bodies, people, merit, roster, pinned)
    nobody: Rows = np.arange(0)
    cast = [people[places[one]] if one in places else nobody for one in range(roster)]
    others = [
        rows for place, rows in enumerate(people) if len(rows) and place not in places.values()
    ]
    for number, rows in enumerate(cast):
        player[rows] = number

    kinds = [
        missed,
        doubts.unseen_players(bodies, cast, names),
        doubts.frozen_players(cast, merit, names),
        doubts.unnamed_people(in_frame, cast, others, merit, names),
        doubts.guesses(bodies, [(row, int(player[row])) for row in guessed], names),
        doubts.late_in_place(bodies, cast, names, list(pinned)),
        doubts.reframings(reframed, names),
    ]
    if tracks.appearance is None:
        kinds += [
            check(bodies, cast, names)
            for check in (doubts.told_by_seat, doubts.moved_unseen, doubts.traded_ids)
        ]
    answers = [(bodies.time(row), number) for row, number in anchored.items()]
    return Identities(player, doubts.still_open(kinds, answers))


def _as_given(tracks: Tracks, game: Game, anchors: Sequence[Anchor]) -> Identities:
    roster = len(game.players)
    rows = np.flatnonzero((tracks.track >= 0) & (tracks.track < roster))[::-1]
    # Of two rows with one ID at a step, the later one counts.
    _, kept = np.unique(
        tracks.step[rows].astype(int) * roster + tracks.track[rows], return_index=True
    )
    player = np.full(len(tracks.step), NOBODY)
    player[rows[kept]] = tracks.track[rows[kept]]
    found = [
        Doubt(f"The pose file has no ID {number}, so {name} is never seen. IDs count from 0.")
        for number, name in enumerate(game.players)
        if number not in player
    ]
    if anchors:
        found.append(Doubt("Its anchors are not used, because `pose_ids` is `players`."))
    return Identities(player, tuple(found))


def _anchored_rows(
    bodies: Bodies, runs: list[Rows], anchors: Sequence[Anchor], names: Sequence[str]
) -> tuple[dict[int, int], list[Doubt]]:
    """From a row to the Player# anchored on it, and a doubt for each anchor that cannot hold."""
    anchored: dict[int, int] = {}
    missed = []
    usable = np.zeros(len(bodies.step), bool)
    usable[np.concatenate(runs)] = True
    for anchor in anchors:
        row = row_under(bodies, anchor, usable)
        if row is None:
            cause = "no one was found there"
        elif anchored.get(row, anchor.player) != anchor.player:
            cause = f"an earlier one calls that person {names[anchored[row]]}"
        elif any(
            anchored.get(other) == anchor.player and other != row
            for other in bodies.at(bodies.step[row]).tolist()
        ):
            cause = "an earlier one gives the name to someone else at that time"
        else:
            anchored[row] = anchor.player
            continue
        place = f"{anchor.x:g},{anchor.y:g} at {anchor.time:g} s"
        text = f"The anchor for {names[anchor.player]} at {place} is not used: {cause}."
        missed.append(Doubt(text, anchor.time))
    return anchored, missed
