"""Lines from the tiers of ELAN and Praat: a tier per speaker, with labels on its child tiers."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from pipeline.base.errors import Fault, raise_if_any, warn
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.numbers import checked_seconds
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.corrections import ACCEPT, Corrections, recorded_answer
from pipeline.talk.transcripts.labels import (
    bare_label,
    make_line,
    parse_referents,
    with_addressee,
    with_referent,
)
from pipeline.talk.transcripts.replies import REPLY_TIERS, joined_parts, spoken_at
from pipeline.talk.transcripts.sentence_labels import (
    parse_numbered,
    referenced_sentence,
    split_by_addressee,
)
from pipeline.talk.transcripts.types import NO_REPLY, Line, Span

_SPEECH = r"(?:speech|utterances?|transcript(?:ion)?s?|words|text|talk|tx|sentences?|dialog(?:ue)?)"
_NOT_SPEECH = re.compile(
    r"\b(?:gestures?|gaze|notes?|comments?|translation|phases?|events?|actions?|posture"
    r"|phones|phonemes?|syllables?|codes?|coding|addressees?|referents?)\b"
)
_LABEL_TIER = re.compile(
    r"(?:predicted )?(?:add?ress?ees?|to|referents?|pronouns?|labels?)(?: record)?|sentences"
)
_LONGEST_CODE_WORDS = 3
_TASK_WORDS = {
    "sti": re.compile(r"\b(?:add?ress?\w*|to|target|recipient|sti)\b"),
    "pcr": re.compile(r"\b(?:referents?|pronouns?|coref\w*|pcr)\b"),
}

# For one utterance: (task, "label" or "predicted" or "record" or "sentences") to the values found.
_Children = dict[tuple[str, str], list[str]]
_Key = TypeVar("_Key", int, Span)  # a sentence's number, or a pronoun's place
# By an annotation's ID and start, the time that it is sorted by, where that is not its start.
SortTimes = dict[tuple[str, int], int]


@dataclass(frozen=True)
class Annotation:
    id: str
    line: int
    value: str
    start: int | None  # milliseconds in the media file; None where it is not aligned
    end: int | None
    refers_to: str | None = None


@dataclass(frozen=True)
class Tier:
    id: str
    line: int | None
    annotations: list[Annotation]
    participant: str = ""
    kind: str = ""  # ELAN's "linguistic type"
    parent: str | None = None
    has_vocabulary: bool = False  # its values are chosen from a list


def read_tiers(path: Path, tiers: list[Tier], sort_times: SortTimes | None = None) -> list[Line]:
    """The utterances in order of time."""
    speech = _speech_tiers(path, tiers)
    faults: list[Fault] = []
    children = _children(path, tiers, [tier for tier, _ in speech], faults)
    corrections = Corrections(path)
    ordered = []
    for tier, speaker in speech:
        for annotation in tier.annotations:
            with at_line(faults, path, annotation.line):
                line = _line(speaker, annotation)
                own = children.get(annotation.id, {})
                start = round(line.start * 1000)
                time = (sort_times or {}).get((annotation.id, start), start)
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


def with_parents(tiers: Sequence[Tier]) -> list[Tier]:
    """For the formats that have no hierarchy: `Ann addressee` is a child of `Ann`."""
    names = {" ".join(_words(_plain_name(tier))): tier.id for tier in reversed(tiers)}
    found = []
    for tier in tiers:
        words = _words(tier.id)
        halves = [(words[:cut], words[cut:]) for cut in range(1, min(len(words), 10))]
        for name, role in [*halves, *((second, first) for first, second in halves)]:
            if " ".join(name) in names and _LABEL_TIER.fullmatch(kind := " ".join(role)):
                tier = replace(tier, parent=names[" ".join(name)], kind=kind)
                break
        found.append(tier)
    return found


def _speech_tiers(path: Path, tiers: Sequence[Tier]) -> list[tuple[Tier, str]]:
    """Each tier of speech, and its speaker. Warns where the file leaves a doubt."""
    possible = [
        tier
        for tier in tiers
        if tier.parent is None
        and tier.annotations
        and not _NOT_SPEECH.search(_tier_words(tier, tier.participant))
    ]
    talk = [tier for tier in possible if _has_sentences(tier)]
    talkers = {name for tier in talk for name in (tier.participant, _plain_name(tier))} - {""}
    all_have_participants = bool(talk) and all(tier.participant for tier in talk)
    most_have_participants = 2 * sum(bool(tier.participant) for tier in talk) > len(talk)
    speech = []
    for tier in possible:
        if talk and not _has_sentences(tier) and not _is_written_so(tier):
            is_second = tier.participant in talkers or _plain_name(tier) in talkers
            lacks_participant = all_have_participants and not tier.participant
            if tier.has_vocabulary or is_second or (lacks_participant and _has_codes(tier)):
                continue
            if not tier.participant:
                _warn_taken_as_speaker(path, tier)
        elif most_have_participants and not tier.participant and _plain_name(tier):
            _warn_taken_as_speaker(path, tier)
        speech.append(tier)
    shared = _shared_participants(path, speech)
    return [
        (tier, _plain_name(tier) if tier.id in shared else tier.participant or _plain_name(tier))
        for tier in speech
    ]


def _tier_words(tier: Tier, *names: str) -> str:
    """The words of a tier's name and type, less those that are in `names`."""
    taken = _words(" ".join(names))
    return " ".join([word for word in _words(tier.id) if word not in taken] + _words(tier.kind))


