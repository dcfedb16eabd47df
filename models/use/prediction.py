"""A saved model's answers about one recording, by real name."""

from collections.abc import Iterable
from pathlib import Path

from models.core.card import ModelCard
from models.use.saved import ASKED, SavedModel
from models.use.sentences import answers_by_sentence
from pipeline.base.errors import notice, refuse
from pipeline.base.text.faults import quoted
from pipeline.inputs.example import Example
from pipeline.inputs.prepare import Preparer, StudyWork
from pipeline.inputs.recording import Recording
from pipeline.inputs.settings import DataSettings
from pipeline.people.players.run import Players
from pipeline.results.answers.table import Prediction
from pipeline.talk.samples.english import looks_english
from pipeline.talk.transcripts.label_names import label_name
from pipeline.talk.transcripts.labels import pronoun_spans
from pipeline.talk.transcripts.types import Guess, Line, Span


class Predictor:
    """Making one checks that the model and the recording go together, and does no long work."""

    def __init__(
        self, model: SavedModel, recording: Recording, study: StudyWork | None = None
    ) -> None:
        self.model, self.recording = model, recording
        for card in model.cards.values():
            _check_fit(model.path, card, recording)
        self._preparer = Preparer(recording.corpus, recording.utterances, model.machine, study)
        self._in_study = bool(study and recording.game.name in study.media)
        self._pronouns = [_pronouns_of(line) for line in recording.lines]
        for caveat in self.caveats():
            model.warn_once(caveat)

    def caveats(self) -> list[str]:
        """What a reader of the answers should know."""
        cards, recording = self.model.cards.values(), self.recording
        name = recording.game.name
        found = [
            f"The model has no {task} task, so it does not say {what}."
            for task, what in ASKED.items()
            if task not in self.model.cards
        ]
        if not looks_english(utterance.text for utterance in recording.utterances):
            found.append(
                f"{quoted(name)} does not look like English, which is all that whom reads: "
                "do not trust its answers."
            )
        if any(card.trained_on.synthetic for card in cards) and not recording.corpus.synthetic:
            found.append("The model was trained on synthetic data: do not trust it on real people.")
        if any(name in (*card.trained_on.games, *card.trained_on.val_games) for card in cards):
            found.append(
                f"The model was trained on a game named {quoted(name)}, so it may look too good."
            )
        if uncalibrated := [card.task for card in cards if not card.is_calibrated]:
            found.append(
                f"The model is not calibrated for {' and '.join(uncalibrated)}: do not read its "
                "confidence as the chance of being right."
            )
        return found + list(dict.fromkeys(filter(None, map(self._visual_caveat, cards))))

    def guesses(self, all_lines: bool = False, min_confidence: float = 0.0) -> list[Guess]:
        """In the transcript's order. One below `min_confidence` is left open."""
        cards = self.model.cards
        examples = {task: self._examples(card, all_lines) for task, card in cards.items()}
        if not any(examples.values()):
            hint = "" if all_lines or "sti" not in cards else " --all-lines asks about each."
            notice(f"No line poses a question that this model answers.{hint}")
        guesses = [
            self._guess(answer, sentence, min_confidence)
            for task in cards
            for answer, sentence in self._answers(task, examples[task])
        ]
        return sorted(guesses, key=lambda guess: (guess.line, guess.pronoun or ()))

    def players(self) -> Players | None:
        """Those that the model saw or, for one that reads text alone, would have seen."""
        if not self.recording.bodies_are_named:
            return None
        card = max(self.model.cards.values(), key=lambda card: card.uses_poses)
        game = self.recording.game
        return self._preparer.players(card.data, [game], card.rules).get(game.name)

    def _visual_caveat(self, card: ModelCard) -> str | None:
        recording, cards = self.recording, self.model.cards.values()
        has_poses = recording.pose_source or self._in_study
        match card.model.visual:
            case "none" if recording.pose_source and all(c.model.visual == "none" for c in cards):
                given = "video" if recording.video else "pose file"
                return f"The model reads text alone, so the {given} does not change its answers."
            case "keypoints" if not has_poses and not card.model.traits.poses_are_extra:
                return "The model was trained with poses, and here has only the text."
            case "keypoints" if has_poses and any(
                source.synthetic_poses for source in card.trained_on.sources
            ):
                return "The model learnt to read poses from simulated keypoints."
            case "frames" | "crops" if not (recording.video or self._in_study):
                return "The model was trained with pictures, and here has no video."
        return None

    def _examples(self, card: ModelCard, all_lines: bool) -> list[Example]:
        settings = card.data
        if all_lines and card.task == "sti" and settings.samples.sti_lines != "all":
            self.model.warn_once(
                'The model learnt from lines with "you" only, so expect less of it on the others.'
            )
            settings = _on_all_lines(settings)
        games = self.recording.corpus.games
        return self._preparer.examples(
            card.task,
            settings,
            card.model.visual,
            games,
            unlabelled_too=True,
            model_rules=card.rules,
        )

    def _answers(
        self, task: str, examples: list[Example]
    ) -> Iterable[tuple[Prediction, Span | None]]:
        if task == "sti" and self.model.cards[task].model.traits.answers_sentences:
            return answers_by_sentence(self.model, examples, self.recording)
        return [(answer, None) for answer in self.model.answer(task, examples)]

    def _guess(self, answer: Prediction, sentence: Span | None, min_confidence: float) -> Guess:
        players, aliases = self.recording.game.players, self.recording.corpus.aliases
        possible = (*range(len(players)), *self.model.cards[answer.task].other_answers)
        names = {label: label_name(label, players, aliases) for label in possible}
        chances = answer.probabilities_by_label(len(players))
        is_sti = answer.task == "sti"
        return Guess(
            line=answer.line,
            task="sti" if is_sti else "pcr",
            pronoun=None if is_sti else self._pronouns[answer.line][answer.place],
            predicted=names[answer.predicted] if answer.confidence >= min_confidence else None,
            confidence=answer.confidence,
            probabilities={name: chances[label] for label, name in names.items()},
            sentence=sentence,
        )


def _pronouns_of(line: Line) -> list[tuple[int, int]]:
    """In the order of `Utterance.pronouns`. The authors' rules also label the him of himself."""
    labelled = [(each.start, each.end) for each in line.referents]
    return sorted(dict([*pronoun_spans(line.text), *labelled]).items())


def _on_all_lines(settings: DataSettings) -> DataSettings:
    samples = settings.samples.model_copy(update={"sti_lines": "all"})
    return settings.model_copy(update={"samples": samples})


def _check_fit(model: Path, card: ModelCard, recording: Recording) -> None:
    players, slots = len(recording.game.players), card.model.most_players
    if slots and players > slots:
        cause = f"it has slots for {slots} players, and the roster has {players}"
        raise refuse(model, cause, "Name fewer with --players, or use the ready model.")
    if card.uses_poses and recording.pose_source and not recording.bodies_are_named:
        fix = (
            "Give the names from left to right as first seen, with --players "
            f'"{"|".join(recording.game.players)}" put in that order, or --anchors for all but one.'
        )
        raise refuse(recording.pose_source, "whom cannot tell who is who in it", fix)
