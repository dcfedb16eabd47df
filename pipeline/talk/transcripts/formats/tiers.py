"""Annotations on tiers, as ELAN and Praat keep them, and which tier is whose speech."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline.base.errors import Fault, warn
from pipeline.base.text.faults import quoted

_SPEECH = r"(?:speech|utterances?|transcript(?:ion)?s?|words|text|talk|tx|sentences?|dialog(?:ue)?)"
_NOT_SPEECH = re.compile(
    r"\b(?:gestures?|gaze|notes?|comments?|translation|phases?|events?|actions?|posture"
    r"|phones|phonemes?|syllables?|codes?|coding|addressees?|referents?)\b"
)
_LABEL_TIER = re.compile(
    r"(?:predicted )?(?:add?ress?ees?|to|referents?|pronouns?|labels?)(?: record)?|sentences"
)
_LONGEST_CODE_WORDS = 3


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


@dataclass(frozen=True)
class Document:
    tiers: list[Tier]
    sort_times: dict[tuple[str, int], int] = field(default_factory=dict)  # by ID and start


def tier_words(tier: Tier, *names: str) -> str:
    """The words of a tier's name and type, less those that are in `names`."""
    taken = _words(" ".join(names))
    return " ".join([word for word in _words(tier.id) if word not in taken] + _words(tier.kind))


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


def speech_tiers(path: Path, tiers: Sequence[Tier]) -> list[tuple[Tier, str]]:
    """Each tier of speech, and its speaker. Warns where the file leaves a doubt."""
    possible = [
        tier
        for tier in tiers
        if tier.parent is None
        and _is_filled(tier)
        and not _NOT_SPEECH.search(tier_words(tier, tier.participant))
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


def _words(text: str) -> list[str]:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", text).lower().split()


def _plain_name(tier: Tier) -> str:
    """Ann for `Ann_speech`, and nothing for a tier whose name is nobody's."""
    plain = re.sub(rf"(?i)^{_SPEECH}[ _@-]+|[ _@-]+{_SPEECH}$", "", tier.id)
    return "" if re.fullmatch(rf"default(?:-\d+)?|(?i:{_SPEECH})", plain) else plain


def _is_filled(tier: Tier) -> bool:
    return bool(tier.annotations)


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
