"""Whether the measures of being heard can be trusted, on AMI's meetings.

    whom import ami ami-dialogue-acts.zip ami
    python -m benchmarks.heard ready ami [--split test]

It compares each measure with the same one from the annotators' links, plants a fifth person whom
nobody answers, and gives the meetings conditions at random. Choose nothing with `--split test`.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import whom
from pipeline.base.errors import muted
from pipeline.corpus.read import read_corpus
from pipeline.results.networks.contrasts import contrasts_of
from pipeline.results.networks.tables import Networks
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import Line

MEASURES = ("answered_share", "taken_up_share")
STRANGER, PLANTED_LINES, DRAWS = "Quentin", 20, 300
_LENGTHS = (4, 7, 12, 20)  # words


def networks_of(talks: Mapping[str, Sequence[Line]], model: Path | None) -> Networks:
    """From a model's answers on the bare talks or, without one, from their labels."""
    with TemporaryDirectory() as temporary, muted():
        files = [Path(temporary) / f"{name}.csv" for name in talks]
        for file, lines in zip(files, talks.values(), strict=True):
            table = pd.DataFrame(map(vars, lines))[["start", "end", "speaker", "text"]]
            if model is None:
                links = [line.replies_to + 1 or "" for line in lines]
                table = table.assign(line=table.index + 1, replies_to=links, addressee="Unknown")
            table.to_csv(file, index=False)
        return whom.network(whom.predict(temporary, model=model) if model else files)


def with_turns_as_links(lines: Sequence[Line]) -> list[Line]:
    """Each turn answers the line before it."""
    return [
        replace(line, replies_to=at - 1 if line.speaker != lines[at - 1].speaker else -1)
        for at, line in enumerate(lines)
    ]


def print_agreement(talks: Mapping[str, Sequence[Line]], given: Networks) -> None:
    by_turns = networks_of({name: with_turns_as_links(e) for name, e in talks.items()}, None)
    true, model, turns = (
        each.people.set_index(["game", "person"])
        for each in (networks_of(talks, None), given, by_turns)
    )
    rows = {}
    for name in MEASURES:
        ways = {"model": model[name], "its _by_turns column": model[f"{name}_by_turns"]}
        for way, values in (ways | {"each turn answers the last line": turns[name]}).items():
            pairs = pd.concat([true[name], values], axis=1, keys=["true", "given"]).dropna()
            within = pairs - pairs.groupby("game").transform("mean")
            rows[name, way] = {
                "people": len(pairs),
                "mean absolute error": (pairs.given - pairs.true).abs().mean(),
                "correlation": pairs.given.corr(pairs.true),
                "within a meeting": within.given.corr(within.true),
            }
    print(pd.DataFrame.from_dict(rows, orient="index").round(2).to_string())


def planted(lines: Sequence[Line], source: Sequence[Line], rng: np.random.Generator) -> list[Line]:
    """Whole sentences of another meeting go between turns, and the clock makes room for them."""
    whole = [line for line in source if len(line.text.split()) >= _LENGTHS[0]]
    changes = [at for at in range(1, len(lines)) if lines[at].speaker != lines[at - 1].speaker]
    places, result, delay = rng.choice(changes, PLANTED_LINES, replace=False), [], 0.0
    for at, line in enumerate(lines):
        if at in places:
            new, start = whole[rng.integers(len(whole))], line.start + delay
            result.append(Line(0, start, start + new.end - new.start, STRANGER, new.text))
            delay += new.end - new.start + 0.3
        result.append(replace(line, start=line.start + delay, end=line.end + delay))
    return result


def print_planted(talks: Mapping[str, Sequence[Line]], model: Path) -> None:
    rng, names = np.random.default_rng(0), list(talks)
    others = names[len(names) // 2 :] + names[: len(names) // 2]  # of another group
    found = networks_of(
        {a: planted(talks[a], talks[b], rng) for a, b in zip(names, others, strict=True)}, model
    )
    events, people = found.events, found.people
    ends_a_turn = events[events.turn != events.turn.shift(-1)]
    kind = [np.digitize(ends_a_turn.words, _LENGTHS), ends_a_turn.is_question]
    is_planted = ends_a_turn.speaker == STRANGER
    usual = ends_a_turn.answered.mask(is_planted).groupby(kind).transform("mean")
    ratio = ends_a_turn.answered[is_planted].mean() / usual[is_planted].mean()
    print(f"Planted lines' chance of being answered, over that of like lines: {ratio:.2f}")
    theirs = people[people.person == STRANGER]
    received = theirs.received.sum() / theirs.lines.sum()
    print(f"Lines to the planted person, for each of theirs: {received:.2f}")
    for name in MEASURES:
        is_last = people[name] == people.groupby("game")[name].transform("min")
        counted = is_last[theirs.dropna(subset=name).index]
        print(f"They come last on {name} in {counted.sum()} of {len(counted)} meetings.")


def print_false_contrasts(given: Networks) -> None:
    rng, games, found = np.random.default_rng(0), given.groups.game, []
    for _ in range(DRAWS):
        groups = given.groups.assign(condition=rng.permutation(len(games)) % 2)
        people = given.people.assign(role=rng.integers(2, size=len(given.people)))
        with muted():
            found.append(
                contrasts_of(people, groups, {"condition": "game", "role": "person"}, "game")
            )
    table = pd.concat(found).dropna(subset="low")
    excludes = ((table.low > 0) | (table.high < 0)).groupby([table.variable, table.measure]).mean()
    print(f"Share of {DRAWS} random contrasts whose interval excludes zero:")
    print(excludes.round(3).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "corpus"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--split", choices=("val", "test"), default="val")
    arguments = parser.parse_args()
    corpus = read_corpus(arguments.corpus)
    files = {e.name: corpus.transcripts[e.name] for e in corpus.games if e.split == arguments.split}
    talks = {name: read_transcript(file) for name, file in files.items()}
    talks = {name: lines for name, lines in talks.items() if lines[0].replies_to is not None}
    given = networks_of(talks, arguments.model)
    print_agreement(talks, given)
    print_planted(talks, arguments.model)
    print_false_contrasts(given)


if __name__ == "__main__":
    main()
