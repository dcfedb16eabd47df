"""The tidy tables. docs/findings.md defines each column."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from pipeline.base.errors import warn
from pipeline.base.progress import progress_bars
from pipeline.results.answer_files import AnsweredGame
from pipeline.results.networks import measures
from pipeline.results.networks.chances import addressee_chances, by_turn, mention_chances
from pipeline.results.networks.contrasts import contrasts_of
from pipeline.results.networks.counts import Counts, Tilt, count_lines
from pipeline.results.networks.events import EVENT_COLUMNS, QUESTION_COLUMNS, events_of
from pipeline.results.networks.heard import attention_shares, being_answered, received_by_turns
from pipeline.results.networks.measures import Array
from pipeline.results.networks.variables import levels_of

Unit = Literal["line", "turn"]

_DECIMALS = 4
_Measure = Callable[[Array], Array]
# Expected counts spread each doubtful line over everyone, and so look more mutual and more even
# than any real conversation would.
_MEAN_OF_DRAWS = (measures.reciprocity, measures.centralisation)
# The columns that name a person, whose variables stand beside them.
_PERSONS = ("person", "speaker", "addressee", "about")
_LINE_NUMBERS = ("line", "replies_to", "answer_line")


@dataclass(frozen=True)
class Networks:
    """One table each, for all the games."""

    edges: pd.DataFrame  # who talks to whom
    mentions: pd.DataFrame  # who talks about whom
    people: pd.DataFrame
    groups: pd.DataFrame
    questions: pd.DataFrame
    events: pd.DataFrame
    contrasts: pd.DataFrame


@dataclass(frozen=True)
class Design:
    """How the study is to be counted."""

    by: Sequence[str] = ()
    unit: Unit = "line"
    group: str | None = None  # the variable that says which games are of one group of people
    levels: Mapping[str, str] = field(default_factory=dict)  # from `levels_of`

    @property
    def parts(self) -> list[str]:
        """The variables that cut a game into parts, each with a network of its own."""
        return [name for name in self.by if self.levels[name] == "line"]


def network_tables(
    games: Sequence[AnsweredGame], tilt: Tilt | None = None, design: Design | None = None
) -> Networks:
    design, found = design or Design(levels=levels_of(games)), defaultdict(list)
    with progress_bars() as bars:
        for game in bars.track(games, description="Counting") if games[9:] else games:
            for name, columns in _game_tables(game, tilt or Tilt(), design):
                found[name].append(columns)
    tables = {name: _joined(parts) for name, parts in found.items()}
    for name in design.parts:
        if blank := tables["events"][heading(name)].isna().sum():
            warn(f"{blank:,} line(s) have no {name}. They are counted apart, and in no contrast.")
    contrasted = {heading(name): design.levels[name] for name in design.by}
    unit = heading(design.group) if design.group else "game"
    tables["contrasts"] = contrasts_of(tables["people"], tables["groups"], contrasted, unit)
    return Networks(**{name: table.round(_DECIMALS) for name, table in tables.items()})


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The table's rows, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def heading(variable: str) -> str:
    """A variable's column. One that has the name of a column of whom's gets `own_` in front."""
    is_taken = variable in _TAKEN or variable.removesuffix("_by_turns").endswith(("_share", "_low"))
    return f"own_{variable}" if is_taken else variable


_TAKEN = {
    *(*EVENT_COLUMNS, *QUESTION_COLUMNS, *_PERSONS, "game", "lines", "low", "high", "turns"),
    *("sent", "received", "talked_about", "seconds", "questions", "people", "reciprocity"),
    *("centralisation", "answered_lines", "labelled_lines", "name", "label", "kind", "weight"),
    *("stem", "title", "id", "attention_speaking", "attention_silent"),
}


def _joined(parts: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame({name: np.concatenate([p[name] for p in parts]) for name in parts[0]})
    texts = {name: "str" for name, kind in table.dtypes.items() if kind == object}  # noqa: E721
    return table.astype(texts | {name: "Int64" for name in _LINE_NUMBERS if name in table})


def _game_tables(
    game: AnsweredGame, tilt: Tilt, design: Design
) -> Iterator[tuple[str, dict[str, Any]]]:
    players, to, about = game.game.players, addressee_chances(game), mention_chances(game)
    events = events_of(game, to)
    cells = [dict(line.said.variables) for line in game.lines]
    of_lines = {
        name: np.array([each.get(name) for each in cells], object)
        for name, level in design.levels.items()
        if level == "line"
    }
    asks = events["is_question"].to_numpy() > 0
    yield "events", _labelled({n: events[n] for n in EVENT_COLUMNS}, game, design, of_lines)
    questions = {name: events[name][asks] for name in QUESTION_COLUMNS}
    yield "questions", _labelled(questions, game, design, {n: v[asks] for n, v in of_lines.items()})

    keys = [tuple(each.get(name) for name in design.parts) for each in cells]
    for key in dict.fromkeys(keys):
        is_in = np.array([each == key for each in keys])
        own = [each.among(is_in) for each in (to, about)]
        if design.unit == "turn":
            turns = events["turn"].to_numpy()
            own = [
                by_turn(own[0], turns, one_target=True),
                by_turn(own[1], turns, one_target=False),
            ]
        sent = count_lines(own[0], len(players), tilt, one_target=True)
        named = count_lines(own[1], len(players), tilt, one_target=False)
        spoken = events[is_in & (events["player"] >= 0)]
        people = _people(players, spoken, sent, named, tilt) | attention_shares(game, spoken)
        tables = {
            "edges": _pairs(sent, players, "addressee", (*players, "Everyone")),
            "mentions": _pairs(named, players, "about", players),
            "people": people,
            "groups": _group(game, spoken, people, sent, tilt),
        }
        for name, columns in tables.items():
            yield name, _labelled(columns, game, design, dict(zip(design.parts, key, strict=True)))


def _labelled(
    columns: Mapping[str, Any], game: AnsweredGame, design: Design, of_lines: Mapping[str, Any]
) -> dict[str, Any]:
    """With the game's name first, and the researcher's variables last."""
    table = {name: np.asarray(values) for name, values in columns.items()}
    size, own = len(next(iter(table.values()))), {}
    traits = dict(zip(game.game.players, game.traits, strict=False))
    for name, level in design.levels.items():
        if level == "game" or name in of_lines:
            own[heading(name)] = of_lines.get(name, game.variables.get(name))
        for role in _PERSONS if level == "person" else ():
            if role in table:
                values = [traits.get(person, {}).get(name) for person in table[role]]
                own[heading(name if role == "person" else f"{role}_{name}")] = values
    first, *last = (
        np.broadcast_to(np.array(v, object), size) for v in (game.game.name, *own.values())
    )
    return {"game": first, **table, **dict(zip(own, last, strict=True))}


def _estimate(measure: _Measure, counts: Counts) -> tuple[Array, Array, Array]:
    """The measure's expected value, and a 95% interval that always holds it."""
    value, draws = measure(counts.expected), measure(counts.draws)
    quantile = np.nanquantile if np.isnan(draws).any() else np.quantile
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # NaN in every draw
        low, high = quantile(draws, [0.025, 0.975], axis=0, method="inverted_cdf")
        if measure in _MEAN_OF_DRAWS:
            value = np.nanmean(draws, axis=0)
    return value, np.minimum(low, value), np.maximum(high, value)


