"""Finding every name in a talk's words, to hide it. Here, finding too much is the safe error."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import regex

from pipeline.base.hub import CONFIG, TOKENIZER, WEIGHTS, HubModel
from pipeline.corpus.roster import unaccented
from pipeline.inputs.pretrained import LOCAL_AND_NO_CODE, loading
from pipeline.talk.transcripts.labels import pronoun_spans
from pipeline.talk.transcripts.names import NOT_NAMES, Mention, Names
from pipeline.talk.transcripts.types import Span

# It ignores letter case, so it reads a recogniser's small letters as well as a typist's text.
NAME_MODEL = HubModel("dslim/bert-base-NER-uncased", None, [CONFIG, TOKENIZER, WEIGHTS])
_IS_A_NAME = 0.1  # the model's probability; it is low because a missed name is the worse error
_WINDOW, _OVERLAP = 128, 16  # tokens
# A word that the model takes for a name this often is hidden wherever it stands.
_NAME_EVERYWHERE = 0.25
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_ADDRESS = regex.compile(r"(?<![\w.+-])[\w.+-]*@\w[\w-]*(?:\.[\w-]+)*")  # e-mail, or a handle
# A name starts or ends where letters that have a case do, or at the capital in AnnLee.
_START = r"(?:(?<![\p{Lu}\p{Ll}])|(?<=\p{Ll})(?=\p{Lu}))"
_END = r"(?:(?![\p{Lu}\p{Ll}]|(?<=[nN])'[tT]\b)|(?<=\p{Ll})(?=\p{Lu}))"

_Players = frozenset[int]  # whom a name may mean; empty for anyone else


def names_to_hide(
    texts: Sequence[str], names: Names, spellings: Sequence[tuple[str, int]]
) -> list[list[Mention]]:
    """For each text, in order. `spellings` are all that players go by, each with its player.

    A mention has no player where it means someone else, or may mean several.
    """
    meanings: dict[str, set[int]] = defaultdict(set)
    for spelling, player in spellings:
        for word in _name_words(spelling):
            meanings[word].add(player)
    tagged = tagged_names(texts)
    known = dict.fromkeys(_usually_names(texts, tagged), _Players())
    known |= {word: _Players(players) for word, players in meanings.items()}
    # Up to three are found as one, as in annlee. Short ones take no plural: "has" is not Ha.
    pattern = regex.compile(
        rf"{_START}(?i:(\L<words>){{1,3}})(?=(?:(?<=\p{{L}}{{3}})[sS])?{_END})", words=known
    )
    hidden = []
    for text, spans in zip(texts, tagged, strict=True):
        addresses = (match.span() for match in _ADDRESS.finditer(text))
        found = [(start, end, _Players()) for start, end in (*spans, *addresses)]
        for mention in names.mentions(text):
            players = () if mention.player is None else (mention.player,)
            found.append((mention.start, mention.end, _Players(players)))
        for match in pattern.finditer(unaccented(text)) if known else ():
            words = zip(match.spans(1), match.captures(1), strict=True)
            found += [(span[0], span[1], known.get(_key(word), _Players())) for span, word in words]
        # The answers are about the pronouns, so those stay even where He is someone's name.
        pronouns = set(pronoun_spans(text))
        hidden.append(_joined(text, [each for each in found if each[:2] not in pronouns]))
    return hidden


def _key(word: str) -> str:
    return unaccented(word).lower()


def _name_words(spelling: str) -> Iterator[str]:
    """Without titles, roles such as Speaker, initials, and particles such as van."""
    words = _WORD.findall(spelling)
    has_capitals = any(word[0].isupper() for word in words)
    for word in words:
        is_initial = len(word) == 1 and word.lower() != word.upper()
        is_particle = has_capitals and word.islower() and len(word) <= 3
        if not (is_initial or is_particle or word.casefold() in NOT_NAMES):
            yield _key(word)


def _usually_names(texts: Sequence[str], tagged: Sequence[Sequence[Span]]) -> list[str]:
    said = Counter(_key(word) for text in texts for word in _WORD.findall(text))
    as_names = Counter(
        _key(text[start:end])
        for text, spans in zip(texts, tagged, strict=True)
        for start, end in spans
    )
    return [word for word, count in as_names.items() if count >= _NAME_EVERYWHERE * said[word]]


def _joined(text: str, found: list[tuple[int, int, _Players]]) -> list[Mention]:
    """Finds that overlap become one mention, as do the words of one player's name."""
    joined: list[tuple[int, int, _Players]] = []
    for start, end, players in sorted(found, key=lambda each: (each[0], -each[1], len(each[2]))):
        if joined:
            first, last, earlier = joined[-1]
            is_same = bool(earlier & players) or earlier == players
            if start < last or (is_same and text[last:start] in ("", " ", "-")):
                joined[-1] = first, max(last, end), earlier & players or earlier or players
                continue
        joined.append((start, end, players))
    return [
        Mention(start, end, min(players) if len(players) == 1 else None)
        for start, end, players in joined
    ]


def tagged_names(texts: Sequence[str]) -> list[list[Span]]:
    """In each text, the words that the model takes for a person's name."""
    import torch

    tokenizer, model = _name_model()
    of_a_person = [label for label, name in model.config.id2label.items() if name.endswith("PER")]
    talk = "\n".join(texts)
    windows = tokenizer(
        talk,
        max_length=_WINDOW,
        stride=_OVERLAP,
        truncation=True,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    starts: set[int] = set()
    for tokens, offsets in zip(windows["input_ids"], windows["offset_mapping"], strict=True):
        with torch.inference_mode():
            chances = model(torch.tensor([tokens])).logits[0].softmax(-1)[:, of_a_person].sum(-1)
        pieces = zip(offsets, chances.tolist(), strict=True)
        starts |= {start for (start, end), chance in pieces if end and chance > _IS_A_NAME}
    places = accumulate((len(text) + 1 for text in texts), initial=0)
    return [
        [
            word.span()
            for word in _WORD.finditer(text)
            if place + word.start() in starts and len(word[0]) > 1
        ]
        for text, place in zip(texts, places, strict=False)
    ]


@cache
def _name_model() -> tuple[Any, Any]:
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    folder = NAME_MODEL.folder()
    with loading(folder, "model of names", "Delete this folder, and it is downloaded again."):
        return (
            AutoTokenizer.from_pretrained(folder, **LOCAL_AND_NO_CODE),
            AutoModelForTokenClassification.from_pretrained(folder, **LOCAL_AND_NO_CODE).eval(),
        )
