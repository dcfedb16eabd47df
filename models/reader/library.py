"""Conversations that have been read. Readings are costly, so the store keeps them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch

from models.reader.encoder import Encoder
from models.reader.reading import READING_VERSION, Reading, read_script
from models.reader.replies.cues import said_in
from models.reader.replies.model import Links, Replies
from models.reader.script import Script, script_of
from models.reader.tokens import Tokens, tokens_of
from pipeline.base.files import atomic_file, fingerprint, store_folder
from pipeline.base.progress import progress_bars
from pipeline.talk.samples.types import Conversation


@dataclass(frozen=True)
class ReadTalk:
    key: str  # the same for copies of a talk, whatever the order of their rosters
    script: Script
    tokens: Tokens
    reading: Reading

    def for_addressees(self) -> "HeardTalk":
        reading = self.reading
        names = reading.kept_states[reading.row_of(torch.as_tensor(self.tokens.mentions))]
        states = reading.sentence_states
        return HeardTalk(self.key, self.script, states, names.float(), reading.sentence_attention)


@dataclass(frozen=True)
class HeardTalk:
    """What the addressee head takes from either encoder: the frozen one, or that of replies."""

    key: str
    script: Script
    states: torch.Tensor  # (sentence, feature)
    name_states: torch.Tensor  # (mention, feature)
    attention: torch.Tensor | None = None  # as `Reading.sentence_attention`
    links: Links | None = None


def hear_talk(talk: Conversation, replies: Replies) -> HeardTalk:
    said, script = said_in(talk.lines), script_of(talk, [0.0] * len(talk.game.players))
    links = replies.links(said)
    key = fingerprint(script.numbers, repr(said))
    return HeardTalk(key, script, links.vectors, replies.name_states(script), links=links)


def read_talks(
    talks: Sequence[Conversation], encoder: Encoder, *, bf16: bool, whole: bool
) -> list[ReadTalk]:
    """Pronouns do not need the `whole` talk, but they use such a reading if there is one."""
    # Asked once for all, as many names at a time take hardly longer than one.
    encoder.femininity(sorted({name for talk in talks for name in talk.game.players}))
    scripts = [script_of(talk, encoder.femininity(talk.game.players)) for talk in talks]
    keys = [_key(script, encoder, bf16) for script in scripts]
    by_key = dict(zip(keys, scripts, strict=True))
    tokens = {key: tokens_of(script, encoder.tokenizer) for key, script in by_key.items()}
    suffix = "" if whole else "-pronouns"
    readings = {key: found for key in by_key if (found := _stored(key) or _stored(key + suffix))}
    if unread := [key for key in by_key if key not in readings]:
        with progress_bars() as bars:
            bar = bars.add_task("Reading", total=sum(len(tokens[key].ids) for key in unread))
            advance = partial(bars.advance, bar)
            for key in unread:
                readings[key] = read_script(
                    by_key[key], tokens[key], encoder, bf16=bf16, whole=whole, advance=advance
                )
                with atomic_file(_entry(key + suffix)) as path, path.open("wb") as file:
                    np.savez(file, **vars(readings[key]))
    return [
        ReadTalk(key, script, tokens[key], readings[key])
        for key, script in zip(keys, scripts, strict=True)
    ]


def _key(script: Script, encoder: Encoder, bf16: bool) -> str:
    sentences = [astuple(each) for each in script.sentences]
    return fingerprint(READING_VERSION, encoder.identity, bf16, script.players, sentences)


def _entry(key: str) -> Path:
    return store_folder("readings") / f"{key}.npz"


def _stored(key: str) -> Reading | None:
    """None too where it is damaged, which the zip's checksums tell."""
    try:
        with np.load(_entry(key)) as arrays:
            return Reading(**{name: torch.as_tensor(array) for name, array in arrays.items()})
    except (OSError, EOFError, ValueError, BadZipFile):
        return None
