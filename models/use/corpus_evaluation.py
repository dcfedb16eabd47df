"""Scoring a saved model on any corpus, with the settings that it was trained with."""

from collections.abc import Mapping
from pathlib import Path

from models.core.card import ModelCard
from models.core.devices import choose_device
from models.core.folders import read_card
from models.core.saving import load_model
from models.evaluation.scores import answer
from models.evaluation.summary import Summary, summary_of
from pipeline.base.errors import notice, refuse, warn
from pipeline.base.machine import Machine
from pipeline.corpus.split.assign import assign_splits
from pipeline.corpus.types import Corpus, Game
from pipeline.inputs.prepare import Preparer, StudyWork, speech_of
from pipeline.results.answers.table import Prediction
from pipeline.talk.speech.run import with_all_transcripts
from pipeline.talk.transcripts.run import read_utterances


def evaluate_corpus(
    folders: Mapping[str, Path],
    corpus: Corpus,
    split: str,
    machine: Machine,
    study: StudyWork | None = None,
) -> tuple[dict[str, Summary], list[Prediction]]:
    """Scores by task, and every answer. `split` may be "all"."""
    device = choose_device(machine)
    corpus = with_all_transcripts(corpus, speech_of(study), machine)
    preparer = Preparer(corpus, read_utterances(corpus), machine, study)
    summaries: dict[str, Summary] = {}
    answers: list[Prediction] = []
    for task, folder in folders.items():
        card = read_card(folder)
        splits = assign_splits(corpus.games, card.data.split)
        games = [game for game in corpus.games if split in (splits[game.name], "all")]
        examples = preparer.examples(
            task, card.data, card.model.visual, games, model_rules=card.rules
        )
        if not examples:
            notice(f"{task}: skipped, as no game in the split {split!r} has labels for it.")
            continue
        _warn_of_caveats(card, corpus, games)
        if card.uses_poses and (blind := sum(each.window is None for each in examples)):
            warn(
                f"{task}: {blind} of {len(examples)} samples have no poses, and are scored from "
                "their text. If the videos are on another machine, run this in their study."
            )
        given = answer(load_model(folder, device), examples)
        summaries[task] = summary_of(card, examples, given, games, corpus.origins)
        answers += given
    if not summaries:
        cause = f"the split {split!r} has no labelled sample of {' or '.join(folders)}"
        raise refuse(corpus.root, cause, "Choose another --split, or see `whom check`.")
    return summaries, answers


def _warn_of_caveats(card: ModelCard, corpus: Corpus, games: list[Game]) -> None:
    trained_on, names = card.trained_on, {game.name for game in games}
    if trained_on.synthetic and not corpus.synthetic:
        warn(f"{card.task}: this model was trained on synthetic data.")
    for seen, how in ((trained_on.games, "trained on"), (trained_on.val_games, "chosen by")):
        if count := len(names.intersection(seen)):
            warn(f"{card.task}: {count} of these games have the name of one that it was {how}.")
