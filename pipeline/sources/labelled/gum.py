"""The spoken documents of GUM, the Georgetown University Multilayer corpus, from CoNLL-U."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from pipeline.base.errors import refuse
from pipeline.base.files import check_unused, new_folder
from pipeline.base.text.text import tidy
from pipeline.corpus.types import Game, Provenance
from pipeline.sources.labelled.published import PublishedFile, open_published
from pipeline.sources.labelled.spoken_names import Vocabulary, spoken_aliases
from pipeline.sources.labelled.talks import (
    GROUP_SIZE,
    SEVERAL,
    Talk,
    addressee_label,
    referents,
    write_talks,
)
from pipeline.talk.transcripts.types import NO_TIME, Line

PROVENANCE = Provenance(
    source="GUM, the Georgetown University Multilayer corpus, github.com/amir-zeldes/gum",
    licence="CC BY 4.0 for the labels; each text has its own, which GUM's LICENSE.txt gives",
    credit="Amir Zeldes and the annotators named in GUM's LICENSE.txt",
)
# Fixed, since a further genre would move the test split.
_GENRES = ("conversation", "court", "interview", "vlog")
_FIRST_PERSON = ("i", "me", "my")
_ONE_WORD_MENTION = re.compile(r"\((\d+)-[^()]*\)")
_OFFICE = re.compile(r"^(?:Chief Justice|Justice|General) (?=\w+ )")
_TITLES = ("Justice", "Chief Justice", "Judge", "General")


@dataclass(frozen=True)
class _Token:
    word: str
    entity: str | None  # the number of what it means, where it is a whole mention


@dataclass(frozen=True)
class _Sentence:
    speakers: tuple[str, ...]
    addressees: tuple[str, ...]
    text: str
    tokens: tuple[_Token, ...]


def import_gum(source: Path, destination: Path) -> Path:
    check_unused(destination)
    fix = "Name the zip file or folder of amir-zeldes/gum, with its dep/ folder."
    with open_published(source) as published:
        documents = {
            file.name.removesuffix(".conllu"): _read_sentences(file)
            for file in published.required("GUM_*.conllu", fix)
            if re.match(rf"GUM_(?:{'|'.join(_GENRES)})_\w+\.conllu$", file.name)
        }
    vocabulary = Vocabulary(each.text for sentences in documents.values() for each in sentences)
    splits = _splits({name: len(_speakers(sentences)) for name, sentences in documents.items()})
    talks = [_talk(name, documents[name], splits[name], vocabulary) for name in sorted(splits)]
    if not talks:
        raise refuse(source, "it has no spoken document with two or more speakers", fix)
    with new_folder(destination) as folder:
        write_talks(folder, talks, PROVENANCE)
    return destination


def _read_sentences(file: PublishedFile) -> list[_Sentence]:
    """Those that someone says: an interview's heading and introduction have no speaker."""
    with file.expecting("a CoNLL-U file"):
        text = file.read_bytes().decode("utf-8-sig").replace("\r\n", "\n")
        if not text.endswith("\n\n"):
            raise ValueError("it ends inside a sentence")
        try:
            sentences = [_sentence(each) for each in conllu.parse(text)]
        except ParseException as error:
            raise ValueError(error) from None
    return [sentence for sentence in sentences if sentence.speakers]


def _sentence(parsed: conllu.TokenList) -> _Sentence:
    comments = parsed.metadata
    tokens = []
    for token in parsed:
        if isinstance(token["id"], int):  # Not 1-2, which spans "he" and "'s", nor unspoken 1.1.
            mentions = _ONE_WORD_MENTION.findall((token["misc"] or {}).get("Entity") or "")
            tokens.append(_Token(tidy(token["form"]), mentions[-1] if mentions else None))
    speakers, addressees = (
        tuple(re.findall(r"\w+", comments.get(key, ""))) for key in ("speaker", "addressee")
    )
    # Square brackets hold an editor's words here, and labels in a transcript.
    text = tidy(comments["text"]).replace("[", "(").replace("]", ")")
    return _Sentence(speakers, addressees, text, tuple(t for t in tokens if t.word not in "[]"))


def _speakers(sentences: Sequence[_Sentence]) -> list[str]:
    return sorted({each.speakers[0] for each in sentences if len(each.speakers) == 1})


def _splits(speaker_counts: Mapping[str, int]) -> dict[str, str]:
    """Of the group talks by name, every third is for test, and every fourth other for val."""
    groups = sorted(name for name, count in speaker_counts.items() if count >= GROUP_SIZE)
    test = groups[2::3]
    val = [name for name in groups if name not in test][2::4]
    train = [name for name, count in speaker_counts.items() if count > 1]
    return dict.fromkeys(train, "train") | dict.fromkeys(val, "val") | dict.fromkeys(test, "test")


def _talk(name: str, sentences: Sequence[_Sentence], split: str, vocabulary: Vocabulary) -> Talk:
    players = {each: _spaced(each) for each in _speakers(sentences)}
    entities = {entity: players[speaker] for entity, speaker in _speaker_entities(sentences)}
    lines = [_line(number, each, players, entities) for number, each in enumerate(sentences)]
    forms = {player: list(_name_forms(player, vocabulary)) for player in players.values()}
    aliases = spoken_aliases(name, forms, (line.text for line in lines))
    return Talk(Game(name, tuple(players.values()), name, split), tuple(lines), aliases)


def _spaced(speaker: str) -> str:
    """JusticeSandraDayOConnor is Sandra Day O'Connor."""
    name = re.sub(r"(?<=\w)(?<!Mc)(?<!De)(?=[A-Z])", " ", speaker)
    return _OFFICE.sub("", re.sub(r"\bO (?=\w\w)", "O'", name)).removesuffix(" Jr")


def _name_forms(player: str, vocabulary: Vocabulary) -> Iterator[str]:
    first, *rest = player.split()
    yield from vocabulary.short_forms(first)
    if rest:
        yield from (f"{title} {rest[-1]}" for title in _TITLES)
        if not vocabulary.is_ordinary(rest[-1]):
            yield rest[-1]


def _speaker_entities(sentences: Sequence[_Sentence]) -> Iterator[tuple[str, str]]:
    """A speaker's entity is the one that most of their I, me and my stand for."""
    selves: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for token in sentence.tokens if len(sentence.speakers) == 1 else ():
            if token.entity and token.word.lower() in _FIRST_PERSON:
                selves[sentence.speakers[0]][token.entity] += 1
    # Someone may quote another speaker, so the strongest claim comes last and wins.
    for speaker in sorted(selves, key=lambda each: max(selves[each].values())):
        yield selves[speaker].most_common(1)[0][0], speaker


def _line(
    number: int, sentence: _Sentence, players: Mapping[str, str], entities: Mapping[str, str]
) -> Line:
    text = sentence.text
    if len(sentence.speakers) > 1:
        return Line(number, NO_TIME, None, SEVERAL, text)
    speaker = players[sentence.speakers[0]]
    addressed = [players.get(name, name) for name in sentence.addressees]
    addressee = addressee_label(addressed, speaker, players.values()) if addressed else None
    labelled = [
        (token.word, token.entity and entities.get(token.entity, "Absent"))
        for token in sentence.tokens
    ]
    return Line(number, NO_TIME, None, speaker, text, addressee, referents(text, labelled, speaker))
