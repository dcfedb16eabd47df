"""WebVTT and SRT, as Teams, Zoom and WhisperX write them."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline.base.errors import Fault, raise_if_any, warn
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.numbers import CLOCK, format_clock, parse_time
from pipeline.base.text.text import read_lines, tidy
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.formats.speakers import looks_like_name, speakers_among, split_prefix
from pipeline.talk.transcripts.labels import labelled_text, make_line
from pipeline.talk.transcripts.timing import display_ends
from pipeline.talk.transcripts.types import Guess, Line

_TIMING = re.compile(rf"({CLOCK}) ?--> ?({CLOCK})(?: .*)?")
_BROKEN_TIMING = re.compile(
    r"-?\d[\w:.,;]* ?[-–—]+>|\S* ?--> ?\d+:\d|(?:\d[\d:]{3,9}[.,]\d{3}\W*){2}$"
)
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?: |$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?: ([^<>]*))?>")
# Only the tags of these formats go. Any other, such as a typed <mask>, is text.
_MARKUP = re.compile(
    rf"</?(?:[biuvc]|ruby|rt)(?:\.[^\s<>]*)?>|</?(?:font|lang)(?: [^<>]*)?>|<{CLOCK}>"
    r"|\{\\an?\d+\}",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8});")
_PREDICTION = re.compile(r"<c\.predicted>[^<]*(?:</c>)?")


@dataclass
class _Cue:
    number: int
    timing: str
    rows: list[str] = field(default_factory=list)


def looks_like_subtitles(first_rows: Sequence[str]) -> bool:
    """For subtitles that were saved as .txt, and Teams's text export."""
    return any(
        row.startswith("WEBVTT") or re.fullmatch(f"{CLOCK} --> {CLOCK}", row) for row in first_rows
    )


def read(path: Path) -> list[Line]:
    faults: list[Fault] = []
    cues = _cues(path, faults)
    if predicted := [cue for cue in cues if _PREDICTION.search(" ".join(cue.rows))]:
        cause = "its predictions are not read as labels, even where they were edited"
        fix = "Type labels into the words, as [To Bob] and he[Cy], or correct a CSV or ELAN file."
        warn(Fault(path, cause, fix, predicted[0].number))
        for cue in predicted:
            cue.rows = [_PREDICTION.sub("", " ".join(cue.rows))]
    cues = _names_from_first_rows(cues)
    speakers = speakers_among(_unmarked(row) for cue in cues for row in cue.rows[:1])
    lines = []
    for cue in cues:
        with at_line(faults, path, cue.number):
            start, end = _times(cue.timing)
            has_voice = any(map(_VOICE.search, cue.rows))
            parts = _by_voice(cue.rows) if has_voice else _by_prefix(cue.rows, speakers)
            lines += [make_line(cue.number, start, end, name, text) for name, text in parts]
    raise_if_any(sorted(faults, key=lambda fault: fault.line or 0))
    return lines


def render_vtt(lines: Sequence[Line], guesses: Sequence[Guess] = ()) -> str:
    shown: dict[int, list[str]] = {}
    for guess in guesses:
        text = lines[guess.line].text
        about = text[slice(*guess.pronoun)] if guess.pronoun else "to"
        if guess.sentence:
            about = f"“{text[slice(*guess.sentence)]}” to"
        answer = f"{about} → {guess.predicted or '?'} ({guess.confidence:.0%})"
        shown.setdefault(guess.line, []).append(answer)
    blocks = ["WEBVTT"]
    for index, (line, end) in enumerate(zip(lines, display_ends(lines), strict=True)):
        voice = f"<v {_escaped(line.speaker)}>" if line.speaker else "<v>"
        rows = [_timing(line.start, end), f"{voice}{_escaped(labelled_text(line))}</v>"]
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


