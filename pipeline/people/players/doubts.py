"""What a person should look at before trusting a game's names, less what anchors have settled."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pipeline.base.geometry import length
from pipeline.people.players.anchoring import breaks
from pipeline.people.players.arrivals import arrival_groups, arrives_with, first_x, walks_in
from pipeline.people.players.bodies import Bodies, Rows, upper_median
from pipeline.people.players.evidence import first_sighting, last_sighting, same_seat
from pipeline.people.players.likeness import PlayerLikeness, is_rival
from pipeline.people.players.naming import Naming

_MIN_SEEN_SHARE = 0.5  # of the time from a player's arrival; less suggests lost tracks
_LONG_ENOUGH = 3.0  # seconds, to change seats unseen or to be more than a glimpse
_ANSWER_WITHIN = 30.0  # seconds after a doubt, in which an anchor answers it
_SHOWN_OF_A_KIND = 4  # more would bury the other kinds


@dataclass(frozen=True)
class Doubt:
    text: str
    time: float | None = None  # where to look
    players: tuple[int, ...] = ()  # whose anchors after `time` would answer it
    is_grave: bool = False  # someone has no body, or very likely another's


@dataclass(frozen=True)
class Casting:
    """The names that were given, and what they rest on."""

    bodies: Bodies
    in_frame: Bodies  # the same in the frame's own pixels, which doubts quote
    names: Sequence[str]
    cast: Sequence[Rows]  # per Player#
    unnamed: Mapping[int, Rows]  # by the person's index
    likeness: PlayerLikeness
    naming: Naming
    anchored: Mapping[int, int]  # from a row to its Player#

    @property
    def found(self) -> list[int]:
        return [player for player, rows in enumerate(self.cast) if len(rows)]

    def listed(self, players: Iterable[int], word: str) -> str:
        names = [self.names[player] for player in sorted(players)]
        return f" {word} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def open_doubts(casting: Casting, kinds: Iterable[Iterable[Doubt]]) -> tuple[Doubt, ...]:
    """A few of each kind, less those that anchors have answered."""
    return tuple(
        doubt
        for kind in kinds
        for doubt in _first_few([one for one in kind if not _is_answered(one, casting)])
    )


def _is_answered(doubt: Doubt, casting: Casting) -> bool:
    """An anchor answers a doubt soon after it, or at any time until its player is next lost."""
    bodies, start, named = casting.bodies, doubt.time or 0, set()
    for row, player in casting.anchored.items():
        if player in doubt.players and start <= bodies.time(row):
            rows = casting.cast[player]
            late = bodies.step[rows] / bodies.tracks.fps >= start + _ANSWER_WITHIN
            first_late = int(late.argmax()) if late.any() else len(rows)
            if not breaks(
                bodies, rows[max(0, first_late - 1) : np.searchsorted(rows, row) + 1]
            ).any():
                named.add(player)
    # Of two who may be mixed up, one anchor settles both.
    return len(named) >= max(1, len(doubt.players) - 1)


def _first_few(doubts: Sequence[Doubt]) -> list[Doubt]:
    """The last of them says how many more there are."""
    shown = list(doubts[:_SHOWN_OF_A_KIND])
    if more := len(doubts) - len(shown):
        shown[-1] = Doubt(f"{shown[-1].text} ({more} more like this.)", shown[-1].time)
    return shown


def unseen_players(casting: Casting) -> Iterator[Doubt]:
    bodies, found = casting.bodies, casting.found
    if missing := set(range(len(casting.names))).difference(found):
        text = f"No one was found for {casting.listed(missing, 'or')}."
        if casting.naming.unsettled.intersection(found):
            text += (
                " Names go from left to right, so if an earlier one is the player out of view, the "
                "names after it are wrong: add anchors."
            )
        yield Doubt(text)
    for player in found:
        name, rows = casting.names[player], casting.cast[player]
        share = len(rows) / (bodies.tracks.steps - bodies.step[rows[0]])
        if share < _MIN_SEEN_SHARE:
            yield Doubt(f"{name} is seen for only {share:.0%} of the time after first appearing.")


def frozen_players(casting: Casting) -> Iterator[Doubt]:
    for player in casting.found:
        anchored = player in casting.anchored.values()
        if not anchored and casting.likeness.is_frozen(casting.cast[player]):
            yield Doubt(f"{casting.names[player]} hardly moves, and may be a picture of a person.")


def renamed_players(casting: Casting) -> Iterator[Doubt]:
    if renamed := casting.naming.renamed:
        yield Doubt(
            f"The anchors also changed who is called {casting.listed(renamed, 'and')}, and leave "
            "more than one choice. Check, and add an anchor for each."
        )


def title_card(casting: Casting, card: Sequence[Rows]) -> Iterator[Doubt]:
    if card and casting.naming.unsettled:
        first = casting.bodies.time(card[0][0])
        last = max(casting.bodies.time(rows[-1]) for rows in card)
        yield Doubt(
            f"The people seen from {first:.1f} s to {last:.1f} s were taken for a title card, and "
            "have no name. If they play, add an anchor on one of them.",
            first,
        )


def unnamed_people(casting: Casting) -> Iterator[Doubt]:
    bodies, likeness = casting.in_frame, casting.likeness
    least = min((likeness.score(casting.cast[player]) for player in casting.found), default=0)
    for person, rows in sorted(casting.unnamed.items(), key=lambda item: -len(item[1])):
        score, glimpse = likeness.score(rows), bodies.seconds(rows) < _LONG_ENOUGH
        if likeness.is_frozen(rows) and not glimpse:
            continue
        row = int(upper_median(rows))
        x, y = bodies.centre[row]
        someone = (
            f"Someone seen from {bodies.time(rows[0]):.1f} s to {bodies.time(rows[-1]):.1f} s "
            f"(at {x:.0f},{y:.0f} at {bodies.time(row):.1f} s)"
        )
        noticeable = not likeness.is_frozen(rows) and (score or not glimpse)
        if noticeable and (away := _away_meanwhile(casting, rows, missing_only=not score)):
            text = f"has no name, and could be {casting.listed(away, 'or')}. If so, add an anchor."
        elif person in casting.naming.ruled_out or not casting.naming.unsettled:
            continue
        elif noticeable and is_rival(score, least):
            text = "was taken for a bystander. If they play, add an anchor."
        elif later := _named_after(casting, rows):
            text = (
                f"has no name, though seen before {casting.listed(later, 'and')}. If they play, "
                "the names after theirs have moved along: add an anchor."
            )
        else:
            continue
        yield Doubt(f"{someone} {text}", bodies.time(row))


def _away_meanwhile(casting: Casting, rows: Rows, missing_only: bool) -> list[int]:
    """The players who are mostly out of view while `rows` are seen, and not anchored then."""
    bodies = casting.bodies
    anchored = np.array(list(casting.anchored), np.intp)
    beside = {casting.anchored[row] for row in anchored[bodies.clashes(anchored, rows)].tolist()}
    return [
        player
        for player, own in enumerate(casting.cast)
        if not (missing_only and len(own))
        and player not in beside
        and bodies.clashes(rows, own).mean() < 0.5
    ]


def _named_after(casting: Casting, rows: Rows) -> list[int]:
    """The late arrivals who have a name only because `rows` were passed over. After the first shot,
    a glimpse is taken for a stray detection."""
    bodies, cast = casting.bodies, [casting.cast[player] for player in casting.found]
    first = min(cast, key=lambda own: own[0], default=rows)
    if bodies.seconds(rows) < _LONG_ENOUGH and bodies.shot[rows[0]] > bodies.shot[first[0]]:
        return []
    return [
        player
        for player in casting.naming.unsettled.intersection(casting.found)
        if bodies.step[casting.cast[player][0]] > bodies.step[rows[0]]
        and not arrives_with(bodies, casting.cast[player], first)
    ]


def guesses(casting: Casting, guessed: Iterable[tuple[int, int]]) -> Iterator[Doubt]:
    """`guessed` has the first row of each guess and its Player#, negative for nobody."""
    for row, player in guessed:
        if player >= 0:
            time = casting.bodies.time(row)
            text = f"The person who appears at {time:.1f} s was named {casting.names[player]}"
            yield Doubt(f"{text} only because no one else fits.", time, (player,))


