"""The XML of the AMI manual annotations. A file is about one speaker, a letter, in a meeting."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from xml.etree import ElementTree

from pipeline.sources.labelled.published import Published, PublishedFile

_NITE = "{http://nite.sourceforge.net/}"
_CONTENT = "an AMI annotation file"
_LONGEST_MEETING = 6 * 3600  # seconds
# In ontologies/da-types.xml: back-channel, stall and fragment.
_MINOR_ACTS = ("ami_da_1", "ami_da_2", "ami_da_3")
# In ontologies/ne-types.xml, with each role's code in meetings.xml.
_PARTICIPANT_ROLES = {"ne_1111": "PM", "ne_1112": "UI", "ne_1113": "ME", "ne_1114": "ID"}


@dataclass(frozen=True)
class Word:
    text: str
    start: float | None
    end: float | None
    is_punctuation: bool


@dataclass(frozen=True)
class Act:
    """A dialogue act. People are given by role, since their letters change between meetings."""

    id: str
    role: str
    words: tuple[Word, ...]
    addressees: tuple[str, ...]
    is_minor: bool


@dataclass(frozen=True)
class Span:
    """For a while, `role` looks or points at `target`: a role, or a place such as "table"."""

    role: str
    start: float
    end: float
    target: str


@dataclass(frozen=True)
class Meeting:
    name: str
    roles: tuple[str, ...]  # in the order of the speakers' letters
    acts: tuple[Act, ...]
    mentions: tuple[tuple[str, str], ...]  # a role, and words that name its holder
    gazes: tuple[Span, ...]
    points: tuple[Span, ...]
    has_addressees: bool  # throughout: a few meetings have only a stray one
    pairs: tuple[tuple[str, str], ...]  # the ID of an act, and of one that answers it

    @property
    def group(self) -> str:
        """Meetings that differ only in their last letter have the same four people."""
        return self.name[:-1]


def read_meetings(published: Published) -> Iterator[Meeting]:
    """Those in which addressees or adjacency pairs were labelled."""
    fix = "Name the zip file or folder of the AMI manual annotations."
    index = published.required("meetings.xml", fix)[0]
    with index.expecting(_CONTENT):
        letters = {
            meeting.attrib["observation"]: {
                speaker.attrib["nxt_agent"]: speaker.get("role", "") for speaker in meeting
            }
            for meeting in _root(index).iter("meeting")
        }
    for name, roles in sorted(letters.items()):
        if not re.fullmatch(r"[A-Z]{2}\d{4}[a-z]", name):
            continue
        files = [published.files.get(f"{name}.{letter}.dialog-act.xml") for letter in roles]
        contents = b"".join(file.read_bytes() for file in files if file)
        has_addressees = 4 * contents.count(b" addressee=") > contents.count(b"<dact ")
        pairs = tuple(_pairs(published.files.get(f"{name}.adjacency-pairs.xml")))
        if has_addressees or (pairs and contents):
            yield _meeting(published, name, dict(sorted(roles.items())), has_addressees, pairs)


def _pairs(file: PublishedFile | None) -> Iterator[tuple[str, str]]:
    """Some lack their source or their target, and link nothing."""
    if file is None:
        return
    with file.expecting(_CONTENT):
        for pair in _root(file).iter("adjacency-pair"):
            acts = {each.get("role"): _ids(each)[0] for each in pair.findall(f"{_NITE}pointer")}
            if "source" in acts and "target" in acts:
                yield acts["source"], acts["target"]


def _meeting(
    published: Published,
    name: str,
    roles: Mapping[str, str],
    has_addressees: bool,
    pairs: tuple[tuple[str, str], ...],
) -> Meeting:
    acts, mentions, points = [], [], []
    gazes = _gazes(published, name, roles)
    for letter, role in roles.items():
        stem = f"{name}.{letter}"
        words = _Words(published.required(f"{stem}.words.xml")[0])
        acts += _acts(published.required(f"{stem}.dialog-act.xml")[0], role, words, roles)
        if file := published.files.get(f"{stem}.ne.xml"):
            mentions += _mentions(file, words)
        if file := published.files.get(f"{stem}.hand.xml"):
            points += _points(file, role)
    layers = tuple(acts), tuple(mentions), tuple(gazes), tuple(points)
    return Meeting(name, tuple(roles.values()), *layers, has_addressees, pairs)


class _Words:
    """One speaker's words, which the other files refer to by ranges of IDs."""

    def __init__(self, file: PublishedFile) -> None:
        with file.expecting(_CONTENT):
            elements = list(_root(file))
            self._places = {each.attrib[f"{_NITE}id"]: at for at, each in enumerate(elements)}
            self._words = [_word(each) if each.tag == "w" else None for each in elements]

    def under(self, element: ElementTree.Element) -> tuple[Word, ...]:
        ranges = [_ids(child) for child in element.findall(f"{_NITE}child")]
        return tuple(
            word
            for ids in ranges
            for word in self._words[self._places[ids[0]] : self._places[ids[-1]] + 1]
            if word
        )


