"""A script as tokens, and the tokens that each pronoun may go back to."""

from bisect import bisect
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from models.reader.script import Script

Indices = NDArray[np.int64]
NO_TOKEN = -1

# How many of each kind of antecedent a pronoun is offered, in this order.
ANTECEDENTS = {
    "name before": 6,
    "name after": 2,
    "pronoun before": 6,
    "word before": 10,
    "word after": 2,
}
_WORDS_BEFORE, _WORDS_AFTER = 250, 40  # tokens
_LIKENESS_LOST_PER_TOKEN = 0.0005
_LIKENESS_OF_A_CAPITAL = 0.25
_NOT_ANTECEDENTS = {"he", "she", "him", "her", "his", "i", "you", "me", "we", "they", "it", "them"}


@dataclass(frozen=True)
class Tokens:
    ids: Indices
    sentence: Indices  # of each token
    is_heading: NDArray[np.bool_]
    is_word: NDArray[np.bool_]  # it starts a word, which is no player's name and no pronoun
    is_capitalised: NDArray[np.bool_]  # and not the first of its sentence
    mentions: Indices  # the first token of each
    pronouns: Indices
    is_she: NDArray[np.bool_]  # of each pronoun


def tokens_of(script: Script, tokenizer: Tokenizer) -> Tokens:
    texts = [f"{each.heading} {each.text}" for each in script.sentences]
    encoded = tokenizer.encode_batch(texts, add_special_tokens=False)
    ids: list[int] = []
    sentences: list[int] = []
    mentions: list[int] = []
    pronouns: list[int] = []
    is_heading: list[bool] = []
    is_word: list[bool] = []
    is_capitalised: list[bool] = []
    is_she: list[bool] = []
    for index, (sentence, text) in enumerate(zip(script.sentences, texts, strict=True)):
        spans, body = encoded[index].offsets, len(sentence.heading) + 1
        ends = [end for _, end in spans]
        mentions += [len(ids) + bisect(ends, body + start) for start, *_ in sentence.mentions]
        pronouns += [len(ids) + bisect(ends, body + start) for start, _ in sentence.pronouns]
        is_she += [sentence.text[slice(*at)].lower() in ("she", "her") for at in sentence.pronouns]
        is_heading += [end < body for end in ends]
        is_word += [start >= body and _starts_a_word(text, start, end) for start, end in spans]
        is_capitalised += [start > body and text[start:end].istitle() for start, end in spans]
        sentences += [index] * len(spans)
        ids += encoded[index].ids
    words = np.array(is_word, bool)
    words[mentions] = False
    return Tokens(
        ids=np.array(ids, int),
        sentence=np.array(sentences, int),
        is_heading=np.array(is_heading, bool),
        is_word=words,
        is_capitalised=np.array(is_capitalised, bool),
        mentions=np.array(mentions, int),
        pronouns=np.array(pronouns, int),
        is_she=np.array(is_she, bool),
    )


def _starts_a_word(text: str, start: int, end: int) -> bool:
    piece = text[start:end].strip().lower()
    return piece.isalpha() and piece not in _NOT_ANTECEDENTS and not text[start - 1].isalpha()


def antecedents_of(tokens: Tokens, likeness: NDArray[np.float32]) -> Indices:
    """(pronoun, antecedent): a token, or NO_TOKEN. `likeness` to a person is by token id."""
    found = np.full((len(tokens.pronouns), sum(ANTECEDENTS.values())), NO_TOKEN)
    by_sex = [tokens.pronouns[tokens.is_she == sex] for sex in (False, True)]
    for row, place, is_she in zip(found, tokens.pronouns, tokens.is_she, strict=True):
        names, same_sex = tokens.mentions.searchsorted(place), by_sex[int(is_she)]
        offered = (
            tokens.mentions[:names][::-1],
            tokens.mentions[names:],
            same_sex[: same_sex.searchsorted(place)][::-1],
            _likeliest_people(tokens, likeness, place, place - _WORDS_BEFORE, place),
            _likeliest_people(tokens, likeness, place, place + 1, place + _WORDS_AFTER),
        )
        column = 0
        for candidates, count in zip(offered, ANTECEDENTS.values(), strict=True):
            row[column : column + len(candidates[:count])] = candidates[:count]
            column += count
    return found


def _likeliest_people(
    tokens: Tokens, likeness: NDArray[np.float32], pronoun: int, first: int, last: int
) -> Indices:
    first = max(first, 0)
    words = first + np.flatnonzero(tokens.is_word[first:last])
    merit = likeness[tokens.ids[words]] - _LIKENESS_LOST_PER_TOKEN * np.abs(words - pronoun)
    merit += _LIKENESS_OF_A_CAPITAL * tokens.is_capitalised[words]
    return words[np.argsort(-merit, kind="stable")]
