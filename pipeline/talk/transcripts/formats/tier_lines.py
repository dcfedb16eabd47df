"""Lines from a tier per speaker, with labels on its child tiers."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, warn
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.numbers import checked_seconds
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.corrections import ACCEPT, Corrections, recorded_answer
from pipeline.talk.transcripts.formats.tiers import (
    Annotation,
    Document,
    Tier,
    speech_tiers,
    tier_words,
)
from pipeline.talk.transcripts.labels import bare_label, make_line, with_addressee, with_referent
from pipeline.talk.transcripts.referent_list import parse_referents
from pipeline.talk.transcripts.replies import REPLY_TIERS, joined_parts, spoken_at
from pipeline.talk.transcripts.sentence_labels import (
    parse_numbered,
    referenced_sentence,
    split_by_addressee,
)
from pipeline.talk.transcripts.types import NO_REPLY, Line, Span

# For one utterance: (task, "label" or "predicted" or "record" or "sentences") to the values found.
_Children = dict[tuple[str, str], list[str]]

_TASK_WORDS = {
    "sti": re.compile(r"\b(?:add?ress?\w*|to|target|recipient|sti)\b"),
    "pcr": re.compile(r"\b(?:referents?|pronouns?|coref\w*|pcr)\b"),
}


def read_tiers(path: Path, document: Document) -> list[Line]:
    """The utterances in order of time."""
    speech = speech_tiers(path, document.tiers)
    faults: list[Fault] = []
    children = _children(path, document.tiers, [tier for tier, _ in speech], faults)
    corrections = Corrections(path)
    ordered = []
    for tier, speaker in speech:
        for annotation in tier.annotations:
            with at_line(faults, path, annotation.line):
                line = _line(speaker, annotation)
                own = children.get(annotation.id, {})
                start = round(line.start * 1000)
                time = document.sort_times.get((annotation.id, start), start)
                # IDs count up as annotations are made, which orders those that start together.
                ordered.append(((time, len(annotation.id), annotation.id), line, own))
    ordered.sort(key=lambda each: each[0])
    lines, parts, places = [line for _, line, _ in ordered], [], {"none": NO_REPLY}
    for place, (_, line, own) in enumerate(ordered):
        with at_line(faults, path, line.number):
            parts.append(_labelled(_linked(line, own, places, path), own, corrections))
        places[name_key(spoken_at(lines, place))] = place
    raise_if_any(sorted(faults, key=lambda fault: fault.line or 0))
    corrections.report()
    return joined_parts(parts)


def _role(tier: Tier, parent: Tier) -> tuple[str, str] | None:
    if tier.kind == "sentences":
        return "sti", "sentences"
    if tier.kind in REPLY_TIERS:
        return "reply", REPLY_TIERS[tier.kind]
    words = tier_words(tier, parent.id, parent.participant)
    part = "record" if "record" in words else "predicted" if "predict" in words else "label"
    tasks = [task for task, pattern in _TASK_WORDS.items() if pattern.search(words)]
    if len(tasks) == 1:
        return tasks[0], part
    # A tier called "labels", or one whose values say what they are, may hold either task.
    values = [annotation.value for annotation in tier.annotations if annotation.value]
    are_labels = all(re.match(r"[\[(]?To [^a-z]|(?i:s?he|hi[ms]|her) ?[=\[]", v) for v in values)
    return ("either", part) if part == "label" and (are_labels or "label" in words) else None


def _children(
    path: Path, tiers: list[Tier], speech: list[Tier], faults: list[Fault]
) -> dict[str, _Children]:
    """What the child tiers say about each utterance, by its ID."""
    parents = {tier.id: tier for tier in speech}
    spoken = set(map(id, speech))
    found: dict[str, _Children] = defaultdict(lambda: defaultdict(list))
    ids = Counter(annotation.id for tier in speech for annotation in tier.annotations)
    if repeated := [key for key, count in ids.items() if count > 1]:
        cause = f"several annotations have the ID {quoted(repeated[0])}"
        faults.append(Fault(path, cause, "Open the file in ELAN and save it again."))
    for tier in tiers:
        filled = [annotation for annotation in tier.annotations if annotation.value]
        if id(tier) in spoken or not filled:
            continue
        parent = parents.get(tier.parent or "")
        if parent is None or (role := _role(tier, parent)) is None:
            fix = "Speech goes on a tier named after its speaker, and labels on `Ann addressee`."
            warn(Fault(path, f"the tier {quoted(tier.id)} is not read", fix, tier.line))
            continue
        spans = sorted((each.start or 0, each.end or 0, each.id) for each in parent.annotations)
        for annotation in sorted(filled, key=lambda each: each.start or 0):
            with at_line(faults, path, annotation.line):
                task, part = role
                if task == "either":
                    is_pcr = re.match(r"(?i:s?he|hi[ms]|her) ?[=:\[]", annotation.value)
                    task = "pcr" if is_pcr else "sti"
                found[_owner(annotation, spans, ids)][task, part].append(annotation.value)
    return found


def _owner(label: Annotation, spans: list[tuple[int, int, str]], ids: Counter[str]) -> str:
    """The utterance that a label refers to, or lies within."""
    if label.refers_to is not None and label.refers_to in ids:
        return label.refers_to
    if times := [time for time in (label.start, label.end) if time is not None]:
        middle = sum(times) / len(times) - (0.5 if label.start is None else 0)
        place = bisect(spans, middle, key=lambda span: span[0]) - 1
        if place >= 0 and middle <= spans[place][1]:
            return spans[place][2]
    fix = "Move it within an utterance on the parent tier."
    raise BadValue(f"the label {quoted(label.value)} belongs to no utterance", fix)


def _line(speaker: str, annotation: Annotation) -> Line:
    if annotation.start is None:
        raise BadValue(f"{quoted(annotation.value)} has no start time", "Align it in ELAN.")
    start = checked_seconds(annotation.start / 1000, "the start")
    end = None if annotation.end is None else checked_seconds(annotation.end / 1000, "the end")
    return make_line(annotation.line, start, end, speaker, annotation.value)


def _linked(line: Line, children: _Children, earlier: dict[str, int], path: Path) -> Line:
    label, guess, record = (" ".join(children.get(("reply", p), [])) for p in REPLY_TIERS.values())
    answered = recorded_answer(record.partition(" ||")[0])
    if not (link := Corrections(path).settle(label, guess, answered, line.number)):
        return line
    if name_key(link) not in earlier:
        fix = "Write the speaker and start of an earlier one, such as Bob 00:01:02.500, or none."
        raise BadValue(f"it replies to {quoted(link)}, which is no utterance", fix)
    return replace(line, replies_to=earlier[name_key(link)])


def _labelled(line: Line, children: _Children, corrections: Corrections) -> list[Line]:
    def joined(task: str, part: str) -> str:
        return " | ".join(children.get((task, part), []))

    def answered(task: str) -> str | None:
        return recorded_answer(joined(task, "record").partition(" ||")[0])

    by_sentence: dict[Span, str] = {}
    label, guess = joined("sti", "label"), joined("sti", "predicted")
    if (sentences := parse_numbered(joined("sti", "sentences"))) and parse_numbered(guess):
        if not parse_numbered(label) and label.lower() != ACCEPT:
            line = with_addressee(line, bare_label(label))
        by_sentence = _sentence_labels(line, sentences, label, guess, answered("sti"), corrections)
    elif sentences and parse_numbered(label):
        by_sentence = _sentence_labels(line, sentences, label, "", None, corrections)
    else:
        for each in children.get(("sti", "label"), [""]):
            name = corrections.settle(each, guess, answered("sti"), line.number)
            line = with_addressee(line, name)

    predicted = parse_referents(line.text, joined("pcr", "predicted"))
    record = answered("pcr")
    answers = parse_referents(line.text, record or "")
    if predicted and joined("pcr", "label").lower() == ACCEPT:
        labels = {span: ACCEPT for span, name in predicted.items() if name}
    else:
        labels = parse_referents(line.text, joined("pcr", "label"))
    for span in sorted(labels.keys() | predicted.keys()):
        answer = None if record is None else answers.get(span, "")
        name = corrections.settle(
            labels.get(span, ""), predicted.get(span, ""), answer, line.number
        )
        line = with_referent(line, span, name)
    return split_by_addressee(line, by_sentence)


def _sentence_labels(
    line: Line,
    sentences: dict[int, str],
    label: str,
    predicted: str,
    record: str | None,
    corrections: Corrections,
) -> dict[Span, str]:
    """From `1=Bob | 2=ok`, whose numbers are those on the tier of sentences."""
    labels, guesses = parse_numbered(label), parse_numbered(predicted)
    answers = parse_numbered(record or "")
    if label.lower() == ACCEPT:
        labels = {number: ACCEPT for number, name in guesses.items() if name}
    found = {}
    for number in sorted(labels.keys() | guesses.keys()):
        if number not in sentences:
            raise BadValue(f"this utterance has no sentence {number}", "Correct the number.")
        answer = None if record is None else answers.get(number, "")
        typed = labels.get(number, "")
        if name := corrections.settle(typed, guesses.get(number, ""), answer, line.number):
            found[referenced_sentence(line.text, sentences[number])] = name
    return found
