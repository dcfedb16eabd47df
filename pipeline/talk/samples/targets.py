"""What each task masks in a line."""

import re
from collections.abc import Iterator

from pipeline.corpus.types import Rules
from pipeline.talk.samples.mmsi import authors_targets
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.samples.types import Target
from pipeline.talk.transcripts.types import ABSENT, EVERYONE, MASK, NOBODY, PLAYER_TAG, Utterance

YOU = re.compile(r"\byour?\b", re.IGNORECASE)


def all_targets(utterance: Utterance, settings: SampleSettings) -> Iterator[Target]:
    """Every question that a player's line poses, labelled or not."""
    if utterance.speaker is None:
        return
    text = utterance.text
    if settings.sti_lines == "all" or YOU.search(text):
        yield Target("sti", f"{text} (To {MASK})", utterance.addressee)
    for place, pronoun in enumerate(utterance.pronouns):
        yield Target("pcr", _masked(text, pronoun.start, pronoun.end), pronoun.player, place)
    for place, mention in enumerate(PLAYER_TAG.finditer(text)):
        yield Target("mpp", _masked(text, *mention.span()), int(mention[1]), place)


def labelled_targets(
    utterance: Utterance, settings: SampleSettings, rules: Rules = "whom"
) -> Iterator[Target]:
    """The questions whose answer is known, and is one that a model can give."""
    targets = authors_targets(utterance) if rules == "mmsi" else all_targets(utterance, settings)
    allowed = {EVERYONE: settings.everyone, NOBODY: settings.nobody, ABSENT: settings.absent}
    for target in targets:
        if target.label is not None and allowed.get(target.label, target.label >= 0):
            yield target


def _masked(text: str, start: int, end: int) -> str:
    return f"{text[:start]}{MASK}{text[end:]}"
