"""A saved model's answers about one recording, by real name."""

from pathlib import Path

from models.core.card import ModelCard
from models.core.folders import read_card, task_folders
from pipeline.base.errors import notice, refuse, warn
from pipeline.base.machine import load_machine
from pipeline.inputs.example import Example
from pipeline.inputs.prepare import Preparer
from pipeline.inputs.recording import Recording
from pipeline.inputs.settings import DataSettings
from pipeline.people.players.poses import PlayerPoses
from pipeline.results.answers.sheet import name_of
from pipeline.results.answers.table import Answer
from pipeline.talk.transcripts.labels import pronoun_spans
from pipeline.talk.transcripts.types import Guess, Line

# MPP hides a name that the transcript gives, so it has nothing to tell about a recording.
_ASKED = {"sti": "who is being talked to", "pcr": "who a pronoun means"}


class Predictor:
    """Making one checks that the model and the recording go together, and does no long work."""

    def __init__(self, model: Path, recording: Recording) -> None:
        self.recording = recording
        self._folders = {task: path for task, path in task_folders(model).items() if task in _ASKED}
        if not self._folders:
            fix = "Use a model that was trained on addressees (sti) or pronouns (pcr)."
            raise refuse(model, "it does only mpp, which guesses names that are spoken anyway", fix)
        self.cards = {task: read_card(folder) for task, folder in self._folders.items()}
        for card in self.cards.values():
            _check_fit(model, card, recording)
        self._machine = load_machine()
        self._preparer = Preparer(recording.corpus, recording.utterances, self._machine)
        for caveat in self.caveats():
            warn(caveat)

    def caveats(self) -> list[str]:
        """What a reader of the answers should know."""
        cards, recording = self.cards.values(), self.recording
        found = [
            f"The model has no {task} task, so it does not say {what}."
            for task, what in _ASKED.items()
            if task not in self.cards
        ]
        if any(card.trained_on.synthetic for card in cards) and not recording.corpus.synthetic:
            found.append("The model was trained on synthetic data: do not trust it on real people.")
        if any(recording.game.name in card.trained_on.games for card in cards):
            found.append("The model was trained on a game of this name, so it may look too good.")
        return found + list(dict.fromkeys(filter(None, map(self._visual_caveat, cards))))

    def guesses(self, all_lines: bool = False, min_confidence: float = 0.0) -> list[Guess]:
        """In the transcript's order. One below `min_confidence` is left open."""
        examples = {task: self._examples(card, all_lines) for task, card in self.cards.items()}
        if not any(examples.values()):
            hint = "" if all_lines or "sti" not in self.cards else " --all-lines asks about each."
            notice(f"No line poses a question that this model answers.{hint}")
            return []

        # Imported late, so that no fault in the input waits for torch.
        from models.core.devices import choose_device
        from models.core.saving import load_model
        from models.evaluation.scores import answer

        device = choose_device(self._machine)
        guesses = [
            self._guess(each, self.cards[task], min_confidence)
            for task, folder in self._folders.items()
            if examples[task]
            for each in answer(load_model(folder, device), examples[task])
        ]
        return sorted(guesses, key=lambda guess: (guess.line, guess.pronoun or (-1, -1)))

    def poses(self) -> PlayerPoses | None:
        """Those that the model saw or, for one that reads text alone, would have seen."""
        if not self.recording.bodies_are_named:
            return None
        card = max(self.cards.values(), key=lambda card: card.uses_poses)
        game = self.recording.game
        return self._preparer.poses(card.data, [game]).get(game.name)

    def _visual_caveat(self, card: ModelCard) -> str | None:
        recording = self.recording
        match card.model.visual:
            case "none" if recording.pose_source:
                given = "video" if recording.video else "pose file"
                return f"The model reads text alone, so the {given} does not change its answers."
            case "keypoints" if not recording.pose_source:
                return "The model was trained with poses, and here has only the text."
            case "frames" | "crops" if not recording.video:
                return "The model was trained with pictures, and here has no video."
        return None

    def _examples(self, card: ModelCard, all_lines: bool) -> list[Example]:
        settings = card.data
        if all_lines and card.task == "sti" and settings.samples.sti_lines != "all":
            warn('The model learnt from lines with "you" only, so expect less of it on the others.')
            settings = _on_all_lines(settings)
        games = self.recording.corpus.games
        return self._preparer.examples(
            card.task, settings, card.model.visual, games, unlabelled_too=True
        )

    def _guess(self, answer: Answer, card: ModelCard, min_confidence: float) -> Guess:
        players = self.recording.game.players
        chances = answer.probabilities_by_label(len(players))
        possible = (*range(len(players)), *card.other_answers)
        is_sti = answer.task == "sti"
        line = self.recording.lines[answer.line]
        is_sure = answer.confidence >= min_confidence
        return Guess(
            line=answer.line,
            task="sti" if is_sti else "pcr",
            pronoun=None if is_sti else _pronouns_of(line)[answer.place],
            predicted=name_of(answer.predicted, players) if is_sure else None,
            confidence=answer.confidence,
            probabilities={name_of(label, players): chances[label] for label in possible},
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
        raise refuse(model, cause, "Name fewer with --players, or use a pointer model.")
    if card.uses_poses and recording.pose_source and not recording.bodies_are_named:
        fix = (
            "Give the names from left to right as first seen, with --players "
            f'"{"|".join(recording.game.players)}" put in that order, or --anchors for all but one.'
        )
        raise refuse(recording.pose_source, "whom cannot tell who is who in it", fix)
