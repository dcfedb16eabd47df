"""A model folder, opened once for any number of recordings, and its answers by real name."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from models.core.folders import model_folder, read_card, task_folders
from models.use.caveats import ASKED, caveats_of, check_fit
from pipeline.base.errors import notice, refuse, warn
from pipeline.base.machine import load_machine
from pipeline.base.version import VERSION
from pipeline.inputs.example import Example
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording import Recording
from pipeline.talk.samples.sentences import sentence_spans
from pipeline.talk.transcripts.anonymise import pronouns_of
from pipeline.talk.transcripts.answer_rows import MODEL_COLUMN
from pipeline.talk.transcripts.calls import unsettled_fault
from pipeline.talk.transcripts.label_names import label_name
from pipeline.talk.transcripts.replies import heeding_labels
from pipeline.talk.transcripts.types import NOBODY, Answer, Span

if TYPE_CHECKING:
    from models.core.model import Model

# Of an addressee who is called by an unknown name: more likely wrong than right.
_CONFIDENCE_IN_DOUBT = 0.45


class SavedModel:
    """Making one reads only the cards. A task's weights are loaded at its first question."""

    def __init__(self, path: Path, tasks: Collection[str] = ASKED) -> None:
        self.path = path
        self._folders = {
            task: folder for task, folder in task_folders(path).items() if task in tasks
        }
        if not self._folders:
            fix = "Use a model that was trained on addressees (sti) or pronouns (pcr)."
            raise refuse(path, "it does only mpp, which guesses names that are spoken anyway", fix)
        self.cards = {task: read_card(folder) for task, folder in self._folders.items()}
        self.machine = load_machine()
        self._loaded: dict[str, Model] = {}
        self._warn_once = cache(warn)

    @property
    def signature(self) -> dict[str, str]:
        """What a file of answers says of the model that gave them."""
        is_ready = model_folder(self.path) != self.path
        name = "ready" if is_ready else next(iter(self.cards.values())).model.kind
        return {MODEL_COLUMN: f"{name}, whom {VERSION}"}

    def load(self, task: str) -> "Model":
        # Imported late, so that no fault in the input waits for torch.
        from models.core.saving import load_model
        from pipeline.base.devices import choose_device

        if task not in self._loaded:
            self._loaded[task] = load_model(self._folders[task], choose_device(self.machine))
        return self._loaded[task]

    def check(self, recording: Recording) -> list[str]:
        """Refuse a recording that the model cannot answer. Warn of the caveats and return them."""
        for card in self.cards.values():
            check_fit(self.path, card, recording)
        caveats = caveats_of(self.cards.values(), recording)
        for caveat in caveats:
            self._warn_once(caveat)
        return caveats

    def examples(
        self,
        task: str,
        recordings: Sequence[Recording],
        *,
        unlabelled_too: bool = False,
        all_lines: bool = False,
    ) -> list[Example]:
        """They are made with the settings that the model was trained with."""
        card = self.cards[task]
        settings = card.data
        if all_lines and task == "sti" and settings.samples.sti_lines != "all":
            self._warn_once(
                'The model learnt from lines with "you" only, so expect less of it on the others.'
            )
            samples = settings.samples.model_copy(update={"sti_lines": "all"})
            settings = settings.model_copy(update={"samples": samples})
        return prepare_examples(
            recordings,
            task,
            settings,
            card.model.visual,
            self.machine,
            unlabelled_too=unlabelled_too,
            model_rules=card.rules,
        )

    def answer(
        self, recording: Recording, all_lines: bool = False, min_confidence: float = 0.0
    ) -> list[Answer]:
        """In the transcript's order. An answer below `min_confidence` is left open."""
        self.check(recording)
        examples = {
            task: self.examples(task, [recording], unlabelled_too=True, all_lines=all_lines)
            for task in self.cards
        }
        if not any(examples.values()):
            hint = "" if all_lines or "sti" not in self.cards else " --all-lines asks about each."
            notice(f"No line poses a question that this model answers.{hint}")
        answers = [
            answer
            for task, asked in examples.items()
            if asked
            for answer in self._answers(task, asked, recording)
        ]
        answers = [
            answer if answer.confidence >= min_confidence else replace(answer, predicted=None)
            for answer in _heeding_calls(answers, recording)
        ]
        return sorted(answers, key=lambda answer: (answer.line, answer.pronoun or ()))

    def _answers(
        self, task: str, examples: Sequence[Example], recording: Recording
    ) -> Iterator[Answer]:
        """A line whose sentences have several addressees gets an answer for each sentence."""
        from models.evaluation.scoring import probabilities_of

        card, players = self.cards[task], recording.game.players
        labels = (*range(len(players)), *card.other_answers)
        names = {label: label_name(label, players, recording.corpus.aliases) for label in labels}
        by_sentence = task == "sti" and card.model.traits.answers_sentences
        sentences = [_sentences(recording, e.sample.line) if by_sentence else {} for e in examples]
        asked = [
            replace(example, sample=replace(example.sample, sentence=span))
            for example, spans in zip(examples, sentences, strict=True)
            for span in (None, *spans.values())
        ]
        rows, talk = iter(probabilities_of(self.load(task), asked)), examples[0].conversation
        replies = self.load(task).replies(talk) if talk and card.links_replies else None
        replies = replies and heeding_labels(recording.lines, replies)
        pronouns = [pronouns_of(line) for line in recording.lines]
        for example, spans in zip(examples, sentences, strict=True):
            question = example.sample
            whole, *parts = islice(rows, 1 + len(spans))
            # An "Okay." that is said to nobody is no second addressee.
            is_split = len({max(labels, key=row.__getitem__) for row in parts} - {NOBODY}) > 1
            for row, span in zip(parts, spans, strict=True) if is_split else [(whole, None)]:
                best = max(labels, key=row.__getitem__)
                yield Answer(
                    line=question.line,
                    task="sti" if task == "sti" else "pcr",
                    pronoun=None if task == "sti" else pronouns[question.line][question.place],
                    predicted=names[best],
                    confidence=float(row[best]),
                    probabilities={name: float(row[label]) for label, name in names.items()},
                    sentence=span,
                    reply=replies[question.line] if replies else None,
                )


