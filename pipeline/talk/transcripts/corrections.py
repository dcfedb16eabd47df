"""Telling what a person decided from what a model guessed, in a file that holds both.

Each guess is written twice: as `predicted`, and in a record ("answered Bob"). Where the two differ,
a person has typed over the guess. The record is plain text and not a checksum, so that replacing a
name throughout the file changes both, and turns no guess into a label.
"""

import re
from bisect import bisect
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline.base.errors import Fault, muted, notice, warn
from pipeline.base.text.faults import BadValue, quoted
from pipeline.base.text.sheets import Columns, has_header, read_sheet
from pipeline.base.text.text import read_lines
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.labels import (
    bare_label,
    pronoun_spans,
    with_addressee,
    with_referent,
)
from pipeline.talk.transcripts.sentence_labels import referenced_sentence
from pipeline.talk.transcripts.types import Line, Span

ACCEPT = "ok"
LEFT_OPEN = "left open"
_ANSWERED = "answered "


@dataclass(frozen=True)
class SavedCopy:
    """What the review page writes in every row of the file that it saves."""

    game: str  # a browser may have given the file another name
    time: str  # ISO 8601, in UTC


def saved_copy(transcript: Path) -> SavedCopy | None:
    """None for a transcript that the review page did not save."""
    columns: Columns = {"game": (), "saved": (), "model_record": ()}
    lines = read_lines(transcript) if transcript.suffix.lower() == ".csv" else []
    if not has_header(lines, columns, list(columns)):
        return None
    with muted():  # the transcript's reader has given the warnings
        rows = read_sheet(transcript, columns, list(columns), [], lines=lines)
    stamped = (row for row in rows if row["game"] and row["saved"])
    return next((SavedCopy(row["game"], row["saved"]) for row in stamped), None)


def record_of(predicted: str | None) -> str:
    return f"{_ANSWERED}{predicted}" if predicted else LEFT_OPEN


def recorded_answer(record: str) -> str | None:
    """What the model answered: empty if it left the question open, None if the record is gone."""
    if record.lower().startswith(_ANSWERED):
        return record[len(_ANSWERED) :].strip()
    return "" if record.lower() == LEFT_OPEN else None


def pronoun_reference(text: str, span: tuple[int, int]) -> str:
    """`his (2)` is the line's second pronoun. Unlike an offset, it outlives a corrected typo."""
    return f"{text[slice(*span)]} ({bisect(pronoun_spans(text), span)})"


def referenced_pronoun(text: str, reference: str) -> tuple[int, int]:
    match = re.fullmatch(r"([a-z]+)(?: ?\((\d{1,4})\))?", reference.lower())
    spans = pronoun_spans(text)
    if match and match[2]:
        spans = spans[int(match[2]) - 1 : int(match[2])]
    found = [span for span in spans if match and text[slice(*span)].lower() == match[1]]
    if len(found) != 1:
        fix = "Write it with its place among the line's pronouns: `his (2)` for the second."
        raise BadValue(f"the pronoun {quoted(reference)} is not one word of the text", fix)
    return found[0]


def with_speaker_confidence(line: Line, value: object) -> Line:
    if value is None:
        return line
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise BadValue("`speaker_confidence` is not from 0 to 1", "Correct it, or leave it out.")
    return replace(line, speaker_confidence=value)


@dataclass
class Corrections:
    """Settles each guess of one file, and then says what became of them."""

    path: Path
    _unchecked: int = 0
    _overwritten: int = 0
    _unrecorded: list[int] = field(default_factory=list)

    def settle(self, label: str, predicted: str, answered: str | None, number: int) -> str | None:
        """The label that a person gave, if any. `answered` is from `recorded_answer`."""
        label, predicted = bare_label(label), bare_label(predicted)
        if label.lower() == ACCEPT:
            if not predicted:
                raise BadValue(
                    f"`{label}` accepts a prediction, but there is none", "Write a name."
                )
            return predicted
        if not predicted:
            return label or None
        if answered is None:
            self._unrecorded += [] if label else [number]
        elif name_key(predicted) == name_key(bare_label(answered)):
            self._unchecked += not label
        elif label and name_key(label) != name_key(predicted):
            cause = f"the label is {quoted(label)}, but the prediction was changed to {predicted}"
            raise BadValue(cause, "Clear one of them.")
        else:
            self._overwritten += 1
            return predicted
        return label or None

    def apply(
        self, line: Line, fields: dict[str, str], number: int, by_sentence: dict[Span, str]
    ) -> Line:
        """Add the label, if any, of one CSV row or JSON prediction.

        The label of a sentence goes to `by_sentence`, for `split_by_addressee`.
        """
        task, span, earlier = fields["task"].lower(), None, line.addressee
        if not (fields["label"] or fields["predicted"]):
            return line
        if task not in ("sti", "pcr", ""):
            raise BadValue(f"the task is {quoted(task)}", "Write sti or pcr.")
        if task == "pcr" or (not task and fields["pronoun"]):
            span = referenced_pronoun(line.text, fields["pronoun"])
            earlier = next((each.name for each in line.referents if each.start == span[0]), None)
        elif fields["sentence"]:
            earlier = None
        answered = recorded_answer(fields["model_record"])
        name = self.settle(fields["label"] or earlier or "", fields["predicted"], answered, number)
        if name:
            line = replace(line, is_corrected=True)
        if name and fields["sentence"] and not span:
            sentence = referenced_sentence(line.text, fields["sentence"])
            if name_key(other := by_sentence.setdefault(sentence, name)) != name_key(name):
                cause = f"one sentence is labelled both to {quoted(name)} and to {quoted(other)}"
                raise BadValue(cause, "Keep one label.")
            return line
        return with_referent(line, span, name) if span else with_addressee(line, name)

    def report(self) -> None:
        if self._overwritten:
            notice(f"{self.path}: {self._overwritten} changed prediction(s) were read as labels.")
        if self._unchecked:
            cause = f"{self._unchecked} prediction(s) are unchecked, and are not labels"
            warn(Fault(self.path, cause, f"Give each a name or `{ACCEPT}` as its label."))
        if self._unrecorded:
            cause = (
                f"{len(self._unrecorded)} prediction(s) have lost their model record, so a "
                "correction cannot be told from a guess, and none of them is read"
            )
            fix = f"Give each a name or `{ACCEPT}` as its label."
            warn(Fault(self.path, cause, fix, self._unrecorded[0]))
