"""Emory NLP's character identification: scenes of Friends, with whom each mention means."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.base.files import check_unused, new_folder
from pipeline.base.text.text import tidy
from pipeline.corpus.types import Game, Provenance
from pipeline.sources.labelled.published import DOWNLOAD_AGAIN, PublishedFile, open_published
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
    source="Character identification in Friends, github.com/emorynlp/character-identification",
    licence="Apache-2.0",
    credit="Emory NLP and its annotators",
)
_TEST_SEASON = 4
# On the roster by first name, or their parents "Mrs. Geller" and "Dr. Green" would count as them.
_LEADS = {
    "Chandler Bing": ("Bing", "Mr. Bing"),
    "Joey Tribbiani": ("Joseph", "Tribbiani", "Mr. Tribbiani"),
    "Monica Geller": (),
    "Phoebe Buffay": ("Pheebs", "Phoebs", "Miss Buffay", "Ms. Buffay"),
    "Rachel Green": ("Miss Green", "Ms. Green"),
    "Ross Geller": ("Dr. Geller",),
}
_CROWDS = ("#ALL#", "Guys", "The Guys", "The Girls")
_FIRST_PERSON = ("i", "me", "my")
_SECOND_PERSON = ("you", "your")


@dataclass(frozen=True)
class _Word:
    word: str
    characters: tuple[str, ...]  # whom it means; empty where it is no labelled mention


@dataclass(frozen=True)
class _Speech:
    speakers: tuple[str, ...]
    text: str
    tokens: tuple[_Word, ...]

    @property
    def sole_speaker(self) -> str | None:
        is_one = len(self.speakers) == 1 and self.speakers[0] not in _CROWDS
        return self.speakers[0] if is_one else None


@dataclass(frozen=True)
class _Scene:
    name: str
    episode: str
    split: str
    speeches: tuple[_Speech, ...]


def import_friends(source: Path, destination: Path) -> Path:
    check_unused(destination)
    fix = "Name the zip file or folder of emorynlp/character-identification."
    with open_published(source) as published:
        files = published.required("character-identification-*.json", fix)
        scenes = {scene.name: scene for file in files for scene in _read_scenes(file)}
    vocabulary = Vocabulary(each.text for scene in scenes.values() for each in scene.speeches)
    talks = [talk for name in sorted(scenes) if (talk := _talk(scenes[name], vocabulary))]
    if not talks:
        raise refuse(source, "it has no scene with two or more speakers", DOWNLOAD_AGAIN)
    with new_folder(destination) as folder:
        write_talks(folder, talks, PROVENANCE)
    return destination


def _read_scenes(file: PublishedFile) -> list[_Scene]:
    with file.expecting("a file of labelled scenes"):
        return [
            _scene(scene["scene_id"], tuple(map(_speech, scene["utterances"])))
            for episode in json.loads(file.read_bytes())["episodes"]
            for scene in episode["scenes"]
        ]


def _scene(name: str, speeches: tuple[_Speech, ...]) -> _Scene:
    if not (match := re.fullmatch(r"(s(\d\d)_e(\d\d))_c\d+", name)):
        raise ValueError(f"a scene is named {name!r}")
    season, episode = int(match[2]), int(match[3])
    split = "test" if season == _TEST_SEASON else "val" if episode % 5 == 4 else "train"
    return _Scene(name, match[1], split, tuple(each for each in speeches if each.text))


def _speech(utterance: dict) -> _Speech:
    tokens = []
    for words, mentions in zip(utterance["tokens"], utterance["character_entities"], strict=True):
        meanings = {begin: tuple(names) for begin, end, *names in mentions if end == begin + 1}
        tokens += [_Word(tidy(word), meanings.get(at, ())) for at, word in enumerate(words)]
    # The script has lost a few spaces after full stops: "Mr.Salty".
    text = re.sub(r"(?<=[a-z][.?!])(?=[A-Z])", " ", tidy(utterance["transcript"]))
    return _Speech(tuple(map(tidy, utterance["speakers"])), text, tuple(tokens))


def _talk(scene: _Scene, vocabulary: Vocabulary) -> Talk | None:
    speakers = sorted({each.sole_speaker for each in scene.speeches if each.sole_speaker})
    if len(speakers) < (2 if scene.split == "train" else GROUP_SIZE):
        return None
    players = {
        name: name.split()[0] if name in _LEADS else vocabulary.roster_name(name)
        for name in speakers
    }
    characters = {name: players[speaker] for name, speaker in _other_names(scene)} | players
    lines = [
        _line(number, speech, players, characters) for number, speech in enumerate(scene.speeches)
    ]
    forms = {
        player: [name, *_LEADS.get(name, ()), *vocabulary.short_forms(player.split()[0])]
        for name, player in players.items()
    }
    aliases = spoken_aliases(scene.name, forms, (line.text for line in lines))
    game = Game(scene.name, tuple(players.values()), scene.episode, scene.split)
    return Talk(game, tuple(lines), aliases)


def _other_names(scene: _Scene) -> Iterator[tuple[str, str]]:
    """The labels call some speakers otherwise: Ethan's "I" is Young Ethan."""
    selves: dict[str, Counter[str]] = {}
    for speech in scene.speeches:
        for token in speech.tokens if speech.sole_speaker else ():
            if token.word.lower() in _FIRST_PERSON and len(token.characters) == 1:
                selves.setdefault(speech.speakers[0], Counter()).update(token.characters)
    for speaker, names in selves.items():
        name = names.most_common(1)[0][0]
        if speaker not in _LEADS and name not in _LEADS and not name.startswith("#"):
            yield name, speaker


def _line(
    number: int, speech: _Speech, players: Mapping[str, str], characters: Mapping[str, str]
) -> Line:
    if not speech.sole_speaker:
        return Line(number, NO_TIME, None, SEVERAL, speech.text)
    speaker = players[speech.sole_speaker]
    labelled = [(token.word, _referent(token, characters)) for token in speech.tokens]
    addressee = _addressee(speech.tokens, speaker, characters)
    pronouns = referents(speech.text, labelled, speaker)
    return Line(number, NO_TIME, None, speaker, speech.text, addressee, pronouns)


def _referent(token: _Word, characters: Mapping[str, str]) -> str | None:
    if len(token.characters) != 1:
        return "Unknown" if token.characters else None
    return characters.get(token.characters[0], "Absent")


def _addressee(tokens: Sequence[_Word], speaker: str, characters: Mapping[str, str]) -> str | None:
    """A line is to whomever its every you and your means."""
    meanings = {
        frozenset(characters.get(name, name) for name in token.characters)
        for token in tokens
        if token.word.lower() in _SECOND_PERSON and token.characters
    }
    labels = {addressee_label(each, speaker, set(characters.values())) for each in meanings}
    return labels.pop() if len(labels) == 1 else "Unknown" if labels else None
