"""What each task masks in a line."""

import re
from collections.abc import Collection, Iterator

from pipeline.corpus.types import Rules
from pipeline.talk.samples.mmsi import authors_targets
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.samples.types import TASKS, Target
from pipeline.talk.transcripts.types import MASK, PLAYER_TAG, Utterance

YOU_WORDS = ("you", "your")
YOU = re.compile(rf"\b({'|'.join(YOU_WORDS)})\b", re.IGNORECASE)


def all_targets(
    utterance: Utterance, settings: SampleSettings, tasks: Collection[str] = TASKS
) -> Iterator[Target]:
    """Every question that a player's line poses, labelled or not."""
    if utterance.speaker is None:
        return
    text = utterance.text
    if "sti" in tasks and (settings.sti_lines == "all" or YOU.search(text)):
        yield Target("sti", f"{text} (To {MASK})", utterance.addressee)
    for place, pronoun in enumerate(utterance.pronouns if "pcr" in tasks else ()):
        yield Target("pcr", _masked(text, pronoun.start, pronoun.end), pronoun.player, place)
    for place, mention in enumerate(PLAYER_TAG.finditer(text) if "mpp" in tasks else ()):
        yield Target("mpp", _masked(text, *mention.span()), int(mention[1]), place)


def labelled_targets(
    utterance: Utterance, settings: SampleSettings, rules: Rules = "whom"
) -> Iterator[Target]:
    """The questions whose answer is known, and is one that a model can give."""
    targets = authors_targets(utterance) if rules == "mmsi" else all_targets(utterance, settings)
    for target in targets:
        label = target.label
        if label is not None and (label >= 0 or label in settings.other_answers(target.task)):
            yield target


def _masked(text: str, start: int, end: int) -> str:
    return f"{text[:start]}{MASK}{text[end:]}"
