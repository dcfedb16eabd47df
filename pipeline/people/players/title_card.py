"""People who are only pictured before the game begins, and must not take the first names."""

from collections.abc import Iterator, Sequence

from pipeline.people.players.bodies import Bodies, Rows
from pipeline.people.players.evidence import is_resting
from pipeline.people.players.likeness import PlayerLikeness

_BRIEF_SECONDS = 10.0  # a title is read in less
_BRIEF_SHARE = 0.25  # of the time with anyone in view, for a very short recording


def title_card_runs(
    bodies: Bodies,
    runs: Sequence[Rows],
    people: Sequence[Rows],
    likeness: PlayerLikeness,
    roster: int,
) -> int:
    """How many of the first runs are on a title card.

    An opening whose view never comes back is one if it shows two of three signs: it is brief,
    nobody in it moves, and the roster is filled by later people who were not in it. This is a
    guess, so it always raises a doubt.
    """
    start, end = bodies.time(0), bodies.time(len(bodies.step) - 1)
    brief = min(_BRIEF_SECONDS, _BRIEF_SHARE * (end - start))
    found = 0
    for number, (count, last) in enumerate(_openings(bodies, runs)):
        seconds = bodies.time(last) - start
        if seconds > (brief if number else (end - start) / 2):
            break
        card, game_begins = runs[:count], runs[count][0]
        later = [rows for rows in people if rows[-1] >= game_begins and likeness.is_likely(rows)]
        strangers = all(rows[0] >= game_begins for rows in people if rows[-1] >= game_begins)
        replaced = strangers and len(later) >= roster
        if bodies.shot[last] == bodies.shot[game_begins]:
            # A pose file may not show the cut. Pictured people vanish; real ones walk away.
            possible = replaced and all(is_resting(bodies, rows).all() for rows in card)
        else:
            possible = (
                bool(later) and bodies.view[game_begins:].min() > bodies.view[: last + 1].max()
            )
        still = not any(map(likeness.moves_normally, card))
        if possible and (seconds <= brief) + still + replaced >= 2:
            found = count
    return found


def _openings(bodies: Bodies, runs: Sequence[Rows]) -> Iterator[tuple[int, int]]:
    """Each number of first runs that are all over before the next begins, and their last row."""
    last = int(runs[0][-1])
    for count, run in enumerate(runs[1:], 1):
        if bodies.step[run[0]] > bodies.step[last]:
            yield count, last
        last = max(last, int(run[-1]))
