"""A line with several addressees is answered sentence by sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from models.use.saved import SavedModel
from pipeline.inputs.example import Example
from pipeline.inputs.recording import Recording
from pipeline.results.answers.table import Prediction
from pipeline.talk.samples.sentences import sentence_spans
from pipeline.talk.transcripts.types import NOBODY, Span


def answers_by_sentence(
    model: SavedModel, examples: Sequence[Example], recording: Recording
) -> Iterator[tuple[Prediction, Span | None]]:
    """Each STI answer, with its span of the real text, or None where it is for the whole line."""
    sentences = [_sentences(recording, example.sample.line) for example in examples]
    questions = [
        replace(example, sample=replace(example.sample, sentence=span))
        for example, spans in zip(examples, sentences, strict=True)
        for span in (None, *spans.values())
    ]
    answers = iter(model.answer("sti", questions))
    for spans in sentences:
        whole, *parts = islice(answers, 1 + len(spans))
        # An "Okay." that is said to nobody is no second addressee.
        if len({part.predicted for part in parts} - {NOBODY}) > 1:
            yield from zip(parts, spans, strict=True)
        else:
            yield whole, None


def _sentences(recording: Recording, index: int) -> dict[Span, Span]:
    """From each span of the real text to that of the anonymised one; empty if the line is whole."""
    line, utterance = recording.lines[index], recording.utterances[index]
    real, anonymised = sentence_spans(line.text), sentence_spans(utterance.text)
    # The counts differ only where a name holds a full stop, or is one letter before one.
    if utterance.addressee is not None or len(real) == 1 or len(real) != len(anonymised):
        return {}
    return dict(zip(real, anonymised, strict=True))
