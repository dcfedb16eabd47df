"""The rows of a text file that nobody said: a cover sheet, section headings, and page furniture."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.formats.layouts import TextBlock, TextRow
from pipeline.talk.transcripts.formats.speakers import looks_like_name

TITLE_FIELD = re.compile(
    r"(?:\w+ )?(?:date|title|time|duration|length|location|place|file|name|language|topic|subject"
    r"|participants|attendees|speakers|present|project|recording|transcript|transcriber|notes?)",
    re.IGNORECASE,
)
_LINE_NUMBER = re.compile(r"\(?(\d{1,6})[.)]?(?: |$)")
# A sentence may also end in a label, a note in brackets or f4's time stamp.
_FINISHED = re.compile(r"(?:[.?!…。？！؟।]\W{0,3}(?:\([^()]*\))?|[\]–—]|--|\d#)$")
# Teams, Otter and Google Meet sign a file in the user's language, and most languages share this
# stem: "Ann ha detenido la transcripción". Meet also writes "Meeting ended after 00:02:10".
_SIGNATURE = re.compile(r"(?i)tran?s[ck]r[iy]|транскри|文字起こし|[转听]录|\d\d:\d\d:\d\d\W*$")
# Words that people say, and that a heading seldom has.
_SPOKEN = re.compile(
    r"(?i)^(?:and|but|so|or|then|well|yes|yeah|no|ok|okay|oh|um|uh|thanks)\b"
    r"|\b(?:i|me|my|we|you|your|he|she|him|her|they|it)\b"
)
_FOOTER_ROWS = 3
_LONGEST_HEADING_WORDS = 12
_PUNCTUATED_SHARE = 0.7  # of the turns, in a file whose punctuation can be relied on


def without_line_numbers(rows: list[TextRow]) -> tuple[list[TextRow], list[TextRow]]:
    """The rows of `12. Ann: words` without their numbers, and the pages' headers and footers.

    The count may start again on each page. Where every line is counted, and not only every turn,
    a row with no number is not speech.
    """
    found = {row.number: match for row in rows if (match := _LINE_NUMBER.match(row.text))}
    counted = set()
    for (above, earlier), (number, later) in pairwise(found.items()):
        if int(later[1]) == int(earlier[1]) + 1:
            counted |= {above, number}
    if 2 * len(counted) <= max(sum(":" in row.text for row in rows), len(rows) // 4):
        return rows, []
    bare = [TextRow(n, found[n].string[found[n].end() :]) for n in sorted(counted)]
    bare = [row for row in bare if row.text]
    others = [row for row in rows if row.number not in counted]
    continuing = sum(row.text[0].islower() and ":" not in row.text for row in bare)
    starts = sum(found[row.number][1] == "1" for row in bare)
    if len(bare) > len(others) and (10 * continuing > len(bare) or starts > 1):
        speech = [row for row in others if _LINE_NUMBER.match(row.text) and ":" in row.text]
        return sorted(bare + speech), sorted(set(others) - set(speech))
    return sorted(bare + others), []


def cover_sheet(blocks: Sequence[TextBlock], has_title: bool) -> Sequence[TextBlock]:
    """The first blocks, where they are fields such as `Narrator: Ann Lee` and not sentences."""
    counts = Counter(name_key(block.heading.name) for block in blocks)
    opening = _opening_paragraph(blocks) if has_title else []
    is_list = not any(_FINISHED.search(block.text) for block in opening)
    fields = []
    for place, block in enumerate(blocks):
        speaks_once = counts[name_key(block.heading.name)] == 1
        holds_a_name = is_full_name(block.heading.text or "")
        is_listed = is_list and place < len(opening)
        if block.heading.start or not (speaks_once or holds_a_name or is_listed):
            break
        if holds_a_name or not _FINISHED.search(block.text):
            fields.append(place)
    if not fields or len(fields) + has_title < 2:
        return []
    talk = blocks[fields[-1] + 1 :]
    has_speakers = any(counts[name_key(block.heading.name)] > 1 for block in talk)
    are_names = all(is_full_name(blocks[place].heading.text or "") for place in fields)
    is_cover = has_speakers and (are_names or _are_sentences([block.text for block in talk]))
    return blocks[: fields[-1] + 1] if is_cover else []


def _opening_paragraph(blocks: Sequence[TextBlock]) -> Sequence[TextBlock]:
    """The blocks above the first empty line, if there are several."""
    for count, (above, block) in enumerate(pairwise(blocks), 1):
        if block.number > (above.rows[-1] if above.rows else above).number + 1:
            return blocks[:count] if count > 1 else []
    return []


def is_full_name(text: str) -> bool:
    words = text.split()
    are_capitalised = all(word.lstrip("(")[:1].isupper() for word in words)
    return (
        len(words) > 1 and are_capitalised and looks_like_name(text) and not _FINISHED.search(text)
    )


def signature(block: TextBlock, blocks: Sequence[TextBlock]) -> list[TextRow]:
    """What a program added below this block's words. Google Meet adds a disclaimer under it."""
    is_last = block is blocks[-1]
    rows = block.later_rows[-_FOOTER_ROWS if is_last else -1 :]
    # Whatever the language, Teams ends with the full name of whoever stopped the transcription.
    names = {each.heading.name for each in blocks} if is_last else set()
    signers = tuple(f"{name} " for name in names if is_full_name(name))
    for place, row in enumerate(rows):
        continues = any(below.text[0].islower() for below in rows[place:])
        is_signed = _SIGNATURE.search(row.text) or row.text.startswith(signers)
        if is_signed and not (continues or _FINISHED.search(row.text)):
            return rows[place:]
    return []


def section_headings(blocks: Sequence[TextBlock]) -> tuple[list[TextRow], list[TextRow]]:
    """The rows that head a section, and those that may instead be a sentence that was cut off.

    A heading follows a finished sentence, stands above the next speaker, and is no sentence itself.
    It is certain if its capitals show it, or if the file's turns keep to one row each and it does
    not read as speech.
    """
    found = [_unfinished_ending(block) for block in blocks]
    pairs = list(zip(blocks, found, strict=True))
    if not _are_sentences(["." if rows else block.text for block, rows in pairs]):
        return [], []
    longer = sum(len(block.later_rows) > len(rows) for block, rows in pairs)
    certain, doubtful = [], []
    for block, rows in pairs:
        is_styled = all(_is_styled_as_heading(row.text, block.text) for row in rows)
        is_spoken = any(_SPOKEN.search(row.text) for row in rows)
        if is_styled or (10 * longer <= len(blocks) and not is_spoken):
            certain += rows
        else:
            doubtful += rows
    return certain, doubtful


def _unfinished_ending(block: TextBlock) -> list[TextRow]:
    """The short rows that end a block, below its last finished sentence."""
    texts = [block.heading.text or "", *(row.text for row in block.rows)]
    for count, text in enumerate(reversed(texts)):
        if _FINISHED.search(text):
            return block.rows[len(block.rows) - count :]
        is_heading = re.match(r"[^(\[].*[^,;-]$", text) and not text[0].islower()
        if not is_heading or len(text.split()) > _LONGEST_HEADING_WORDS:
            break
    return []


def _is_styled_as_heading(text: str, talk: str) -> bool:
    is_capitalised = text.istitle() or (text.isupper() and not talk.isupper())
    return text.startswith(("# ", "##", "**")) or (is_capitalised and len(text) > 10)


def _are_sentences(texts: Sequence[str]) -> bool:
    return sum(bool(_FINISHED.search(text)) for text in texts) >= _PUNCTUATED_SHARE * len(texts)
