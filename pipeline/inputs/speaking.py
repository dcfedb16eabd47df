"""When each player speaks, on the video's clock: all that lips take from a transcript."""

from collections.abc import Iterable

from pipeline.corpus.types import Game
from pipeline.people.lips.stretches import SpeechSpan
from pipeline.talk.transcripts.timing import display_ends
from pipeline.talk.transcripts.types import Line, Utterance


def turns_by_game(
    games: Iterable[Game], utterances: Iterable[Utterance]
) -> dict[str, list[SpeechSpan]]:
    offsets = {game.name: game.offset for game in games}
    talks: dict[str, list[Utterance]] = {name: [] for name in offsets}
    for utterance in utterances:
        if utterance.game in talks:
            talks[utterance.game].append(utterance)
    return {name: _turns(talk, offsets[name]) for name, talk in talks.items()}


def _turns(talk: list[Utterance], offset: float) -> list[SpeechSpan]:
    ends = display_ends([Line(one.index, one.start, one.end, "", one.text) for one in talk])
    return [
        SpeechSpan(one.start + offset, end + offset, one.speaker)
        for one, end in zip(talk, ends, strict=True)
    ]
