"""The order in which people are first seen, which is the order of the roster."""

from collections.abc import Iterable, Sequence

from pipeline.people.players.bodies import Bodies, Rows, upper_median
from pipeline.people.players.evidence import is_resting

# These are in seconds, where no other unit is given.

OPENING = 2.0  # within which people count as first seen together; detectors are late
_OPENING_SHARE = 0.25  # of a very short recording, in its place
_OPENING_IF_WALKING = 0.5  # someone who walks in later than this is a late arrival
_FIRST_PLACE = 0.4  # over which the place of first sighting is taken


def arrival_groups(
    bodies: Bodies, people: Sequence[Rows], chosen: Iterable[int]
) -> list[list[int]]:
    """Groups of people who are first seen together, in order of time, each from left to right."""
    waiting = sorted(chosen, key=lambda person: people[person][0])
    groups = []
    while waiting:
        first = people[waiting[0]]
        group = [one for one in waiting if arrives_with(bodies, people[one], first)]
        waiting = [one for one in waiting if one not in group]
        groups.append(sorted(group, key=lambda one: first_x(bodies, people[one])))
    return groups


def order_as_seen(bodies: Bodies, people: Sequence[Rows], chosen: Iterable[int]) -> list[int]:
    return [person for group in arrival_groups(bodies, people, chosen) for person in group]


def order_if_hidden(bodies: Bodies, people: Sequence[Rows], chosen: Iterable[int]) -> list[int]:
    """The order if those who turn up already in place had been there, hidden, from the start."""
    first, *later = arrival_groups(bodies, people, chosen)
    late = [person for group in later for person in group]
    hidden = [person for person in late if not walks_in(bodies, people[person])]
    seated = sorted(first + hidden, key=lambda person: first_x(bodies, people[person]))
    return seated + [person for person in late if person not in hidden]


def first_x(bodies: Bodies, rows: Rows) -> float:
    return float(upper_median(bodies.centre[rows[: bodies.steps_in(_FIRST_PLACE)], 0]))


def walks_in(bodies: Bodies, rows: Rows) -> bool:
    return not is_resting(bodies, rows[: bodies.steps_in(OPENING)])[0]


def arrives_with(bodies: Bodies, rows: Rows, first: Rows) -> bool:
    """Someone found a little late was probably there already, unless they are walking in."""
    if bodies.step[rows[0]] > bodies.step[first[-1]]:
        return False
    grace = min(OPENING, _OPENING_SHARE * bodies.tracks.steps / bodies.tracks.fps)
    if walks_in(bodies, rows):
        grace = min(grace, _OPENING_IF_WALKING)
    return bodies.time(rows[0]) - bodies.time(first[0]) <= grace
