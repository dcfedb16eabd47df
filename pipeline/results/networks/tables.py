"""The four tidy tables. docs/networks.md defines each column."""

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from pipeline.results.answer_files import AnsweredGame
from pipeline.results.networks import measures
from pipeline.results.networks.chances import addressee_chances, mention_chances
from pipeline.results.networks.counts import Counts, Tilt, count_lines
from pipeline.results.networks.measures import Array

_DECIMALS = 4
_Measure = Callable[[Array], Array]
# Expected counts spread each doubtful line over everyone, and so look more mutual and more even
# than any real conversation would.
_MEAN_OF_DRAWS = (measures.reciprocity, measures.centralisation)


@dataclass(frozen=True)
class Networks:
    """One table each, for all the games."""

    edges: pd.DataFrame  # who talks to whom
    mentions: pd.DataFrame  # who talks about whom
    people: pd.DataFrame
    groups: pd.DataFrame


def network_tables(games: Sequence[AnsweredGame], tilt: Tilt | None = None) -> Networks:
    each_game = [_game_tables(game, tilt or Tilt()) for game in games]
    joined = (pd.concat(tables, ignore_index=True) for tables in zip(*each_game, strict=True))
    return Networks(*(table.round(_DECIMALS) for table in joined))


def _game_tables(answered: AnsweredGame, tilt: Tilt) -> list[pd.DataFrame]:
    players = answered.game.players
    to = count_lines(addressee_chances(answered), len(players), tilt, one_target=True)
    about = count_lines(mention_chances(answered), len(players), tilt, one_target=False)
    people = _people(answered, to, about)
    tables = [
        _pairs(to, players, "addressee", (*players, "Everyone")),
        _pairs(about, players, "about", players),
        people,
        _group(answered, people, to),
    ]
    for table in tables:
        table.insert(0, "game", pd.Series(answered.game.name, table.index, str))
    return tables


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
    counts: Counts, players: Sequence[str], heading: str, targets: Sequence[str]
) -> pd.DataFrame:
    lines, low, high = _estimate(lambda lines: lines[..., : len(targets)], counts)
    speaker, target = found = np.nonzero(lines.round(_DECIMALS))
    return pd.DataFrame(
        {
            "speaker": pd.Series([players[each] for each in speaker.tolist()], dtype=str),
            heading: pd.Series([targets[each] for each in target.tolist()], dtype=str),
            "lines": lines[found],
            "low": low[found],
            "high": high[found],
        }
    )


def _people(answered: AnsweredGame, to: Counts, about: Counts) -> pd.DataFrame:
    players = answered.game.players
    words, turns, lines = np.zeros((3, len(players)), int)
    for speaker, turn in groupby(answered.lines, lambda line: line.speaker):
        if speaker is not None:
            texts = [line.said.text for line in turn]
            turns[speaker] += 1
            lines[speaker] += len(texts)
            words[speaker] += sum(bool(re.search(r"\w", word)) for word in " ".join(texts).split())
    sent = measures.sent(to.expected)
    return pd.DataFrame(
        {
            "person": players,
            "lines": lines,
            "words": words,
            "word_share": measures.share(words, words.sum()),
            "turns": turns,
            "turn_share": measures.share(turns, turns.sum()),
            "sent": sent,
            "everyone_share": measures.share(measures.to_everyone(to.expected), sent),
            **_with_interval("received", measures.received, to),
            **_with_interval("received_share", measures.received_share, to),
            "talked_about": measures.received(about.expected),
        }
    )


def _group(answered: AnsweredGame, people: pd.DataFrame, to: Counts) -> pd.DataFrame:
    asked = [
        [question for question in line.questions if question.task == "sti"]
        for line in answered.lines
        if line.speaker is not None
    ]
    asked = list(filter(None, asked))
    return pd.DataFrame(
        {
            "people": len(people),
            "lines": people["lines"].sum(),
            "answered_lines": len(asked),
            "labelled_lines": sum(all(each.label is not None for each in line) for line in asked),
            **{name: people[name].sum() for name in ("words", "turns", "sent")},
            **_with_interval("everyone_share", measures.everyone_share, to),
            **_with_interval("reciprocity", measures.reciprocity, to),
            **_with_interval("centralisation", measures.centralisation, to),
        }
    )