def reframings(casting: Casting, times: Iterable[float]) -> Iterator[Doubt]:
    for time in times:
        text = f"The framing changes at {time:.1f} s; players were kept in the same order."
        yield Doubt(text, time, tuple(casting.found))


def late_in_place(casting: Casting) -> Iterator[tuple[Doubt, set[int]]]:
    """Someone hidden at first looks like a late arrival. Gives the names that this would shift."""
    bodies, cast, anchored = casting.bodies, casting.cast, set(casting.anchored.values())
    before: list[int] = []
    for group in arrival_groups(bodies, cast, casting.found):
        for player in group:
            rows = cast[player]
            # If this player was only hidden, all of these have the wrong name too.
            shifted = {
                other
                for other in before
                if other < player
                and first_x(bodies, cast[other]) > first_x(bodies, rows)
                and bodies.clashes(rows, cast[other]).any()
            }
            if shifted and not anchored & {player, *shifted} and not walks_in(bodies, rows):
                time, moved = bodies.time(rows[0]), set(range(min(shifted), player + 1))
                text = (
                    f"Someone is first seen at {time:.1f} s, already in place. They came late or "
                    f"were hidden, so {casting.listed(moved, 'and')} are not named: add anchors, "
                    "starting with that person."
                )
                yield Doubt(text, time, is_grave=True), moved
        before += group


