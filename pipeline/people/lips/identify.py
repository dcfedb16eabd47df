"""`identify`, with lips to give the order of the players or to check it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pipeline.base.errors import notice
from pipeline.base.text.numbers import format_clock
from pipeline.corpus.types import Anchor, Game
from pipeline.people.lips.assignment import Match, match_speakers
from pipeline.people.lips.table import Mouth
from pipeline.people.players.anchoring import row_under
from pipeline.people.players.bodies import measure
from pipeline.people.players.doubts import Doubt
from pipeline.people.players.identify import NOBODY, Identities, identify
from pipeline.people.pose.tracks import Tracks


def identify_with_lips(
    tracks: Tracks, game: Game, anchors: Sequence[Anchor], mouths: Sequence[Mouth]
) -> Identities:
    """Anchors overrule lips. With no mouths, a given order stands unchecked."""
    anchors = [anchor for anchor in anchors if anchor.game == game.name]
    if game.order_by_lips and not game.pose_ids_are_players and len(tracks.step):
        return _order_by_lips(tracks, game, anchors, mouths)
    given = identify(tracks, game, anchors)
    if given.withholds_names and (settling := _anchors_by_lips(tracks, game, anchors, mouths)):
        given = identify(tracks, game, [*anchors, *settling])
    anchored = {anchor.player: anchor.player for anchor in anchors}
    matching = match_speakers(mouths, given.player, anchored)
    if not matching.disputes_order:
        return given
    return replace(given, doubts=(_disagreement(game, matching.matches, mouths), *given.doubts))


def _anchors_by_lips(
    tracks: Tracks, game: Game, anchors: Sequence[Anchor], mouths: Sequence[Mouth]
) -> list[Anchor]:
    """An anchor on the first sight of each body that lips are sure of."""
    body_of_row, centres = (
        identify(tracks, game, anchors, is_in_order=True).player,
        measure(tracks).centre,
    )
    pinned, found = {anchor.player: anchor.player for anchor in anchors}, []
    for player, match in match_speakers(mouths, body_of_row, pinned).matches.items():
        if match.sure:
            row = int(np.argmax(body_of_row == match.body))
            time, (x, y) = float(tracks.step[row] / tracks.fps), centres[row].tolist()
            found.append(Anchor(game.name, time, player, x, y))
            who = f"the person at {x:.0f},{y:.0f} at {time:.1f} s for {game.players[player]}"
            notice(f"{game.name}: took {who} (sure: {match.evidence})")
    return found


def _disagreement(game: Game, matches: Mapping[int, Match], mouths: Sequence[Mouth]) -> Doubt:
    names = game.players
    wrong = {one: match.body for one, match in matches.items() if match.body != one}
    seen = "; ".join(
        f"while {names[one]} speaks, the lips of the person taken for {names[body]} move"
        for one, body in wrong.items()
    )
    fix = "Check the order, or give an anchor."
    speaker_of = {match.body: one for one, match in matches.items()}
    if set(speaker_of) == set(range(len(names))):
        order = "|".join(names[speaker_of[body]] for body in range(len(names)))
        fix = f"By the lips it is {order}."
    text = f"Lips disagree with the order of the players: {seen}. {fix}"
    return Doubt(text, _first_stretch(next(iter(wrong)), mouths), is_grave=True)


def _order_by_lips(
    tracks: Tracks, game: Game, anchors: Sequence[Anchor], mouths: Sequence[Mouth]
) -> Identities:
    body_of_row, bodies = _find_bodies(tracks, game)
    pinned = _anchored_bodies(tracks, body_of_row, anchors)
    matching = match_speakers(mouths, body_of_row, pinned)
    seats: list[int | None] = [None] * bodies  # the Player# of each body
    reasons = {}
    for player, body in pinned.items():
        if body is None:
            seats.append(player)
        else:
            seats[body] = player
        reasons[player] = "by an anchor"
    for player, match in matching.matches.items():
        if match.sure:
            seats[match.body], reasons[player] = player, f"sure: {match.evidence}"
    # Nobody gets a body for being the last one left: they may be off camera.
    left = [player for player in range(len(game.players)) if player not in seats]

    report = [
        f"  {_place(body)}: "
        + ("nobody" if one is None else f"{game.players[one]} ({reasons[one]})")
        for body, one in enumerate(seats)
    ]
    if matching.offset is not None:
        report.append(f"  The sound is {1000 * matching.offset:+z.0f} ms from the picture.")
    notice("\n".join([f"{game.name}: who is who by lips, with places as first seen", *report]))
    found = _identify_in_order(tracks, game, anchors, seats)
    unsure = [_no_body(game, player, matching.matches.get(player), mouths) for player in left]
    return replace(found, doubts=(*unsure, *found.doubts))


def _find_bodies(tracks: Tracks, game: Game) -> tuple[NDArray[np.intp], int]:
    """Each row's body, from the left, and their number. Not everyone in view need be a player."""
    count = max(len(game.players), int(np.median(np.unique(tracks.step, return_counts=True)[1])))
    while True:
        body_of_row = _identify_in_order(tracks, game, (), range(count), named=False).player
        if (found := len(set(body_of_row.tolist()) - {NOBODY})) in (0, count):
            return body_of_row, found
        count = found


def _identify_in_order(
    tracks: Tracks,
    game: Game,
    anchors: Sequence[Anchor],
    seats: Sequence[int | None],
    named: bool = True,
) -> Identities:
    """`identify` for a roster in the order of `seats`, answering in the numbers of `seats`."""
    if not seats:
        return Identities(np.full(len(tracks.step), NOBODY), ())
    names = tuple(
        game.players[one] if named and one is not None else f"the person {_place(body)}"
        for body, one in enumerate(seats)
    )
    moved = [replace(anchor, player=seats.index(anchor.player)) for anchor in anchors]
    found = identify(tracks, replace(game, players=names), moved, is_in_order=True)
    # NOBODY is -1, and so picks the last entry.
    numbers = np.array([*(NOBODY if one is None else one for one in seats), NOBODY])
    return replace(found, player=numbers[found.player])


def _anchored_bodies(
    tracks: Tracks, body_of_row: NDArray[np.intp], anchors: Sequence[Anchor]
) -> dict[int, int | None]:
    """The body under each anchored player's earliest anchor that is on one."""
    pinned: dict[int, int | None] = dict.fromkeys(anchor.player for anchor in anchors)
    bodies = measure(tracks)
    for anchor in sorted(anchors, key=lambda anchor: anchor.time):
        row = row_under(bodies, anchor, np.ones(len(body_of_row), bool))
        body = NOBODY if row is None else int(body_of_row[row])
        if pinned[anchor.player] is None and body not in (NOBODY, *pinned.values()):
            pinned[anchor.player] = body
    return pinned


def _no_body(game: Game, player: int, match: Match | None, mouths: Sequence[Mouth]) -> Doubt:
    time = _first_stretch(player, mouths)
    if match:
        cause = f"lips only suggest the person {_place(match.body)} ({match.evidence})"
    elif time is None:
        cause = "no face is seen while they speak alone for a second"
    else:
        cause = "no mouth in view clearly moves with their speech"
    fix = "If they are in view, click on them under “Who is who” on the page of `whom review`."
    heard = "" if time is None else f", who speaks at {format_clock(time)[:-4]},"
    return Doubt(f"{game.players[player]}{heard} has no body: {cause}. {fix}", time, is_grave=True)


def _first_stretch(player: int, mouths: Sequence[Mouth]) -> float | None:
    return next((mouth.start for mouth in mouths if mouth.speaker == player), None)


def _place(body: int) -> str:
    return f"no. {body + 1} from the left"