def _with_interval(name: str, measure: _Measure, counts: Counts) -> dict[str, Array]:
    columns = (name, f"{name}_low", f"{name}_high")
    return dict(zip(columns, map(np.atleast_1d, _estimate(measure, counts)), strict=True))


def _pairs(
    counts: Counts, players: Sequence[str], column: str, targets: Sequence[str]
) -> dict[str, Any]:
    lines, low, high = _estimate(lambda lines: lines[..., : len(targets)], counts)
    speaker, target = found = np.nonzero(lines.round(_DECIMALS))
    return {
        "speaker": np.array(players, object)[speaker],
        column: np.array(targets, object)[target],
        "lines": lines[found],
        "low": low[found],
        "high": high[found],
    }


def _people(
    players: Sequence[str], events: pd.DataFrame, to: Counts, about: Counts, tilt: Tilt
) -> dict[str, Any]:
    whose, count = events["player"].to_numpy(), len(players)
    words = np.bincount(whose, events["words"], count).astype(int)
    turns = np.bincount(whose[np.diff(events["turn"], prepend=0) != 0], minlength=count)
    sent = measures.sent(to.expected)
    return {
        "person": np.array(players, object),
        "lines": np.bincount(whose, minlength=count),
        "words": words,
        "word_share": measures.share(words, words.sum()),
        "turns": turns,
        "turn_share": measures.share(turns, turns.sum()),
        "sent": sent,
        "everyone_share": measures.share(measures.to_everyone(to.expected), sent),
        **_with_interval("received", measures.received, to),
        **_with_interval("received_share", measures.received_share, to),
        "talked_about": measures.received(about.expected),
        "received_share_by_turns": received_by_turns(events, count),
        "seconds": np.bincount(whose, events["end"] - events["start"], count),
        **being_answered(events, whose, count, tilt),
    }


def _group(
    game: AnsweredGame, events: pd.DataFrame, people: Mapping[str, Any], to: Counts, tilt: Tilt
) -> dict[str, Any]:
    asked = [[e for e in game.lines[at].questions if e.task == "sti"] for at in events.index]
    asked = list(filter(None, asked))
    pooled = being_answered(events, np.zeros(len(events), int), 1, tilt)
    return {
        "people": [len(people["person"])],
        "lines": [people["lines"].sum()],
        "answered_lines": [len(asked)],
        "labelled_lines": [sum(all(each.label is not None for each in line) for line in asked)],
        **{name: [people[name].sum()] for name in ("words", "turns", "sent")},
        **_with_interval("everyone_share", measures.everyone_share, to),
        **_with_interval("reciprocity", measures.reciprocity, to),
        **_with_interval("centralisation", measures.centralisation, to),
        **{name: value for name, value in pooled.items() if not name.endswith("_by_turns")},
    }
