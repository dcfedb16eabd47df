"""Text in which each utterance has a name, and times stand apart or are absent."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import Fault, warn
from pipeline.base.text.numbers import CLOCK
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.formats.layouts import (
    LAYOUTS,
    NAMELESS,
    Heading,
    TextBlock,
    TextRow,
    without_markdown,
)
from pipeline.talk.transcripts.formats.speakers import is_name_alone, looks_like_name, split_prefix
from pipeline.talk.transcripts.formats.turns import TextBlocks
from pipeline.talk.transcripts.formats.unspoken import TITLE_FIELD

# f4 and MAXQDA end a paragraph with the time at which it ends.
_F4_STAMP = re.compile(rf" ?#({CLOCK})-(\d)#")
_CLOSING_STAMP = re.compile(rf" ?[(\[]({CLOCK})[)\]]$")
# With no full stop, "A man came" is only a sentence. "A. Lee: words" is by someone called A. Lee.
_QUESTION_OR_ANSWER = re.compile(r"([QA])([.:]|(?! [a-z]))(?! [A-Z][\w'-]*:) ")
_EXAMINER = re.compile(r"\(?(?:BY|By(?= M[rs]+\. )) ([A-Z][\w.' -]{1,60}?)(?::\)?|\):?)(?: |$)")
# A file with fewer turns than this share of its rows is prose that has a colon here and there.
_FEWEST_TURNS_A_ROW = 0.05


def named_turns(path: Path, rows: Sequence[TextRow]) -> TextBlocks | None:
    """None where the rows name no speakers. A turn with no time has an empty `start`."""
    rows = _with_examination_marked(rows)
    headings = _prefixes(rows)
    if sum(map(bool, alone := _names_alone(rows))) > 2 * sum(map(bool, headings)):
        headings = alone
    named = sum(map(bool, headings))
    if named < min(2, len(rows)) or named < _FEWEST_TURNS_A_ROW * len(rows):
        return None
    stamps = _stamps(rows, headings)
    speakers = {name_key(heading.name) for heading in headings if heading}
    turns, stamp = TextBlocks(path), Heading()
    for row, heading, found in zip(rows, headings, stamps, strict=True):
        if found:
            stamp = found
            heading = found if found.name else None
        if heading:
            turns.found.append(
                TextBlock(row.number, replace(heading, start=stamp.start, end=stamp.end))
            )
        elif stamp.start and turns.found and (not found or found.text):
            name, text = turns.found[-1].heading.name, found.text if found else row.text
            turns.found.append(TextBlock(row.number, replace(stamp, name=name, text=text)))
        elif found and not found.text:
            continue
        else:
            turns.add_words(row, _may_open_a_turn(row.text, speakers))
            continue
        stamp = Heading()
    turns.set_aside_unspoken()
    if not any(stamps):
        _use_closing_stamps(turns)
    return turns


def _with_examination_marked(rows: Sequence[TextRow]) -> Sequence[TextRow]:
    """A court's `Q. words` and `A. words` become `[Q]: words`. `BY MS. LEE:` says who Q is."""
    marked = []
    questioner, full_stop, answers = "Q", None, 0
    is_answer_due = False
    for row in rows:
        if by := _EXAMINER.match(row.text):
            questioner, row = by[1], TextRow(row.number, row.text[by.end() :])
        if (match := _QUESTION_OR_ANSWER.match(row.text)) and match[1] == "Q":
            full_stop, is_answer_due = match[2], True
            words = row.text[match.end() :]
            if by := _EXAMINER.match(words):
                questioner, words = by[1], words[by.end() :]
            row = TextRow(row.number, f"[{questioner}]: {words}")
        elif match and match[2] == full_stop and (is_answer_due or full_stop):
            answers, is_answer_due = answers + 1, False
            row = TextRow(row.number, f"[A]: {row.text[match.end() :]}")
        marked += [row] if row.text else []
    return marked if answers else rows


def _may_open_a_turn(text: str, speakers: set[str]) -> bool:
    """A speaker's name with its colon lost or mistyped, or a colon with its name lost."""
    words = re.sub(r"[*;]", "", text[:200]).split()
    has_name = any(name_key(" ".join(words[:count])) in speakers for count in range(1, 5))
    return has_name or bool(split_prefix(text)) or text.lstrip("*").startswith(":")


