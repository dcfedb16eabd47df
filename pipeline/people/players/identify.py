"""Which player each row of a game's tracks is. docs/players.md describes the method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.corpus.types import Anchor, Game
from pipeline.people.players import doubts
from pipeline.people.players.anchoring import apply_anchors, row_under
from pipeline.people.players.bodies import Bodies, Rows, measure
from pipeline.people.players.doubts import Doubt
from pipeline.people.players.leftovers import merge_leftovers, split_lookalikes
from pipeline.people.players.likeness import PlayerLikeness
from pipeline.people.players.naming import name_people
from pipeline.people.players.people import join_runs
from pipeline.people.players.runs import find_runs
from pipeline.people.players.title_card import title_card_runs
from pipeline.people.players.views import find_views
from pipeline.people.pose.tracks import Tracks

NOBODY = -1


@dataclass(frozen=True)
class Identities:
    player: NDArray[np.intp]  # (row,) Player#, or NOBODY; no player has two rows of one step
    doubts: tuple[Doubt, ...]
    withholds_names: bool = False  # because the roster's order can be read in two ways


def identify(
    tracks: Tracks, game: Game, anchors: Sequence[Anchor], is_in_order: bool = False
) -> Identities:
    """`is_in_order`: the roster is known to list a player who was hidden as a late arrival."""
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
    likeness = PlayerLikeness(bodies, people, roster)
    card = runs[: title_card_runs(bodies, runs, people, likeness, roster)]
    if card and min(anchored, default=len(player)) < runs[len(card)][0]:
        card = []  # an anchor says that they play
    if card:
        people = join_runs(bodies, runs[len(card) :], roster)
        likeness = PlayerLikeness(bodies, people, roster)

    people, guessed = merge_leftovers(bodies, people, likeness, roster)
    people, split_off = split_lookalikes(bodies, people, likeness, roster)
    guessed += [int(people[person][0]) for person in split_off]
    pinned: dict[int, int] = {}
    if anchored:
        people, pinned, doubtful = apply_anchors(bodies, people, likeness, roster, anchored)
        apart = {*pinned.values(), *split_off}
        people, more = merge_leftovers(bodies, people, likeness, roster, apart)
        guessed += doubtful + more

    naming = name_people(bodies, people, likeness, roster, pinned)
    unnamed = {person: rows for person, rows in enumerate(people) if len(rows)}
    nobody: Rows = np.arange(0)
    cast = [unnamed.pop(naming.person_of.get(one, NOBODY), nobody) for one in range(roster)]
    for number, rows in enumerate(cast):
        player[rows] = number

    casting = doubts.Casting(bodies, in_frame, names, cast, unnamed, likeness, naming, anchored)
    hidden = [] if is_in_order else list(doubts.late_in_place(casting))
    player[np.isin(player, [one for _, shifted in hidden for one in shifted])] = NOBODY
    kinds = [
        [doubt for doubt, _ in hidden],
        missed,
        doubts.renamed_players(casting),
        doubts.unseen_players(casting),
        doubts.frozen_players(casting),
        doubts.title_card(casting, card),
        doubts.unnamed_people(casting),
        doubts.guesses(casting, [(row, int(player[row])) for row in guessed]),
        doubts.reframings(casting, reframed),
    ]
    if tracks.appearance is None:
        without_pixels = doubts.told_by_seat, doubts.moved_unseen, doubts.traded_ids
        kinds += [check(casting) for check in without_pixels]
    return Identities(player, doubts.open_doubts(casting, kinds), bool(hidden))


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