def _heeding_calls(answers: Sequence[Answer], recording: Recording) -> list[Answer]:
    """A model takes an unknown name for any other word, and answers by the order of turns."""
    by_line = defaultdict(list)
    for call in recording.unsettled_calls():
        by_line[call.line].append(call)
    heeded, unsettled = [], []
    for answer in answers:
        start, end = answer.sentence or (0, math.inf)
        calls = [c for c in by_line[answer.line] if answer.task == "sti" and start <= c.start < end]
        heeded.append(_in_doubt(answer) if calls else answer)
        unsettled += calls
    if unsettled:
        path = (*recording.sound, *recording.corpus.transcripts.values())[0]
        warn(unsettled_fault(unsettled, recording.lines, recording.known_game, path))
    return heeded


def _in_doubt(answer: Answer) -> Answer:
    """The chances are drawn towards even ones, in the same order. The speaker's stays at 0."""
    even = 1 / sum(chance > 0 for chance in answer.probabilities.values())
    if answer.confidence <= (confidence := max(even, _CONFIDENCE_IN_DOUBT)):
        return answer
    kept = (confidence - even) / (answer.confidence - even)
    chances = {name: p and even + kept * (p - even) for name, p in answer.probabilities.items()}
    return replace(answer, confidence=max(chances.values()), probabilities=chances)


def _sentences(recording: Recording, index: int) -> dict[Span, Span]:
    """From each span of the real text to that of the anonymised one; empty if the line is whole."""
    line, utterance = recording.lines[index], recording.utterances[index]
    real, anonymised = sentence_spans(line.text), sentence_spans(utterance.text)
    # The counts differ only where a name holds a full stop, or is one letter before one.
    if utterance.addressee is not None or len(real) == 1 or len(real) != len(anonymised):
        return {}
    return dict(zip(real, anonymised, strict=True))
