"""The samples that the authors' loader makes of a line, with its words split on white space."""

import re
from collections.abc import Iterator
from functools import partial

from pipeline.talk.samples.types import Question
from pipeline.talk.transcripts.types import MASK, PLAYER_TAG, Utterance

# Of these, the last that a word contains is masked.
_PRONOUNS = ("he", "his", "him", "she", "her")


def has_you(text: str) -> bool:
    return any(word in ("you", "your") for word in text.lower().split())


def pronoun_in(word: str) -> str | None:
    return next((pronoun for pronoun in reversed(_PRONOUNS) if pronoun in word.lower()), None)


def authors_questions(utterance: Utterance, players: int) -> Iterator[Question]:
    text, question = utterance.text, partial(Question.about, utterance, players)
    if has_you(text):
        yield question("sti", " ".join([*text.split(), f"(To {MASK})"]), utterance.addressee)
    for place, labelled in enumerate(utterance.pronouns):
        start, end = _word_at(text, labelled.start)
        if pronoun := pronoun_in(text[start:end]):
            masked = text[start:end].lower().replace(pronoun, MASK)
            yield question("pcr", _with_word(text, start, end, masked), labelled.player, place)
    for place, mention in enumerate(PLAYER_TAG.finditer(text)):
        start, end = _word_at(text, mention.start())
        if start == mention.start():
            masked = PLAYER_TAG.sub(MASK, text[start:end])
            yield question("mpp", _with_word(text, start, end, masked), int(mention[1]), place)


def _word_at(text: str, place: int) -> tuple[int, int]:
    return next(word.span() for word in re.finditer(r"\S+", text) if word.end() > place)


def _with_word(text: str, start: int, end: int, word: str) -> str:
    return " ".join([*text[:start].split(), word, *text[end:].split()])