def _word(element: ElementTree.Element) -> Word:
    start, end = (element.get(key) for key in ("starttime", "endtime"))
    text = (element.text or "").replace("_", "")  # Spelt letters are written T_V_.
    return Word(
        text, float(start) if start else None, float(end) if end else None, "punc" in element.attrib
    )


def _acts(file: PublishedFile, role: str, words: _Words, roles: Mapping[str, str]) -> list[Act]:
    with file.expecting(_CONTENT):
        return [
            Act(
                act.get(f"{_NITE}id", ""),
                role,
                words.under(act),
                tuple(roles[letter] for letter in act.get("addressee", "").split(",") if letter),
                _type(act) in _MINOR_ACTS,
            )
            for act in _root(file).iter("dact")
        ]


def _mentions(file: PublishedFile, words: _Words) -> list[tuple[str, str]]:
    with file.expecting(_CONTENT):
        return [
            (_PARTICIPANT_ROLES[kind], joined(words.under(entity)))
            for entity in _root(file).iter("named-entity")
            if (kind := _type(entity)) in _PARTICIPANT_ROLES
        ]


def _gazes(published: Published, name: str, roles: Mapping[str, str]) -> list[Span]:
    """By the roles that the gaze files themselves give the letters.

    In TS3005a they have B and C the other way round from meetings.xml and the words.
    """
    files = {letter: published.files.get(f"{name}.{letter}.foa.xml") for letter in roles}
    own_roles, found = dict(roles), []
    for letter, file in files.items():
        if file is None:
            continue
        with file.expecting(_CONTENT):
            for gaze in _root(file).iter("foa"):
                if gaze.get("role") in roles.values() and gaze.get("nxt_agent") in roles:
                    own_roles[gaze.attrib["nxt_agent"]] = gaze.attrib["role"]
                found.append(_span(gaze, letter, gaze.get("role") or gaze.get("place", "")))
    return [replace(span, role=own_roles[span.role]) for span in found]


def _points(file: PublishedFile, role: str) -> list[Span]:
    """point_p_me_RH is at the marketing expert, and point_a_slide_LH at the slide."""
    with file.expecting(_CONTENT):
        return [
            _span(hand, role, match[2].upper() if match[1] == "p" else match[2])
            for hand in _root(file).iter("hand")
            if (match := re.match(r"point_([pa])_([a-z]+)_", hand.get("type", "")))
        ]


def joined(words: Sequence[Word]) -> str:
    return "".join(word.text if word.is_punctuation else f" {word.text}" for word in words).strip()


def _span(element: ElementTree.Element, role: str, target: str) -> Span:
    start, end = (float(element.attrib[key]) for key in ("starttime", "endtime"))
    if not (0 <= start <= _LONGEST_MEETING and 0 <= end <= _LONGEST_MEETING):
        raise ValueError(f"something lasts from {start:g} s to {end:g} s")
    return Span(role, start, end, target)


def _type(element: ElementTree.Element) -> str:
    pointer = element.find(f"{_NITE}pointer")
    return "" if pointer is None else _ids(pointer)[0]


def _ids(link: ElementTree.Element) -> list[str]:
    return re.findall(r"id\((.*?)\)", link.attrib["href"])


def _root(file: PublishedFile) -> ElementTree.Element:
    return ElementTree.fromstring(file.read_bytes())
