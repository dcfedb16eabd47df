"""Lines as WebVTT and SRT."""

import html
from collections.abc import Sequence

from pipeline.base.text.numbers import format_clock
from pipeline.talk.transcripts.formats.speakers import looks_like_name, split_prefix
from pipeline.talk.transcripts.formats.subtitles import (
    BROKEN_TIMING,
    ENTITY,
    MARKUP,
    OWN_NOTE,
    VOICE,
)
from pipeline.talk.transcripts.labels import labelled_text
from pipeline.talk.transcripts.replies import reply_cells
from pipeline.talk.transcripts.timing import display_ends
from pipeline.talk.transcripts.types import Answer, Line


def render_vtt(lines: Sequence[Line], answers: Sequence[Answer] = ()) -> str:
    shown: dict[int, list[str]] = {}
    for answer in answers:
        text = lines[answer.line].text
        about = text[slice(*answer.pronoun)] if answer.pronoun else "to"
        if answer.sentence:
            about = f"“{text[slice(*answer.sentence)]}” to"
        note = f"{about} → {answer.predicted or '?'} ({answer.confidence:.0%})"
        shown.setdefault(answer.line, []).append(note)
    for index, reply in {each.line: each.reply for each in answers if each.reply}.items():
        if target := reply_cells(lines[index], reply)["replies_to"]:
            shown[index].append(f"replies to cue {target}")
        shown[index].append(f"answered {reply.answered:.0%}")
    blocks = ["WEBVTT", OWN_NOTE]
    ends = display_ends(lines)
    # The format wants cues in order of start, and a name in every voice.
    for index, line in sorted(enumerate(lines), key=lambda pair: pair[1].start):
        text = _escaped(labelled_text(line))
        if line.speaker:
            text = f"<v {_escaped(line.speaker)}>{text}</v>"
        else:
            text = f"<c>{_as_entities(text, ':：') if split_prefix(text) else text}</c>"
        rows = [str(index + 1), _timing(line.start, ends[index]), text]
        if index in shown:
            rows.append(f"<c.predicted>{_escaped('; '.join(shown[index]))}</c>")
        blocks.append("\n".join(rows))
    return "\n\n".join(blocks) + "\n"


def render_srt(lines: Sequence[Line]) -> str:
    all_named = all(line.speaker for line in lines)
    blocks = []
    for count, (line, end) in enumerate(zip(lines, display_ends(lines), strict=True), 1):
        name, text = _escaped_for_srt(line.speaker), _escaped_for_srt(labelled_text(line))
        if not name:
            text = _as_entities(text, ":：") if split_prefix(text) else text
        elif all_named and looks_like_name(name) and split_prefix(f"{name}: ") == (name, ""):
            text = f"{name}: {text}"
        else:
            text = f"[{_as_entities(name, '[]')}]: {text}"
        blocks.append(f"{count}\n{_timing(line.start, end).replace('.', ',')}\n{text.rstrip()}\n")
    return "\n".join(blocks)


def _timing(start: float, end: float) -> str:
    return f"{format_clock(start)} --> {format_clock(max(end, start + 0.001))}"


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("{\\", "&#123;\\")


def _escaped_for_srt(text: str) -> str:
    """SRT players show entities as they stand, so only what would be misread is escaped."""
    text = ENTITY.sub(lambda match: f"&amp;{match[0][1:]}", text)
    if MARKUP.search(text) or VOICE.search(text) or BROKEN_TIMING.match(text) or "-->" in text:
        return _as_entities(text, "<>{")
    return text


def _as_entities(text: str, characters: str) -> str:
    return text.translate({ord(character): f"&#{ord(character)};" for character in characters})
