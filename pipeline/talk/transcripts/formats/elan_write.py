"""Lines, their labels and a model's answers as an ELAN file."""

import json
import mimetypes
import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, count
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pipeline.talk.transcripts.corrections import record_of
from pipeline.talk.transcripts.formats.elan_read import ORDER_PROPERTY
from pipeline.talk.transcripts.labels import format_referents
from pipeline.talk.transcripts.replies import REPLY_TIERS, spoken_at
from pipeline.talk.transcripts.sentence_labels import format_numbered, sentence_reference
from pipeline.talk.transcripts.timing import display_ends
from pipeline.talk.transcripts.types import Answer, Line, Span

_LABEL_KINDS = ("addressee", "referents")
_ANSWER_KINDS = (
    "predicted addressee",
    "predicted referents",
    "addressee record",
    "referents record",
)
_ROOT = {
    "AUTHOR": "",
    "DATE": "1970-01-01T00:00:00Z",  # required, and fixed so that output repeats
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def render(lines: Sequence[Line], answers: Sequence[Answer], path: Path, media: Path | None) -> str:
    spans = [
        (round(line.start * 1000), max(round(end * 1000), round(line.start * 1000) + 1))
        for line, end in zip(lines, display_ends(lines), strict=True)
    ]
    root = Element("ANNOTATION_DOCUMENT", _ROOT)
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if media:
        _link(header, media, path)
    _note_order(header, spans)
    slots = _add_slots(root, spans)
    ids = count(len(lines) + 1)
    values = _child_values(lines, answers)
    kinds: tuple[str, ...] = _LABEL_KINDS + (_ANSWER_KINDS if answers else ())
    kinds += ("sentences",) if any(answer.sentence for answer in answers) else ()
    kinds += tuple(kind for kind in REPLY_TIERS if any(key[1] == kind for key in values))
    taken: set[str] = set()
    for lane in _lanes(lines, spans):
        speaker = lines[lane[0]].speaker
        name = _unique(speaker or "default", taken)
        tier = _add_tier(root, name, "utterance", speaker)
        for index in lane:
            times = {"TIME_SLOT_REF1": slots[index, 0], "TIME_SLOT_REF2": slots[index, 1]}
            _annotate(tier, "ALIGNABLE_ANNOTATION", index + 1, times, lines[index].text)
        for kind in kinds:
            child = _add_tier(root, _unique(f"{name} {kind}", taken), kind, speaker)
            child.set("PARENT_REF", name)
            for index in lane:
                if (value := values.get((index, kind))) is not None:
                    parent = {"ANNOTATION_REF": f"a{index + 1}"}
                    _annotate(child, "REF_ANNOTATION", next(ids), parent, value)
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(next(ids) - 1)
    _add_kinds(root, kinds)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _child_values(lines: Sequence[Line], answers: Sequence[Answer]) -> dict[tuple[int, str], str]:
    """By line and kind of tier. Beside each answer is an empty label to fill in."""
    values = {}

    def add_guess(index: int, kind: str, guess: str, odds: str) -> None:
        values[index, kind] = ""
        values[index, f"predicted {kind}"] = guess
        values[index, f"{kind} record"] = f"{record_of(guess)} || {odds}"

    by_pronoun: dict[int, dict[Span, Answer]] = defaultdict(dict)
    by_sentence: dict[int, dict[Span, Answer]] = defaultdict(dict)
    for answer in answers:
        if span := answer.pronoun or answer.sentence:
            (by_pronoun if answer.pronoun else by_sentence)[answer.line][span] = answer
        else:
            add_guess(answer.line, "addressee", answer.predicted or "", _odds(answer))
        if reply := answer.reply:
            odds = f"{reply.confidence:.0%}; itself answered {reply.answered:.0%}"
            add_guess(answer.line, "reply", spoken_at(lines, reply.target), odds)
    for index, asked in by_sentence.items():
        sentences = [sentence_reference(lines[index].text, span) for span in asked]
        values[index, "sentences"] = format_numbered(sentences)
        guess = format_numbered([answer.predicted or "" for answer in asked.values()])
        odds = "; ".join(f"{n}: {_odds(answer)}" for n, answer in enumerate(asked.values(), 1))
        add_guess(index, "addressee", guess, odds)
    for index, asked in by_pronoun.items():
        text = lines[index].text
        guess = format_referents(text, {span: answer.predicted for span, answer in asked.items()})
        odds = "; ".join(f"{text[slice(*span)]}: {_odds(answer)}" for span, answer in asked.items())
        add_guess(index, "referents", guess, odds)
    for index, line in enumerate(lines):
        if line.replies_to is not None:
            values[index, "reply"] = spoken_at(lines, line.replies_to)
        if line.addressee:
            values[index, "addressee"] = line.addressee
        if line.referents:
            names = {(each.start, each.end): each.name for each in line.referents}
            values[index, "referents"] = format_referents(line.text, names)
    return values


def _odds(answer: Answer) -> str:
    ranked = sorted(answer.probabilities.items(), key=lambda pair: -pair[1])
    return ", ".join(f"{name} {probability:.0%}" for name, probability in ranked)


def _lanes(lines: Sequence[Line], spans: list[tuple[int, int]]) -> list[list[int]]:
    """The lines on each tier of speech. They may not overlap, so a speaker may need several."""
    lanes: dict[str, list[list[int]]] = {line.speaker: [] for line in lines}
    for index in sorted(range(len(lines)), key=lambda index: spans[index][0]):
        own = lanes[lines[index].speaker]
        free = next((lane for lane in own if spans[lane[-1]][1] <= spans[index][0]), None)
        if free is None:
            own.append(free := [])
        free.append(index)
    return [lane for own in lanes.values() for lane in own]


def _link(header: Element, media: Path, path: Path) -> None:
    kind = mimetypes.guess_type(media.name)[0] or "video/*"
    link = SubElement(
        header, "MEDIA_DESCRIPTOR", MEDIA_URL=media.absolute().as_uri(), MIME_TYPE=kind
    )
    if media.absolute().drive == path.absolute().drive:
        relative = Path(os.path.relpath(media.absolute(), path.absolute().parent)).as_posix()
        link.set("RELATIVE_MEDIA_URL", relative if relative.startswith("../") else f"./{relative}")


def _note_order(header: Element, spans: list[tuple[int, int]]) -> None:
    starts = [start for start, _ in spans]
    pairs = enumerate(zip(starts, accumulate(starts, max), strict=True), 1)
    stepped_back = {f"a{n}": [start, latest] for n, (start, latest) in pairs if start < latest}
    if stepped_back:
        SubElement(header, "PROPERTY", NAME=ORDER_PROPERTY).text = json.dumps(stepped_back)


def _add_slots(root: Element, spans: list[tuple[int, int]]) -> dict[tuple[int, int], str]:
    """The slot of each line's start (0) and end (1)."""
    order = SubElement(root, "TIME_ORDER")
    edges = sorted((span[edge], index, edge) for index, span in enumerate(spans) for edge in (0, 1))
    slots = {}
    for number, (time, index, edge) in enumerate(edges, 1):
        slots[index, edge] = f"ts{number}"
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
    return slots


def _add_tier(root: Element, name: str, kind: str, speaker: str) -> Element:
    return SubElement(root, "TIER", LINGUISTIC_TYPE_REF=kind, PARTICIPANT=speaker, TIER_ID=name)


def _annotate(tier: Element, tag: str, number: int, links: dict[str, str], value: str) -> None:
    annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, links, ANNOTATION_ID=f"a{number}")
    SubElement(annotation, "ANNOTATION_VALUE").text = value


def _add_kinds(root: Element, child_kinds: Sequence[str]) -> None:
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="utterance", TIME_ALIGNABLE="true")
    one_each = "Symbolic_Association"
    for kind in child_kinds:
        attributes = {"CONSTRAINTS": one_each, "TIME_ALIGNABLE": "false"}
        SubElement(root, "LINGUISTIC_TYPE", attributes, LINGUISTIC_TYPE_ID=kind)
    SubElement(root, "CONSTRAINT", STEREOTYPE=one_each, DESCRIPTION="One per parent annotation")


def _unique(name: str, taken: set[str]) -> str:
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    free = next(each for each in names if each not in taken)
    taken.add(free)
    return free
