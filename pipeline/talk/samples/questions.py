"""The questions that each task asks about a line, and the lines that are their context."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from pipeline.corpus.types import Game, Rules
from pipeline.talk.samples.mmsi import authors_questions
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.samples.types import TASKS, Conversation, Question
from pipeline.talk.transcripts.types import MASK, PLAYER_TAG, Utterance

YOU_WORDS = ("you", "your")
YOU = re.compile(rf"\b({'|'.join(YOU_WORDS)})\b", re.IGNORECASE)


def ask(
    games: Iterable[Game],
    utterances: Iterable[Utterance],
    settings: SampleSettings,
    rules: Rules = "whom",
    *,
    tasks: Collection[str] = TASKS,
    unlabelled_too: bool = False,
) -> list[Question]:
    """The questions about the players' lines in `games`, in the order of `utterances`.

    By default, these are only the questions whose label is an answer that a model can give.
    """
    sizes = {game.name: len(game.players) for game in games}
    questions = []
    for line in utterances:
        if line.speaker is None or line.game not in sizes:
            continue
        if rules == "mmsi" and not unlabelled_too:
            asked = authors_questions(line, sizes[line.game])
        else:
            asked = _questions(line, sizes[line.game], settings, tasks)
        questions += [
            each
            for each in asked
            if each.task in tasks and (unlabelled_too or _is_sample(each, settings))
        ]
    return questions


def with_context(
    question: Question, conversation: Conversation, settings: SampleSettings, rules: Rules = "whom"
) -> Question:
    lines, index = conversation.lines, question.line
    first, last = index - settings.context_before, index + settings.context_after
    if settings.online:
        # An earlier line can still hold later words: speech overlaps, and clocks step back.
        now, earlier = question.known_until, lines[max(first, 0) : index]
        known = (line for line in earlier if math.isnan(now) or _last_moment(line) <= now)
        return replace(question, before=tuple(known))
    # The authors slide the context at a transcript's ends. A one-sided context must not slide,
    # or it would take lines from the side that was switched off.
    if rules == "mmsi" and settings.context_before and settings.context_after:
        first, last = first - max(last - len(lines) + 1, 0), last + max(-first, 0)
    return replace(question, before=lines[max(first, 0) : index], after=lines[index + 1 : last + 1])


def _questions(
    line: Utterance, players: int, settings: SampleSettings, tasks: Collection[str]
) -> Iterator[Question]:
    text, question = line.text, partial(Question.about, line, players)
    if "sti" in tasks and (settings.sti_lines == "all" or YOU.search(text)):
        yield question("sti", f"{text} (To {MASK})", line.addressee)
    for place, pronoun in enumerate(line.pronouns if "pcr" in tasks else ()):
        yield question("pcr", _masked(text, pronoun.start, pronoun.end), pronoun.player, place)
    for place, mention in enumerate(PLAYER_TAG.finditer(text) if "mpp" in tasks else ()):
        yield question("mpp", _masked(text, *mention.span()), int(mention[1]), place)


def _is_sample(question: Question, settings: SampleSettings) -> bool:
    label = question.label
    return label is not None and (label >= 0 or label in settings.other_answers(question.task))


def _masked(text: str, start: int, end: int) -> str:
    return f"{text[:start]}{MASK}{text[end:]}"


def _last_moment(line: Utterance) -> float:
    return line.start if line.end is None else line.end
