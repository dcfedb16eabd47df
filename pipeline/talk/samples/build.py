"""Targets with their context."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from pipeline.corpus.types import Game, Rules
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.samples.targets import all_targets, labelled_targets
from pipeline.talk.samples.types import TASKS, Sample, Target, Turn
from pipeline.talk.transcripts.types import Utterance


def build_samples(
    games: Sequence[Game],
    utterances: Iterable[Utterance],
    settings: SampleSettings,
    rules: Rules = "whom",
    *,
    context_rules: Rules | None = None,
    tasks: Collection[str] = TASKS,
    unlabelled_too: bool = False,
) -> list[Sample]:
    """In order of game, then line, then place in the line. `context_rules` default to `rules`."""

    def targets_of(line: Utterance) -> list[Target]:
        if unlabelled_too:
            return list(all_targets(line, settings, tasks))
        return [each for each in labelled_targets(line, settings, rules) if each.task in tasks]

    by_game = defaultdict(list)
    for utterance in utterances:
        by_game[utterance.game].append(utterance)
    return [
        sample
        for game in games
        for sample in _game_samples(
            game, by_game[game.name], settings, context_rules or rules, targets_of
        )
    ]


def _game_samples(
    game: Game,
    lines: Sequence[Utterance],
    settings: SampleSettings,
    rules: Rules,
    targets_of: Callable[[Utterance], list[Target]],
) -> Iterator[Sample]:
    turns = [Turn(line.speaker, line.speaker_name, line.text, line.start) for line in lines]
    for index, line in enumerate(lines):
        targets = targets_of(line)
        if line.speaker is None or not targets:
            continue
        before, after = _context_rows(lines, index, settings, rules)
        for target in targets:
            yield Sample(
                game=game.name,
                task=target.task,
                line=line.index,
                place=target.place,
                players=len(game.players),
                speaker=line.speaker,
                start=line.start,
                end=line.end,
                text=target.text,
                label=target.label,
                before=tuple(turns[row] for row in before),
                after=tuple(turns[row] for row in after),
            )


def _context_rows(
    lines: Sequence[Utterance], index: int, settings: SampleSettings, rules: Rules
) -> tuple[Sequence[int], Sequence[int]]:
    first, last = index - settings.context_before, index + settings.context_after
    if settings.online:
        # An earlier line can still hold later words: speech overlaps, and clocks step back.
        now, earlier = _last_moment(lines[index]), range(max(first, 0), index)
        return [row for row in earlier if math.isnan(now) or _last_moment(lines[row]) <= now], []
    # The authors slide the context at a transcript's ends. A one-sided context must not slide,
    # or it would take lines from the side that was switched off.
    if rules == "mmsi" and settings.context_before and settings.context_after:
        first, last = first - max(last - len(lines) + 1, 0), last + max(-first, 0)
    return range(max(first, 0), index), range(index + 1, min(last + 1, len(lines)))


def _last_moment(line: Utterance) -> float:
    return line.start if line.end is None else line.end
