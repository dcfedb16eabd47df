"""Which people are the players, and who has which name, by the roster's order and any anchors."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pipeline.people.players.arrivals import order_as_seen, order_if_hidden
from pipeline.people.players.bodies import Bodies, Rows, upper_median
from pipeline.people.players.evidence import MEMORY, continuation_odds
from pipeline.people.players.likeness import PlayerLikeness, is_rival

Names = dict[int, int]  # from Player# to a person's index
Gap = tuple[list[int], list[int]]  # the players and the people between two anchored ones


# These decide when someone seen earlier keeps the name that a likelier, later person would get.

_MIN_SCORE_SHARE = 0.1  # of the later one's score, unless it is a whole `MEMORY`
_SOMEONE_ELSE_ODDS = -4.0  # log odds below which the two are surely different people


@dataclass(frozen=True)
class Naming:
    person_of: Names
    unsettled: frozenset[int]  # the players for whom the anchors and the order leave a choice
    renamed: frozenset[int]  # those of them whose names the anchors took from someone
    ruled_out: frozenset[int]  # the unnamed people for whom the anchors leave no name


def name_people(
    bodies: Bodies, people: Sequence[Rows], likeness: PlayerLikeness, roster: int, pinned: Names
) -> Naming:
    """`pinned` has the names that anchors give, in the order of anchors.csv.

    Each anchor takes away only the names that the roster's order then proves wrong.
    """
    scores = {person: likeness.score(rows) for person, rows in enumerate(people) if len(rows)}
    chosen, rivals = _choose_players(bodies, people, likeness, scores, roster)
    automatic = dict(enumerate(order_as_seen(bodies, people, chosen)))
    if not pinned:
        return Naming(automatic, frozenset(range(roster)), frozenset(), frozenset())

    named = {*chosen, *pinned.values()}
    for order_of in (order_as_seen, order_if_hidden):
        order = order_of(bodies, people, named | rivals)
        gaps = _gaps(order, pinned, roster)
        if gaps and len(pinned) + sum(min(map(len, gap)) for gap in gaps) >= min(
            roster, len(named)
        ):
            names, so_far = automatic, {}
            for player, person in pinned.items():
                so_far[player] = person
                if names.get(player) != person:
                    names = so_far | _deal(_gaps(order, so_far, roster), names, scores)
            settled = [gap for gap in gaps if len(gap[1]) in (0, len(gap[0]))]
            break
    else:
        # The roster is not in the order seen, so the other names close up from left to right.
        free = [player for player in range(roster) if player not in pinned]
        gaps = [(free, order_as_seen(bodies, people, named - set(pinned.values())))]
        names = pinned | _deal(gaps, automatic, scores)
        settled = gaps if len(free) == len((named | rivals) - set(pinned.values())) == 1 else []

    unsettled = frozenset(range(roster)).difference(pinned, *(players for players, _ in settled))
    renamed = {one for one in unsettled if one in automatic and names.get(one) != automatic[one]}
    ruled_out = [person for players, group in gaps if not players for person in group]
    return Naming(names, unsettled, frozenset(renamed), frozenset(ruled_out))


def _choose_players(
    bodies: Bodies,
    people: Sequence[Rows],
    likeness: PlayerLikeness,
    scores: Mapping[int, float],
    roster: int,
) -> tuple[list[int], set[int]]:
    """The likeliest players, and the others who could as well be."""
    ranked = sorted((person for person in scores if scores[person]), key=lambda one: -scores[one])
    chosen, passed_over = ranked[:roster], ranked[roster:]
    for place, person in enumerate(chosen):
        # The roster lists who is seen first. Whoever may be their later self stays unnamed.
        for earlier in passed_over:
            least = min(_MIN_SCORE_SHARE * scores[person], MEMORY)
            if scores[earlier] >= least and _may_be(
                bodies, people[earlier], people[person], roster
            ):
                chosen[place] = person = earlier
        passed_over = [other for other in passed_over if other != person]
    least = min((scores[person] for person in chosen), default=0)
    rivals = {
        person
        for person in passed_over
        if is_rival(scores[person], least) and not likeness.is_frozen(people[person])
    }
    return chosen, rivals


def _may_be(bodies: Bodies, earlier: Rows, later: Rows, roster: int) -> bool:
    def company(rows: Rows) -> int:
        return min(roster, int(upper_median(bodies.head_count(rows))))

    # A presenter who is seen alone before the game is not one of the table.
    if earlier[-1] > later[0] or company(earlier) < company(later):
        return False
    cut = bodies.shot[earlier[-1]] != bodies.shot[later[0]]
    return bool(cut or continuation_odds(bodies, earlier, later) > _SOMEONE_ELSE_ODDS)


def _gaps(order: Sequence[int], pinned: Names, roster: int) -> list[Gap]:
    """Before, between and after the anchored players. Empty if they are out of order."""
    pins = [(player, order.index(person)) for player, person in sorted(pinned.items())]
    bounds = list(pairwise([(-1, -1), *pins, (roster, len(order))]))
    if any(start[1] >= end[1] for start, end in bounds):
        return []
    return [
        (list(range(start[0] + 1, end[0])), list(order[start[1] + 1 : end[1]]))
        for start, end in bounds
    ]


def _deal(gaps: Collection[Gap], before: Names, scores: Mapping[int, float]) -> Names:
    return {
        player: person for gap in gaps for player, person in _best_in_order(*gap, before, scores)
    }


def _best_in_order(
    players: Sequence[int],
    people: Sequence[int],
    before: Names,
    scores: Mapping[int, float],
) -> Iterator[tuple[int, int]]:
    """Pairs that keep both orders. What counts, in turn: naming most people, keeping the names from
    `before`, their scores, and early names."""

    def paired(row: int, column: int) -> tuple[float, ...]:
        player, person = players[row], people[column]
        score = scores.get(person, 0)
        gain = (1, before.get(player) == person, score, -player)
        return tuple(np.add(best[row][column], gain).round(6).tolist())

    # best[row][column] is the most that the first `row` players and `column` people can give.
    best: list[list[tuple[float, ...]]] = [
        [(0.0,) * 4] * (len(people) + 1) for _ in range(len(players) + 1)
    ]
    for row, column in np.ndindex(len(players), len(people)):
        skipped = max(best[row][column + 1], best[row + 1][column])
        best[row + 1][column + 1] = max(skipped, paired(row, column))
    row, column = len(players), len(people)
    while row and column:
        if best[row][column] == best[row][column - 1]:
            column -= 1
        elif best[row][column] == best[row - 1][column]:
            row -= 1
        else:
            row, column = row - 1, column - 1
            yield players[row], people[column]
