"""How near the networks come to the labels of AMI's meetings, and how often the intervals hold.

    whom import ami ami-annotations.zip ami
    python -m benchmarks.networks ready ami answers-val.csv [--split test] [--tilt 0.3 0.3]

The answers are kept in the CSV, so that trying another tilt does not run the model again. Only
labelled lines are counted, on both sides. Choose a tilt on the validation meetings alone.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from models.use.saved import SavedModel
from pipeline.base.files import write_text
from pipeline.corpus.read import read_corpus
from pipeline.inputs.recording_corpus import read_corpus_game
from pipeline.results.answer_files import AnsweredGame, SavedAnswer, read_answer_files
from pipeline.results.networks.counts import Tilt
from pipeline.results.networks.tables import Networks, network_tables
from pipeline.talk.transcripts.types import UNKNOWN
from pipeline.talk.transcripts.write import render_games


def write_answers(model: Path, corpus: Path, split: str, path: Path) -> None:
    games, saved = {}, SavedModel(model)
    for game in read_corpus(corpus).games:
        if game.split == split:
            recording = read_corpus_game(corpus, game.name)
            games[game.name] = recording.lines, saved.answer(recording, all_lines=True)
    write_text(path, render_games(path, games))


def with_questions(
    game: AnsweredGame, change: Callable[[SavedAnswer], SavedAnswer]
) -> AnsweredGame:
    """Only the addressees that both the annotators and the model gave."""

    def is_judged(question: SavedAnswer) -> bool:
        has_label = question.label not in (None, UNKNOWN)
        return question.task == "sti" and has_label and bool(question.chances)

    lines = (
        replace(line, questions=tuple(map(change, filter(is_judged, line.questions))))
        for line in game.lines
    )
    return replace(game, lines=tuple(lines))


def measures(networks: Networks) -> dict[str, pd.DataFrame]:
    """Each measure's value, low and high."""
    people, groups = (
        networks.people.set_index(["game", "person"]),
        networks.groups.set_index("game"),
    )
    found = {"lines of an edge": networks.edges.set_index(["game", "speaker", "addressee"])}
    for table, names in (
        (people, ("received", "received_share")),
        (groups, ("everyone_share", "reciprocity", "centralisation")),
    ):
        found |= {name: table[[name, f"{name}_low", f"{name}_high"]] for name in names}
    return {name: table.set_axis(["value", "low", "high"], axis=1) for name, table in found.items()}


def compare(games: list[AnsweredGame], tilt: Tilt) -> pd.DataFrame:
    truth, expected, likeliest, independent = (
        measures(network_tables([with_questions(game, change) for game in games], its_tilt))
        for change, its_tilt in (
            (lambda question: question, tilt),
            (lambda question: replace(question, label=None), tilt),
            (lambda question: replace(question, label=question.answer), tilt),
            (lambda question: replace(question, label=None), Tilt(0, 0)),
        )
    )
    rows = {}
    for name in truth:
        index = truth[name].index.union(expected[name].index)
        true, ours, counted, narrow = (
            tables[name].reindex(index, fill_value=0)
            for tables in (truth, expected, likeliest, independent)
        )
        rows[name] = {
            "n": len(index),
            "error, expected": (ours.value - true.value).abs().mean(),
            "error, likeliest": (counted.value - true.value).abs().mean(),
            "bias, expected": (ours.value - true.value).mean(),
            "covered": true.value.between(ours.low, ours.high).mean(),
            "width": (ours.high - ours.low).mean(),
            "covered, independent errors": true.value.between(narrow.low, narrow.high).mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "corpus", "answers"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--split", choices=("val", "test"), default="val")
    parser.add_argument("--tilt", type=float, nargs=2, default=(), metavar=("TARGET", "PAIR"))
    options = parser.parse_args()
    if not options.answers.exists():
        write_answers(options.model, options.corpus, options.split, options.answers)
    games = [
        game
        for game in read_answer_files([options.answers])
        if any(each.label is not None for line in game.lines for each in line.questions)
    ]
    print(f"Meetings: {', '.join(each.game.name for each in games)}. Errors are mean absolute.")
    print(compare(games, Tilt(*options.tilt)).round(3).to_string())


if __name__ == "__main__":
    main()
