"""Lines with real names to utterances with Player#, and no label left in their text."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from pipeline.base.errors import Fault, notice, raise_if_any, warn
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.calls import with_nicknames
from pipeline.talk.transcripts.label_names import special_label
from pipeline.talk.transcripts.labels import SPECIAL_WORDS, pronoun_spans, take_labels
from pipeline.talk.transcripts.names import Mention, Names, is_in_one_case
from pipeline.talk.transcripts.stray_labels import check_no_stray_label
from pipeline.talk.transcripts.types import (
    ABSENT,
    EVERYONE,
    NOBODY,
    Line,
    Pronoun,
    Utterance,
    player_tag,
)
from pipeline.talk.transcripts.wordlike import WORDLIKE

# Stands for a name that cannot be given to one player.
SOMEONE = "[Someone]"
_TYPED_MARKER = re.compile(r"\[(MASK|Player\d+)\]", re.IGNORECASE)


def anonymise(
    lines: Sequence[Line], game: Game, aliases: Sequence[Alias], source: Path
) -> list[Utterance]:
    """One utterance per line, in order. `source` is the transcript, for messages."""
    any_case = is_in_one_case(lines)
    every_alias = with_nicknames(lines, game, aliases)
    if found := [f"{each.alias} as {each.player}" for each in every_alias[len(aliases) :]]:
        notice(f"{source}: read {', '.join(found)}. List anyone else of that name as a player.")
    names = Names(game, every_alias, {line.speaker for line in lines}, any_case)

    def is_name(name: str) -> bool:
        return bool(names.candidates(name)) or name.lower() in SPECIAL_WORDS

    faults: list[Fault] = []
    utterances, doubtful = [], []
    for index, line in enumerate(lines):
        with at_line(faults, source, line.number):
            # Only the roster tells some labels from words: `(to bob)`.
            unlabelled = take_labels(line, is_name)
            if check_no_stray_label(unlabelled.text, is_name):
                doubtful.append(line.number)
            utterances.append(_utterance(unlabelled, index, game, names))
    raise_if_any(faults)
    if doubtful:
        cause = f"{len(doubtful)} line(s) have a name in square brackets, read as spoken"
        fix = "A model sees it, so remove any that is a note of who was meant."
        warn(Fault(source, cause, fix, doubtful[0]))
    _warn_of_shared_names(lines, utterances, names, source)
    if not any_case:
        _warn_of_names_in_small_letters(lines, utterances, names, source)
    return utterances


def pronouns_of(line: Line) -> list[tuple[int, int]]:
    """In the order of `Utterance.pronouns`. The authors' rules also label the him of himself."""
    labelled = [(each.start, each.end) for each in line.referents]
    return sorted(dict([*pronoun_spans(line.text), *labelled]).items())


def _utterance(line: Line, index: int, game: Game, names: Names) -> Utterance:
    text = _as_plain_text(line.text)
    mentions = list(names.mentions(text))
    referents = {each.start: _referent(each.name, game, names) for each in line.referents}
    growth = [0, *accumulate(len(_tag(each)) - (each.end - each.start) for each in mentions)]
    pronouns = []
    for start, end in pronoun_spans(text):
        shift = growth[bisect(mentions, start, key=lambda mention: mention.start)]
        pronouns.append(Pronoun(start + shift, end + shift, referents.get(start)))
    speaker = names.player(line.speaker)
    return Utterance(
        game=game.name,
        index=index,
        start=line.start,
        end=line.end,
        speaker=speaker,
        speaker_name=_outsider(line.speaker, names) if speaker is None else player_tag(speaker),
        text=_tagged(text, mentions),
        addressee=_addressee(line.addressee, game, names) if line.addressee else None,
        pronouns=tuple(pronouns),
        replies_to=line.replies_to,
    )


def _as_plain_text(text: str) -> str:
    """Typed markers get round brackets, which moves no character."""
    return _TYPED_MARKER.sub(r"(\1)", text)


def _tag(mention: Mention) -> str:
    return SOMEONE if mention.player is None else player_tag(mention.player)


def _tagged(text: str, mentions: Sequence[Mention]) -> str:
    parts, reached = [], 0
    for mention in mentions:
        parts += [text[reached : mention.start], _tag(mention)]
        reached = mention.end
    return "".join([*parts, text[reached:]])


def _outsider(speaker: str, names: Names) -> str:
    """The name of a speaker who is not on the roster, unless it holds a player's: Ann's mum."""
    words = re.findall(r"[^\W\d_]+", speaker)
    gives_away = any(names.mentions(speaker)) or any(map(names.candidates, [speaker, *words]))
    return SOMEONE if gives_away or not speaker else _as_plain_text(speaker)


def _label(name: str, game: Game, names: Names, others: str) -> int:
    players = names.candidates(name)
    if len(players) == 1:
        return min(players)
    if players:
        both = " or ".join(game.players[player] for player in sorted(players))
        raise BadValue(f"the label {quoted(name)} could be {both}", "Write the whole name.")
    if (label := special_label(name)) is not None:
        return label
    raise BadValue(
        f"the label {quoted(name)} names nobody on the roster ({', '.join(game.players)})",
        f"Write one of these, {others} or Unknown, or add the spelling to aliases.csv.",
    )


def _addressee(name: str, game: Game, names: Names) -> int:
    if (label := _label(name, game, names, "Everyone, Nobody")) == ABSENT:
        fix = "Absent is for pronouns. Name a player, or write Everyone, Nobody or Unknown."
        raise BadValue(f"a line is labelled to {name}", fix)
    return label


def _referent(name: str, game: Game, names: Names) -> int:
    if (label := _label(name, game, names, "Absent")) in (EVERYONE, NOBODY):
        fix = "Name one player, or write Absent or Unknown."
        raise BadValue(f"a pronoun is labelled {name}", fix)
    return label


def _warn_of_shared_names(
    lines: Sequence[Line], utterances: Sequence[Utterance], names: Names, source: Path
) -> None:
    shared = [
        (line.number, line.text[mention.start : mention.end])
        for line, utterance in zip(lines, utterances, strict=True)
        if SOMEONE in utterance.text
        for mention in names.mentions(line.text)
        if mention.player is None
    ]
    if shared:
        number, name = shared[0]
        cause = f"{len(shared)} mention(s), such as {quoted(name)}, fit more than one player"
        fix = f"They become {SOMEONE} and give no sample. Write the whole name, or add an alias."
        warn(Fault(source, cause, fix, number))


def _warn_of_names_in_small_letters(
    lines: Sequence[Line], utterances: Sequence[Utterance], names: Names, source: Path
) -> None:
    """A model that misses the name in "Is it bob or me?" confidently answers with someone else."""
    small = {form.lower() for form in names.forms if len(form) > 2 and form.title() not in WORDLIKE}
    missed = [
        (line.number, word)
        for line, utterance in zip(lines, utterances, strict=True)
        for word in re.findall(r"[^\W\d_]+", utterance.text)
        if word in small
    ]
    if missed:
        words = ", ".join(map(quoted, list(dict.fromkeys(word for _, word in missed))[:5]))
        cause = f"{words}: read as ordinary words, as they lack a name's capital"
        fix = "Where one means a player, give it its capital, or list it as an alias (--aliases)."
        warn(Fault(source, cause, fix, missed[0][0]))
