"""What a person should look at before trusting a game's names."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pipeline.people.players.bodies import Bodies, Rows, length, middle
from pipeline.people.players.cast import Merit, arrivals, first_x, walks_in
from pipeline.people.players.evidence import arriving, leaving, same_seat

_SELDOM = 0.5  # of the time from a player's arrival
_AWAY = 3.0  # seconds, long enough to change seats
_RIVAL = 0.6  # of the merit of the least player
_OF_A_KIND = 4
_ANSWERS = 30.0  # seconds after a doubt within which an anchor speaks to it


@dataclass(frozen=True)
class Doubt:
    text: str
    time: float | None = None  # where to look
    players: tuple[int, ...] = ()  # whose anchors just after `time` would answer it


def still_open(
    kinds: Iterable[Iterable[Doubt]], anchors: Sequence[tuple[float, int]]
) -> tuple[Doubt, ...]:
    """A few of each kind, less those that `anchors`, each a time and a Player#, have answered."""

    def is_open(doubt: Doubt) -> bool:
        start = doubt.time or 0
        named = {player for time, player in anchors if start <= time <= start + _ANSWERS}
        # Of two who may be mixed up, one anchor settles both.
        return len(named & {*doubt.players}) < max(1, len(doubt.players) - 1)

    return tuple(doubt for kind in kinds for doubt in _a_few(list(filter(is_open, kind))))


def _a_few(doubts: Sequence[Doubt]) -> list[Doubt]:
    """The first few of one kind, the last of them saying how many more there are."""
    shown = list(doubts[:_OF_A_KIND])
    if more := len(doubts) - len(shown):
        shown[-1] = Doubt(f"{shown[-1].text} ({more} more like this.)", shown[-1].time)
    return shown


def _listed(names: Sequence[str], word: str) -> str:
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def unseen_players(bodies: Bodies, cast: Sequence[Rows], names: Sequence[str]) -> Iterator[Doubt]:
    if missing := [name for name, rows in zip(names, cast, strict=True) if not len(rows)]:
        yield Doubt(
            f"No one was found for {_listed(missing, 'or')}. Names go from left to right, so if an "
            "earlier one is the player out of view, the names after it are wrong: add anchors."
        )
    for name, rows in zip(names, cast, strict=True):
        if (
            len(rows)
            and (share := len(rows) / (bodies.tracks.steps - bodies.step[rows[0]])) < _SELDOM
        ):
            yield Doubt(f"{name} is seen for only {share:.0%} of the time after first appearing.")


def frozen_players(cast: Sequence[Rows], merit: Merit, names: Sequence[str]) -> Iterator[Doubt]:
    for name, rows in zip(names, cast, strict=True):
        if len(rows) and merit.is_frozen(rows):
            yield Doubt(f"{name} hardly moves, and may be a picture of a person.")


def unnamed_people(
    bodies: Bodies, cast: Sequence[Rows], others: Sequence[Rows], merit: Merit, names: Sequence[str]
) -> Iterator[Doubt]:
    """`bodies` must be in the frame's own pixels, since the doubts quote them."""
    least = min((merit.of(rows) for rows in cast if len(rows)), default=0)
    for rows in sorted(others, key=len, reverse=True):
        worth = merit.of(rows)
        if merit.is_frozen(rows) or (not worth and bodies.seconds(rows) < _AWAY):
            continue
        away = [
            name
            for name, player in zip(names, cast, strict=True)
            if (worth or not len(player)) and bodies.clashes(rows, player).mean() < 0.5
        ]
        row = int(middle(rows))
        x, y = bodies.centre[row]
        someone = (
            f"Someone seen from {bodies.time(rows[0]):.1f} s to {bodies.time(rows[-1]):.1f} s "
            f"(at {x:.0f},{y:.0f} at {bodies.time(row):.1f} s)"
        )
        if away:
            text = (
                f"{someone} has no name, and could be {_listed(away, 'or')}. If so, add an anchor."
            )
            yield Doubt(text, bodies.time(row))
        elif worth and worth >= _RIVAL * least:
            text = f"{someone} was taken for a bystander. If they play, add an anchor."
            yield Doubt(text, bodies.time(row))


