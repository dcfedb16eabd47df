"""Scoring a saved model on any corpus, with the settings that it was trained with."""

from collections.abc import Mapping
from pathlib import Path

from models.core.card import ModelCard
from models.core.devices import choose_device
from models.core.folders import read_card
from models.core.saving import load_model
from models.evaluation.scores import evaluate
from pipeline.base.errors import notice, refuse, warn
from pipeline.base.machine import Machine
from pipeline.corpus.split.assign import assign_splits
from pipeline.corpus.types import Corpus, Game
from pipeline.inputs.prepare import Preparer
from pipeline.results.answers.table import Answer
from pipeline.talk.transcripts.run import read_utterances


def evaluate_corpus(
    folders: Mapping[str, Path], corpus: Corpus, split: str, machine: Machine
) -> tuple[dict[str, dict[str, float]], list[Answer]]:
    """Scores by task, and every answer. `split` may be "all"."""
    device = choose_device(machine)
    preparer = Preparer(corpus, read_utterances(corpus), machine)
    scores: dict[str, dict[str, float]] = {}
    answers: list[Answer] = []
    for task, folder in folders.items():
        card = read_card(folder)
        splits = assign_splits(corpus.games, card.data.split)
        games = [game for game in corpus.games if split in (splits[game.name], "all")]
        examples = preparer.examples(task, card.data, card.model.visual, games)
        if not examples:
            notice(f"{task}: skipped, as no game in the split {split!r} has labels for it.")
            continue
        _warn_of_caveats(card, corpus, games)
        if card.uses_poses and (blind := sum(each.window is None for each in examples)):
            notice(f"{task}: {blind} of {len(examples)} samples have no poses.")
        scores[task], given = evaluate(load_model(folder, device), examples)
        answers += given
    if not scores:
        cause = f"the split {split!r} has no labelled sample of {' or '.join(folders)}"
        raise refuse(corpus.root, cause, "Choose another --split, or see `whom check`.")
    return scores, answers


def _warn_of_caveats(card: ModelCard, corpus: Corpus, games: list[Game]) -> None:
    if card.trained_on.synthetic and not corpus.synthetic:
        warn(f"{card.task}: this model was trained on synthetic data.")
    if seen := {game.name for game in games} & set(card.trained_on.games):
        warn(
            f"{card.task}: {len(seen)} of these games have the name of one that it was trained on."
        )