def _words(text: str) -> list[str]:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", text).lower().split()


def _plain_name(tier: Tier) -> str:
    """Ann for `Ann_speech`, and nothing for a tier whose name is nobody's."""
    plain = re.sub(rf"(?i)^{_SPEECH}[ _@-]+|[ _@-]+{_SPEECH}$", "", tier.id)
    return "" if re.fullmatch(rf"default(?:-\d+)?|(?i:{_SPEECH})", plain) else plain


def _has_sentences(tier: Tier) -> bool:
    return not tier.has_vocabulary and any(
        len(each.value.split()) > _LONGEST_CODE_WORDS or re.search(r"[.?!。？]", each.value[-2:])
        for each in tier.annotations
    )


def _has_codes(tier: Tier) -> bool:
    """Names and values such as `round_number` and `round1`, which nobody has or says."""
    values = " ".join(annotation.value for annotation in tier.annotations)
    return tier.id[:1].islower() or bool(re.search(r"[\d_]", values))


def _is_written_so(tier: Tier) -> bool:
    """As whom names a speaker's tiers: `Ann`, and `Ann-2` for where she overlaps herself."""
    return bool(re.fullmatch(rf"{re.escape(tier.participant or 'default')}(?:-\d+)?", tier.id))


def _warn_taken_as_speaker(path: Path, tier: Tier) -> None:
    cause = f"the tier {quoted(tier.id)} was taken as a speaker"
    warn(Fault(path, cause, "If it holds codes, add the word `codes` to its name.", tier.line))


def _shared_participants(path: Path, speech: Sequence[Tier]) -> set[str]:
    """The tiers that are different people under one participant, such as GUESTS."""
    groups: dict[str, list[Tier]] = defaultdict(list)
    for tier in speech:
        if tier.participant and _plain_name(tier):
            groups[tier.participant].append(tier)
    shared = set()
    for participant, group in groups.items():
        # `Ann` and `Ann-2` are one person, and so are `Ann_English` and `Ann_French`.
        shortest = min(map(_plain_name, group), key=len)
        one_person = re.compile(
            rf"{re.escape(shortest)}(?![^\W\d_])|{re.escape(participant)}(?:-\d|[\W_]+[^\W\d_]{{2}})"
        )
        if not all(one_person.match(_plain_name(tier)) for tier in group):
            shared |= {tier.id for tier in group}
            cause = (
                f"the tiers {quoted(', '.join(tier.id for tier in group))} share the participant "
                f"{quoted(participant)}, so each tier's name was taken as its speaker"
            )
            fix = "If they are one person, name them as `Ann` and `Ann-2`."
            warn(Fault(path, cause, fix, group[0].line))
    return shared


def _role(tier: Tier, parent: Tier) -> tuple[str, str] | None:
    if tier.kind == "sentences":
        return "sti", "sentences"
    if tier.kind in REPLY_TIERS:
        return "reply", REPLY_TIERS[tier.kind]
    words = _tier_words(tier, parent.id, parent.participant)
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

    def settled(task: str, parse: Callable[[str], dict[_Key, str]]) -> dict[_Key, str | None]:
        """The labels in a list such as `1=Bob | 2=ok` or `he=Cy | his=ok`. One `ok` accepts all."""
        label, record = joined(task, "label"), answered(task)
        guesses, answers = parse(joined(task, "predicted")), parse(record or "")
        if guesses and label.lower() == ACCEPT:
            labels = {key: ACCEPT for key, name in guesses.items() if name}
        else:
            labels = parse(label)
        found = {}
        for key in sorted(labels.keys() | guesses.keys()):
            answer = None if record is None else answers.get(key, "")
            typed = labels.get(key, "")
            found[key] = corrections.settle(typed, guesses.get(key, ""), answer, line.number)
        return found

    by_sentence: dict[Span, str] = {}
    label, guess = joined("sti", "label"), joined("sti", "predicted")
    sentences = parse_numbered(joined("sti", "sentences"))
    if sentences and (parse_numbered(guess) or parse_numbered(label)):
        if not parse_numbered(label) and label.lower() != ACCEPT:
            line = with_addressee(line, bare_label(label))
        for number, name in settled("sti", parse_numbered).items():
            if number not in sentences:
                raise BadValue(f"this utterance has no sentence {number}", "Correct the number.")
            if name:
                by_sentence[referenced_sentence(line.text, sentences[number])] = name
    else:
        for each in children.get(("sti", "label"), [""]):
            name = corrections.settle(each, guess, answered("sti"), line.number)
            line = with_addressee(line, name)
    for span, name in settled("pcr", partial(parse_referents, line.text)).items():
        line = with_referent(line, span, name)
    return split_by_addressee(line, by_sentence)
