"""Text in which each utterance has a heading with its time."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import Fault
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.formats.layouts import (
    LAYOUTS,
    NAMELESS,
    OWN,
    TIME_FIRST,
    Heading,
    Layout,
    TextBlock,
    TextRow,
    is_prose,
    without_false_name,
    without_markdown,
)
from pipeline.talk.transcripts.formats.speakers import looks_like_name, split_prefix
from pipeline.talk.transcripts.formats.turns import EXAMPLE, TextBlocks
from pipeline.talk.transcripts.formats.unspoken import TITLE_FIELD, is_full_name

_BROKEN_HEADING = re.compile(r"[^:]{1,60}[(\[]-?\d[\w:.,; ]{0,15}[)\]]:|[^:]{1,60}\(\d+:\d+:? ")
_MAY_BE_A_HEADING = re.compile(r"[A-Z][\w.'-]*(?: [A-Z\d][\w.'-]*)?: |[(\[#]?\d+[:.]\w")
_BEFORE_A_TIME = re.compile(r" ?[(\[:]| (?=\S{0,9}\d[:\d]|\S{0,9}:\S)")
_LONGEST_PARAGRAPH_SECONDS = 120
_Scanned = list[tuple[TextRow, Heading | None]]


def timed_turns(
    path: Path, rows: Sequence[TextRow], layout: Layout, faults: list[Fault]
) -> TextBlocks:
    scanned = list(layout.scan(rows))
    speakers = Counter(name_key(each.name) for _, each in scanned if each and each.name)
    headings = _true_headings(scanned, layout, speakers)
    prefixes = Counter(
        parts[0] for row in rows if (parts := split_prefix(without_markdown(row.text)))
    )
    untimed_speakers = {
        name
        for name, count in prefixes.items()
        if name_key(name) in speakers
        or (count > 1 and looks_like_name(name) and not TITLE_FIELD.fullmatch(name))
    }
    turns = TextBlocks(path)
    for (row, candidate), heading in zip(scanned, headings, strict=True):
        with at_line(faults, path, row.number):
            if heading and _took_words_for_a_name(row, heading, turns, speakers):
                turns.add_words(row)
                heading = replace(heading, name="")
            if heading:
                turns.found.append(TextBlock(row.number, heading))
                continue
            text = without_markdown(row.text)
            name, words = split_prefix(text) or ("", "")
            if name in untimed_speakers and _is_untimed_turn(words, turns):
                turns.found.append(TextBlock(row.number, Heading(name, text=words)))
                continue
            if turns.found or not is_full_name(words):  # a cover sheet may say who a speaker is
                _check_is_only_words(text, speakers, is_title=not turns.found)
            is_doubtful = candidate or _MAY_BE_A_HEADING.match(text) or _is_damaged(text, speakers)
            turns.add_words(row, bool(is_doubtful))
    if len(turns.found) > 1 and _is_title(turns.found[0], turns.found[1], speakers):
        title = turns.found.pop(0)
        turns.skipped += [row for row in rows if title.number <= row.number < turns.found[0].number]
    # Rev's `PART 1 OF 4 ENDS [00:23:04]` has a time, but no words and a name that never speaks.
    markers = {
        turn.number
        for turn in turns.found
        if turn.heading.text is None
        and not turn.rows
        and speakers[name_key(turn.heading.name)] == 1
    }
    turns.skipped += [row for row in rows if row.number in markers]
    turns.found = [turn for turn in turns.found if turn.number not in markers]
    turns.set_aside_unspoken()
    _carry_names(turns.found, layout)
    return turns


def _true_headings(
    scanned: _Scanned, layout: Layout, speakers: Counter[str]
) -> list[Heading | None]:
    """Drop the sentences that only look like headings, and add headings in other layouts."""
    words_follow = 2 * sum(bool(each and each.text) for _, each in scanned) > speakers.total()
    headings: list[Heading | None] = []
    for row, heading in scanned:
        if heading and layout is TIME_FIRST:
            heading = without_false_name(heading, speakers)
        if heading is None or _is_sentence(heading, layout, speakers, words_follow):
            heading = _in_another_layout(row, speakers)
        headings.append(heading)
    # A time with no name opens a paragraph if it lies between the headings around it.
    following: list[Heading | None] = []
    later = None
    for heading in reversed(headings):
        following.append(later)
        later = heading or later
    earlier = Heading(start="0:00") if words_follow else None
    for index, later in enumerate(reversed(following)):
        if earlier and not headings[index] and layout not in (OWN, TIME_FIRST):
            found = NAMELESS.heading([scanned[index][0]])
            if found and bool(found.text) <= words_follow and _is_between(earlier, found, later):
                headings[index] = found
        earlier = headings[index] or earlier
    return headings


def _is_sentence(
    heading: Heading, layout: Layout, speakers: Counter[str], words_follow: bool
) -> bool:
    if heading.height > 1:
        return False
    if layout.mixes or not heading.name or heading.text is None:
        return is_prose(heading, speakers, words_follow)
    # With no colon to mark it, a name has to look like one.
    return is_prose(replace(heading, text=None), speakers)


def _in_another_layout(row: TextRow, speakers: Counter[str]) -> Heading | None:
    """A heading in another layout counts if its speaker is known, or if the layout is plain."""
    for layout in LAYOUTS:
        heading = layout.heading([row]) if layout.mixes else None
        if heading and heading.name and not is_prose(heading, speakers):
            # A row that holds only a name and a time may have been counted as a speaker itself.
            is_plain = layout in (OWN, TIME_FIRST) and heading.text is not None
            if is_plain or speakers[name_key(heading.name)] > (heading.text is None):
                return heading
    return None


def _whole_seconds(heading: Heading) -> int:
    """The start, for comparing. Unlike `parse_time`, this accepts an invalid time."""
    fields = re.split("[:;]", re.split("[.,]", heading.start)[0])[:3]
    return sum(int(field[:9]) * 60**place for place, field in enumerate(reversed(fields)))


def _is_between(earlier: Heading, heading: Heading, later: Heading | None) -> bool:
    first = _whole_seconds(earlier)
    last = _whole_seconds(later) if later else first + _LONGEST_PARAGRAPH_SECONDS
    return first <= _whole_seconds(heading) <= last


def _took_words_for_a_name(
    row: TextRow, heading: Heading, turns: TextBlocks, speakers: Counter[str]
) -> bool:
    """The row above a time is no name if it is all that the speaker before has said."""
    is_above_time = heading.height == 2 and row.text.startswith(heading.name)
    is_rare = speakers[name_key(heading.name)] == 1
    return is_above_time and is_rare and bool(turns.found) and not turns.found[-1].text


def _is_untimed_turn(words: str, turns: TextBlocks) -> bool:
    """Whether the words after a speaker's colon are a turn that was given no time stamp."""
    if re.match(r"\W*\d|$", words):  # this may be a damaged time
        return False
    if not turns.found:
        return not is_full_name(words)
    return bool(turns.found[-1].heading.text or turns.found[-1].rows)