def _prefixes(rows: Sequence[TextRow]) -> list[Heading | None]:
    """`Ann: words`. A prefix that occurs once must look like the others, and not like a title's."""
    found = [split_prefix(without_markdown(row.text)) for row in rows]
    counts = Counter(name_key(parts[0]) for parts in found if parts)
    small = sum(parts[0][0].islower() for parts in found if parts)
    headings: list[Heading | None] = []
    for row, parts in zip(rows, found, strict=True):
        name, words = parts or ("", "")
        is_marked = bool(name) and row.text.startswith(f"[{name}]")
        is_speaker = (
            is_marked
            or counts[name_key(name)] > 1
            or (
                looks_like_name(name)
                and not TITLE_FIELD.fullmatch(name)
                and (not name[0].islower() or 2 * small >= counts.total())
            )
        )
        is_link = words.startswith("//")
        headings.append(Heading(name, text=words) if is_speaker and not is_link else None)
    return headings


def _names_alone(rows: Sequence[TextRow]) -> list[Heading | None]:
    """A name on a row of its own: one that recurs, or that opens a block as those do."""
    names = [without_markdown(row.text) for row in rows]
    counts = Counter(
        name for name in names if not re.search(r"\d:\d", name) and is_name_alone(name)
    )
    numbers = {row.number for row in rows}
    opens = [row.number - 1 not in numbers and row.number + 1 in numbers for row in rows]
    has_blocks = 4 * sum(opens) > sum(count for count in counts.values() if count > 1) > 0
    headings: list[Heading | None] = []
    for name, opens_block in zip(names, opens, strict=True):
        is_name = (opens_block and name in counts) if has_blocks else counts[name] > 1
        headings.append(Heading(name) if is_name and not (headings and headings[-1]) else None)
    return headings


def _stamps(rows: Sequence[TextRow], headings: list[Heading | None]) -> list[Heading | None]:
    """The time that each row gives: alone, or in the heading of one of the speakers."""
    speakers = {name_key(heading.name) for heading in headings if heading}
    stamps = [_stamp(row, speakers) for row in rows]
    # One bare `10:30` is more likely the end of a wrapped sentence, or a recording's length.
    found = [row.text for row, stamp in zip(rows, stamps, strict=True) if stamp]
    is_doubtful = len(found) == 1 and re.fullmatch(r"\d+:\d\d", found[0])
    return [None] * len(rows) if is_doubtful else stamps


def _stamp(row: TextRow, speakers: set[str]) -> Heading | None:
    for layout in LAYOUTS[:4]:
        heading = layout.heading([row])
        if heading and heading.text is not None and name_key(heading.name) in speakers:
            return heading
    heading = NAMELESS.heading([row])
    if heading and heading.text and row.text[0] in "[(":
        name, words = split_prefix(heading.text) or ("", heading.text)
        return replace(heading, name=name, text=words) if looks_like_name(name) else heading
    return heading if heading and not heading.text else None


def _use_closing_stamps(turns: TextBlocks) -> None:
    """Each turn starts at the stamp that ends the one above, and the first with the recording."""
    texts = [_F4_STAMP.sub(r" [\1.\2]", turn.text) for turn in turns.found]
    is_f4 = any(_F4_STAMP.search(turn.text) for turn in turns.found)
    ends = [_CLOSING_STAMP.search(text) for text in texts]
    if not is_f4 and 2 * sum(map(bool, ends)) <= len(ends):
        return
    if not is_f4:
        cause = "the time after each utterance was read as its end, and as the start of the next"
        warn(Fault(turns.path, cause, "If it is the start, put it before the words."))
    start = "0:00"
    for turn, end in zip(turns.found, ends, strict=True):
        words = _F4_STAMP.sub("", turn.text) if is_f4 else _CLOSING_STAMP.sub("", turn.text)
        turn.heading = Heading(turn.heading.name, start, end[1] if end else "", words)
        turn.rows = []
        start = end[1] if end else ""