def guesses(
    bodies: Bodies, guessed: Iterable[tuple[int, int]], names: Sequence[str]
) -> Iterator[Doubt]:
    """`guessed` has the first row of each guess and its Player#, negative for nobody."""
    for row, player in guessed:
        if player >= 0:
            time = bodies.time(row)
            text = f"The person who appears at {time:.1f} s was named {names[player]}"
            yield Doubt(f"{text} only because no one else fits.", time, (player,))


def reframings(times: Iterable[float], names: Sequence[str]) -> Iterator[Doubt]:
    for time in times:
        text = f"The framing changes at {time:.1f} s; players were kept in the same order."
        yield Doubt(text, time, tuple(range(len(names))))


def late_in_place(
    bodies: Bodies, cast: Sequence[Rows], names: Sequence[str], anchored: Sequence[int]
) -> Iterator[Doubt]:
    """Someone hidden at the start looks like a late arrival, which shifts the order."""
    found = [player for player, rows in enumerate(cast) if len(rows)]
    before: list[int] = []
    for group in arrivals(bodies, cast, found):
        for player in group:
            rows = cast[player]
            out_of_order = any(
                first_x(bodies, cast[other]) > first_x(bodies, rows)
                and bodies.clashes(rows, cast[other]).any()
                for other in before
            )
            if out_of_order and player not in anchored and not walks_in(bodies, rows):
                time = bodies.time(rows[0])
                yield Doubt(
                    f"{names[player]} is first seen at {time:.1f} s, already in place, and was "
                    "taken for a late arrival. If they were only hidden, add anchors.",
                    time,
                )
        before += group


def told_by_seat(bodies: Bodies, cast: Sequence[Rows], names: Sequence[str]) -> Iterator[Doubt]:
    """Without pixels, two players who are away together could come back in each other's seats."""
    absences = []
    for player, rows in enumerate(cast):
        steps = bodies.step[rows]
        gaps = np.flatnonzero(np.diff(steps) > bodies.steps_in(_AWAY))
        absences += [(int(steps[gap + 1]), int(steps[gap]), player) for gap in gaps]
    group: dict[int, set[int]] = {}
    absences.sort()
    for place, (back, left, player) in enumerate(absences):
        for _, other_left, other in absences[place + 1 : place + len(cast)]:
            if back - max(left, other_left) > bodies.steps_in(_AWAY):
                group.setdefault(back, {player}).add(other)
    for back, players in group.items():
        time, who = (
            back / bodies.tracks.fps,
            _listed([names[one] for one in sorted(players)], "and"),
        )
        text = f"{who} are out of view together before {time:.1f} s"
        yield Doubt(f"{text}, and were told apart by seat and size alone.", time, tuple(players))


def moved_unseen(bodies: Bodies, cast: Sequence[Rows], names: Sequence[str]) -> Iterator[Doubt]:
    """Without pixels, a player who turns up in another seat may be someone else."""
    for player, (name, rows) in enumerate(zip(names, cast, strict=True)):
        moved = length(np.diff(bodies.centre[rows], axis=0)) > bodies.size[rows[1:]]
        moved &= np.diff(bodies.view[rows]) == 0
        for place in np.flatnonzero(moved) + 1:
            before, after = rows[:place], rows[place:]
            walked = walks_in(bodies, after) or walks_in(bodies, before[::-1])
            if not walked and not same_seat(leaving(bodies, before), arriving(bodies, after)):
                time = bodies.time(rows[place])
                yield Doubt(
                    f"{name} is in another place at {time:.1f} s, and was not seen to go there.",
                    time,
                    (player,),
                )


def traded_ids(bodies: Bodies, cast: Sequence[Rows], names: Sequence[str]) -> Iterator[Doubt]:
    """Without pixels, two IDs that change places look the same as two people who do."""
    changes = []
    for rows in cast:
        track = bodies.tracks.track[rows].tolist()
        places = np.flatnonzero(np.diff(track))
        changes.append(
            {(int(bodies.step[rows[at + 1]]), track[at], track[at + 1]) for at in places}
        )
    for one, other in combinations(range(len(cast)), 2):
        for step, old, new in sorted(changes[one]):
            if (step, new, old) in changes[other]:
                time = step / bodies.tracks.fps
                yield Doubt(
                    f"Tracks {old} and {new} change places at {time:.1f} s; {names[one]} and "
                    f"{names[other]} were kept in their seats. If they did move, add anchors.",
                    time,
                    (one, other),
                )