def _cues(path: Path, faults: list[Fault]) -> list[_Cue]:
    """Cues are found by their times, so that missing or extra blank lines lose nothing."""
    rows = [tidy(row) for row in read_lines(path)]
    is_timing = [bool(_TIMING.fullmatch(row) or _BROKEN_TIMING.match(row)) for row in rows]
    cues: list[_Cue] = []
    title = []
    in_comment = False
    for index, row in enumerate(rows):
        opens_block = index == 0 or not rows[index - 1]
        if not row:
            in_comment = False
        elif is_timing[index]:
            cues.append(_Cue(index + 1, row))
            in_comment = False
        elif in_comment or (opens_block and _NOT_A_CUE.match(row)):
            in_comment = True
        elif _is_identifier(rows, is_timing, index, cues):
            continue
        elif not cues:
            title.append(index)
        elif opens_block and cues[-1].rows and (row.isdigit() or _names_a_speaker(row)):
            with at_line(faults, path, index + 1):
                in_comment = True  # the rest of this block has the same fault
                raise BadValue(
                    "this cue has no times", "Add a line `00:00:12.000 --> 00:00:14.000`."
                )
        else:
            cues[-1].rows.append(row)
    if title:
        cause = f"{len(title)} line(s) above the first cue were taken as a title"
        warn(Fault(path, cause, "If one is speech, give it a time.", title[0] + 1))
    return cues


def _is_identifier(rows: list[str], is_timing: list[bool], index: int, cues: list[_Cue]) -> bool:
    following = next((i for i in range(index + 1, min(index + 3, len(rows))) if rows[i]), None)
    if following is None or not is_timing[following]:
        return False
    row, opens_block = rows[index], index == 0 or not rows[index - 1]
    touches_timing = following == index + 1
    if cues and not cues[-1].rows:  # it may be the only words of the cue above
        return opens_block and touches_timing and not _names_a_speaker(row)
    if row.isdigit():
        return opens_block or touches_timing
    is_teams_id = bool(re.fullmatch(r"[\da-f-]{36}(?:/[\d-]+)?", row))
    return is_teams_id or (opens_block and touches_timing and not _names_a_speaker(row))


def _times(timing: str) -> tuple[float, float]:
    if not (match := _TIMING.fullmatch(timing)):
        fix = "Write them like `00:00:12.000 --> 00:00:14.500`."
        raise BadValue(f"the times in {quoted(timing)} cannot be read", fix)
    return parse_time(match[1], "the start"), parse_time(match[2], "the end")


def _names_from_first_rows(cues: list[_Cue]) -> list[_Cue]:
    """Teams's text export has the name alone on a cue's first row."""
    firsts = [cue.rows[0] for cue in cues if len(cue.rows) > 1]
    are_names = all(looks_like_name(row) and not _names_a_speaker(row) for row in firsts)
    if len(firsts) < len(cues) or len(set(firsts)) == len(firsts) or not are_names:
        return cues
    return [replace(cue, rows=[f"<v {cue.rows[0]}>", *cue.rows[1:]]) for cue in cues]


def _by_voice(rows: list[str]) -> Iterator[tuple[str, str]]:
    before, *parts = _VOICE.split(" ".join(rows))
    if _plain(before).strip("- "):
        yield "", _plain(before)
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        yield _plain(name or ""), _plain(text)


def _by_prefix(rows: list[str], speakers: set[str]) -> list[tuple[str, str]]:
    parts: list[tuple[str, list[str]]] = []
    for row in map(_unmarked, rows or [""]):
        name, words = split_prefix(row) or ("", row)
        # Inside a cue, "Listen: ..." is more likely a wrapped line than someone who speaks once.
        if name_key(name) in speakers or (row.startswith(("-", ">>")) and looks_like_name(name)):
            parts.append((name, [words]))
        elif parts:
            parts[-1][1].append(row)
        else:
            parts.append(("", [row]))
    return [(_plain(name), _plain(" ".join(words))) for name, words in parts]


def _names_a_speaker(row: str) -> bool:
    name, _ = split_prefix(_unmarked(row)) or ("", row)
    return bool(_VOICE.match(row)) or looks_like_name(name)


def _unmarked(text: str) -> str:
    return _MARKUP.sub("", text).strip()


def _plain(text: str) -> str:
    return _ENTITY.sub(lambda match: html.unescape(match[0]), _unmarked(text))


def _timing(start: float, end: float) -> str:
    return f"{format_clock(start)} --> {format_clock(end)}"


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("{\\", "&#123;\\")


def _escaped_for_srt(text: str) -> str:
    """SRT players show entities as they stand, so only what would be misread is escaped."""
    text = _ENTITY.sub(lambda match: f"&amp;{match[0][1:]}", text)
    if _MARKUP.search(text) or _VOICE.search(text) or _BROKEN_TIMING.match(text) or "-->" in text:
        return _as_entities(text, "<>{")
    return text


def _as_entities(text: str, characters: str) -> str:
    return text.translate({ord(character): f"&#{ord(character)};" for character in characters})
