"""The file that the page saves: the rows of `whom predict`, for the page to fill in."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.corpus.types import Game
from pipeline.talk.transcripts.label_names import label_name
from pipeline.talk.transcripts.labels import pronoun_spans
from pipeline.talk.transcripts.types import Guess, Line, Utterance
from pipeline.talk.transcripts.write import render_games

# The page has these already, and they are most of a row's size.
_FILLED_BY_THE_PAGE = ("text", "probabilities")


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[list[str]]
    row_of_guess: list[int | None]  # None for one that the file cannot hold


def blank_sheet(
    game: Game, lines: Sequence[Line], utterances: Sequence[Utterance], guesses: Sequence[Guess]
) -> Sheet:
    """`guesses` are in the transcript's order."""
    # The authors' rules also label the him of himself, which the file has no way to name.
    spans = [{None, *pronoun_spans(line.text)} for line in lines]
    kept = [guess for guess in guesses if guess.pronoun in spans[guess.line]]
    lines = [_with_roster_names(*each, game) for each in zip(lines, utterances, spans, strict=True)]
    text = render_games(Path("answers.csv"), {game.name: (lines, kept)}).removeprefix("\ufeff")
    reader = csv.DictReader(io.StringIO(text))
    rows = [row | dict.fromkeys(_FILLED_BY_THE_PAGE, "") for row in reader]
    answered = defaultdict(list)
    for place, row in reversed(list(enumerate(rows))):
        if row["model_record"]:
            answered[int(row["line"]) - 1, row["task"]].append(place)
    places = [
        answered[guess.line, guess.task].pop() if guess.pronoun in spans[guess.line] else None
        for guess in guesses
    ]
    return Sheet(list(rows[0]), [list(row.values()) for row in rows], places)


def _with_roster_names(
    line: Line, utterance: Utterance, spans: set[tuple[int, int] | None], game: Game
) -> Line:
    """A label that is an alias would be missed when its player is renamed."""

    def spelled(name: str, player: int | None) -> str:
        return name if player is None else label_name(player, game.players)

    players = dict(
        zip(pronouns_of(line), (each.player for each in utterance.pronouns), strict=False)
    )
    return replace(
        line,
        addressee=line.addressee and spelled(line.addressee, utterance.addressee),
        referents=tuple(
            replace(each, name=spelled(each.name, players.get((each.start, each.end))))
            for each in line.referents
            if (each.start, each.end) in spans
        ),
    )


def pronouns_of(line: Line) -> list[tuple[int, int]]:
    """In the order of `Utterance.pronouns`."""
    labelled = [(each.start, each.end) for each in line.referents]
    return sorted(dict([*pronoun_spans(line.text), *labelled]).items())
