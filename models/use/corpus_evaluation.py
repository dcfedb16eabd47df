"""Scoring a saved model on any corpus, with the settings that it was trained with."""

from models.core.card import ModelCard
from models.evaluation.replies import score_replies
from models.evaluation.scores import answer
from models.evaluation.summary import Summary, summary_of
from models.use.saved import SavedModel
from pipeline.base.errors import notice, refuse, warn
from pipeline.corpus.split.assign import assign_splits
from pipeline.corpus.types import Corpus, Game
from pipeline.inputs.recording_corpus import game_recordings
from pipeline.inputs.visual import StudyWork
from pipeline.results.answers.table import Prediction
from pipeline.talk.transcripts.types import has_reply_labels


def evaluate_corpus(
    model: SavedModel, corpus: Corpus, split: str, study: StudyWork | None = None
) -> tuple[dict[str, Summary], list[Prediction]]:
    """Scores by task, and every answer. `split` may be "all"."""
    recordings = game_recordings(corpus, corpus.games, study)
    summaries: dict[str, Summary] = {}
    answers: list[Prediction] = []
    for task, card in model.cards.items():
        splits = assign_splits(corpus.games, card.data.split)
        chosen = [each for each in recordings if split in (splits[each.game.name], "all")]
        games, examples = [each.game for each in chosen], model.examples(task, chosen)
        if not examples:
            notice(f"{task}: skipped, as no game in the split {split!r} has labels for it.")
            continue
        _warn_of_caveats(card, corpus, games)
        if card.uses_poses and (blind := sum(each.window is None for each in examples)):
            warn(
                f"{task}: {blind} of {len(examples)} samples have no poses, and are scored from "
                "their text. If the videos are on another machine, run this in their study."
            )
        given = answer(model.load(task), examples)
        summaries[task] = summary_of(card, examples, given, games, corpus.origins)
        answers += given
        talks = [each.utterances for each in chosen if has_reply_labels(each.utterances)]
        if card.links_replies and talks:
            summaries[task].scores.update(score_replies(model.load(task), games, talks))
    if not summaries:
        cause = f"the split {split!r} has no labelled sample of {' or '.join(model.cards)}"
        raise refuse(corpus.root, cause, "Choose another --split, or see `whom check`.")
    return summaries, answers


def _warn_of_caveats(card: ModelCard, corpus: Corpus, games: list[Game]) -> None:
    trained_on, names = card.trained_on, {game.name for game in games}
    if trained_on.synthetic and not corpus.synthetic:
        warn(f"{card.task}: this model was trained on synthetic data.")
    for seen, how in ((trained_on.games, "trained on"), (trained_on.val_games, "chosen by")):
        if count := len(names.intersection(seen)):
            warn(f"{card.task}: {count} of these games have the name of one that it was {how}.")