def told_by_seat(casting: Casting) -> Iterator[Doubt]:
    """Without pixels, two players who are away together could come back in each other's seats."""
    bodies, absences = casting.bodies, []
    long_enough = bodies.steps_in(_LONG_ENOUGH)
    for player, rows in enumerate(casting.cast):
        steps = bodies.step[rows]
        gaps = np.flatnonzero(np.diff(steps) > long_enough)
        absences += [(int(steps[gap + 1]), int(steps[gap]), player) for gap in gaps]
    group: dict[int, set[int]] = {}
    absences.sort()
    for place, (back, left, player) in enumerate(absences):
        for _, other_left, other in absences[place + 1 : place + len(casting.cast)]:
            if back - max(left, other_left) > long_enough:
                group.setdefault(back, {player}).add(other)
    for back, players in group.items():
        time = back / bodies.tracks.fps
        text = f"{casting.listed(players, 'and')} are out of view together before {time:.1f} s"
        yield Doubt(f"{text}, and were told apart by seat and size alone.", time, tuple(players))


def moved_unseen(casting: Casting) -> Iterator[Doubt]:
    """Without pixels, a player who turns up in another seat may be someone else."""
    bodies = casting.bodies
    for player, (name, rows) in enumerate(zip(casting.names, casting.cast, strict=True)):
        moved = length(np.diff(bodies.centre[rows], axis=0)) > bodies.size[rows[1:]]
        moved &= np.diff(bodies.view[rows]) == 0
        for place in np.flatnonzero(moved) + 1:
            before, after = rows[:place], rows[place:]
            if walks_in(bodies, after) or walks_in(bodies, before[::-1]):
                continue
            if not same_seat(last_sighting(bodies, before), first_sighting(bodies, after)):
                time = bodies.time(rows[place])
                yield Doubt(
                    f"{name} is in another place at {time:.1f} s, and was not seen to go there.",
                    time,
                    (player,),
                )


def traded_ids(casting: Casting) -> Iterator[Doubt]:
    """Without pixels, two IDs that change places look the same as two people who do."""
    bodies, changes = casting.bodies, []
    for rows in casting.cast:
        track = bodies.tracks.track[rows].tolist()
        places = np.flatnonzero(np.diff(track))
        changes.append(
            {(int(bodies.step[rows[at + 1]]), track[at], track[at + 1]) for at in places}
        )
    for pair in combinations(range(len(casting.cast)), 2):
        for step, old, new in sorted(changes[pair[0]]):
            if (step, new, old) in changes[pair[1]]:
                time = step / bodies.tracks.fps
                yield Doubt(
                    f"Tracks {old} and {new} change places at {time:.1f} s; "
                    f"{casting.listed(pair, 'and')} were kept in their seats. If they did move, "
                    "add anchors.",
                    time,
                    pair,
                )