def _carry_names(turns: list[TextBlock], layout: Layout) -> None:
    """A time with no name begins another paragraph by the same speaker."""
    speaker = ""
    for turn in turns:
        is_paragraph = (turn.rows and not turn.heading.text) or layout.heights != (1,)
        speaker = turn.heading.name or (speaker if is_paragraph else "")
        turn.heading = replace(turn.heading, name=speaker)


def _is_title(first: TextBlock, second: TextBlock, speakers: Counter[str]) -> bool:
    """`Weekly Sync 10:30` has a name that never speaks again, and a later time than the next."""
    if first.heading.text is not None or speakers[name_key(first.heading.name)] != 1:
        return False
    return _whole_seconds(first.heading) > _whole_seconds(second.heading)


def _is_damaged(text: str, speakers: Counter[str]) -> bool:
    """Whether the row is a speaker's name alone, or a name beside a damaged time."""
    name, *rest = _BEFORE_A_TIME.split(text.lstrip("[(")[:200], maxsplit=1)
    after_time = re.fullmatch(r"\W?(?=\S{0,9}\d)[\w:.,]{1,15}\W{1,4}([^:]{1,100})(?::.*)?", text)
    names = [name.rstrip("]"), after_time[1] if after_time else ""]
    has_time = not rest or bool(re.search(r"\d", text[:120]))
    return has_time and any(name_key(each) in speakers for each in names)


def _check_is_only_words(text: str, speakers: Counter[str], is_title: bool) -> None:
    name, colon, _ = text.partition(":")
    if colon and name_key(name) in speakers:
        raise BadValue(f"this line by {name} has no time that whom can read", EXAMPLE)
    name = re.split(r"[(\[]", name)[0]
    is_broken = _BROKEN_HEADING.match(text) and not (is_title and not looks_like_name(name))
    if is_broken or (name_key(name) in speakers and re.match(r"[^:]*[)\]]:", text)):
        raise BadValue(f"the time in {quoted(text)} cannot be read", EXAMPLE)
