"""Joining the authors' plain and labelled transcripts into one, by their loader's rules."""

import re
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, refuse, warn
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.corpus.types import Game
from pipeline.talk.samples.mmsi import has_you, pronoun_in
from pipeline.talk.transcripts.mmsi import (
    GROUP_LABELS,
    AuthorsRow,
    Spelling,
    check_player,
    check_tags,
    read_rows,
)
from pipeline.talk.transcripts.types import PLAYER_TAG, Pronoun

_PLAYER = re.compile(r"Player(\d{1,9})")
_BRACKET = re.compile(r"\[(.*?)\]")


def joined_transcript(plain_file: Path, labelled_file: Path, game: Game) -> str:
    """The plain file's words with the labelled file's labels, and real names."""
    plain_rows, labelled_rows = read_rows(plain_file), read_rows(labelled_file)
    _check_same_lines(plain_rows, labelled_rows, plain_file, labelled_file)
    spelling = Spelling(game.players)
    faults: list[Fault] = []
    lines = []
    for plain, labelled in zip(plain_rows, labelled_rows, strict=True):
        with at_line(faults, plain_file, plain.number):
            check_tags(f"{plain.speaker} {plain.text}", game)
        if re.match(r"\s*\[Player.*\s\[Player", plain.speaker):
            cause = "the authors make an MPP sample of this second speaker, and whom does not"
            warn(Fault(plain_file, cause, "The first is taken as the speaker.", plain.number))
        with at_line(faults, labelled_file, labelled.number):
            lines.append(_joined_line(plain, labelled, game, spelling))
            if difference := _difference(plain, labelled):
                cause = f"{difference} in line {plain.number} of the plain transcript"
                fix = "Its labels were read by word number, as the authors do; check them."
                warn(Fault(labelled_file, cause, fix, labelled.number))
    raise_if_any(faults)
    return "".join(lines)


def _joined_line(plain: AuthorsRow, labelled: AuthorsRow, game: Game, spelling: Spelling) -> str:
    is_player = PLAYER_TAG.match(plain.speaker.lstrip())
    text = spelling.named(plain.text, _referents(plain, labelled, game) if is_player else ())
    if is_player and (addressee := _addressee(plain, labelled, game)):
        text += f" [To {addressee}]"
    return f"{spelling.named(plain.speaker)} ({plain.time}): {text}\n"


def _addressee(plain: AuthorsRow, labelled: AuthorsRow, game: Game) -> str | None:
    brackets = _BRACKET.findall(labelled.text)
    if not brackets or not labelled.text.rstrip().endswith("]"):
        return None
    words = brackets[-1].split()
    # The authors take a line that merely ends in a name for a label, but only where it has "you".
    if not has_you(plain.text) and labelled.text.split()[-1:] == plain.text.split()[-1:]:
        return None
    valid = {f"Player{player}" for player in range(len(game.players))}
    if sum(word in valid for word in words) == 1:
        return game.players[_first_player(brackets[-1], game)]
    return next((label for label in GROUP_LABELS if words == ["To", label]), None)


def _referents(plain: AuthorsRow, labelled: AuthorsRow, game: Game) -> list[Pronoun]:
    labels = labelled.text.split()
    referents = []
    for index, word in enumerate(re.finditer(r"\S+", plain.text)):
        if (pronoun := pronoun_in(word[0])) is None:
            continue
        if index >= len(labels):
            cause = f"it has {len(labels)} words, and ends before {quoted(word[0])}"
            raise BadValue(cause, f"Give it the words of line {plain.number} of the plain file.")
        if "Player" in labels[index]:
            start = word.start() + _find(pronoun, word[0])
            player = _first_player(labels[index], game)
            referents.append(Pronoun(start, start + len(pronoun), player))
    return referents


def _find(pronoun: str, word: str) -> int:
    return next(i for i in range(len(word)) if word[i:].lower().startswith(pronoun))


def _first_player(label: str, game: Game) -> int:
    if not (match := _PLAYER.search(label)):
        raise BadValue(f"the label {quoted(label)} has no number", "Write it like [Player0].")
    check_player(int(match[1]), game)
    return int(match[1])


def _check_same_lines(
    plain_rows: list[AuthorsRow],
    labelled_rows: list[AuthorsRow],
    plain_file: Path,
    labelled_file: Path,
) -> None:
    """After a lost or added line every label is another line's, so only the first is named."""
    fix = "Give both files the same lines in the same order."
    same_length = len(plain_rows) == len(labelled_rows)
    counts = "" if same_length else f" ({len(labelled_rows)} lines against {len(plain_rows)})"
    for plain, labelled in zip(plain_rows, labelled_rows, strict=False):
        other_words = _word_difference(plain, labelled) is not None
        other_heading = _heading(plain) != _heading(labelled)
        if (other_words and other_heading) or (counts and (other_words or other_heading)):
            cause = f"this does not line up with line {plain.number} of {plain_file}{counts}"
            raise refuse(labelled_file, cause, fix, labelled.number)
    if not same_length:
        file, rows = max(
            (plain_file, plain_rows), (labelled_file, labelled_rows), key=lambda pair: len(pair[1])
        )
        extra = rows[min(len(plain_rows), len(labelled_rows))]
        cause = f"the plain and labelled transcripts do not line up: the other ends here{counts}"
        raise refuse(file, cause, fix, extra.number)


def _heading(row: AuthorsRow) -> str:
    return f"{row.speaker} ({row.time})"


def _difference(plain: AuthorsRow, labelled: AuthorsRow) -> str | None:
    if _heading(plain) != _heading(labelled):
        return f"{quoted(_heading(labelled))} does not line up with {quoted(_heading(plain))}"
    return _word_difference(plain, labelled)


def _word_difference(plain: AuthorsRow, labelled: AuthorsRow) -> str | None:
    """The first place where the words differ by more than a label."""
    words, labels = plain.text.split(), labelled.text.split()
    for word, label in zip(words, labels, strict=False):
        is_labelled = "[" in label and (pronoun_in(word) or label.startswith(word))
        if word != label and not is_labelled:
            return f"{quoted(label)} does not line up with {quoted(word)}"
    rest = " ".join(labels[len(words) :])
    if len(labels) < len(words) or (rest and not rest.endswith("]")):
        return f"its {len(labels)} words do not line up with the {len(words)}"
    return None
