"""JSON with a list of segments, as Whisper, transcription services and whom write it."""

import json
import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pipeline.base.errors import Fault, raise_if_any, refuse, warn
from pipeline.base.text.faults import BadValue, at_line, listed
from pipeline.base.text.numbers import checked_seconds, parse_number, parse_time
from pipeline.base.text.text import parse_json, tidy
from pipeline.corpus.columns import NamedColumns, how_to_name
from pipeline.talk.transcripts.answer_rows import questions_by_line, rounded
from pipeline.talk.transcripts.corrections import (
    Corrections,
    referenced_pronoun,
    with_speaker_confidence,
)
from pipeline.talk.transcripts.formats.services import (
    Segment,
    are_milliseconds,
    channel_speaker,
    find_segments,
    longest_list,
)
from pipeline.talk.transcripts.formats.source import source_text
from pipeline.talk.transcripts.labels import bare_label, make_line, with_addressee, with_referent
from pipeline.talk.transcripts.replies import checked_target, joined_parts, parse_target, with_reply
from pipeline.talk.transcripts.sentence_labels import split_by_addressee
from pipeline.talk.transcripts.types import Answer, Line, Span

VERSION = 3  # 2 added `sentence`; 3 `speaker_confidence`, `aliases`, `variables` and replies
_TIME_KEY = re.compile("start|begin|time|offset|onset|^end", re.IGNORECASE)
_USUAL_KEYS = ("id", "start", "end", "text", "addressee", "timestamps", "offsets")
_SHAPE = 'Write {"segments": [{"start": 12.0, "speaker": "Ann", "text": "words"}]}.'


def read(path: Path, columns: NamedColumns) -> list[Line]:
    source = source_text(path)
    content = parse_json(source, path)
    version = content.get("whom_version") if isinstance(content, dict) else None
    if version not in (None, *range(1, VERSION + 1)):
        raise refuse(path, f"its format is not version 1 to {VERSION}", "Upgrade whom.")
    columns = {} if version else {field: key for field, key in columns.items() if field != "sheet"}
    segments = find_segments(content, columns) or []
    whole = [each for each in segments if isinstance(each, dict)]
    _check_keys(path, whole, longest_list(content), columns)
    unit = _seconds_a_unit(path, whole) if version is None else 1
    _tell_channels_apart(whole)
    corrections, has_replies = Corrections(path), version or any("replies_to" in e for e in whole)
    faults: list[Fault] = []
    parts, places = list[list[Line]](), dict[float, int]()
    for number, segment in zip(_line_numbers(source, len(segments)), segments, strict=True):
        with at_line(faults, path, number):
            if not isinstance(segment, dict):
                raise BadValue("a segment is not an object", _SHAPE)
            line = _line(number, segment, unit)
            if version:  # other programs use this key with scales of their own
                line = with_speaker_confidence(line, segment.get("speaker_confidence"))
                line = _with_variables(line, segment)
            if has_replies:
                line = with_reply(line, _reply_target(segment), places)
                places[parse_target(_string(segment, "line")) or len(parts) + 1] = len(parts)
            parts.append(_labelled(line, segment, corrections))
    raise_if_any(faults)
    corrections.report()
    return joined_parts(parts)


def render(lines: Sequence[Line], answers: Sequence[Answer] = ()) -> str:
    segments = []
    for number, (line, questions) in enumerate(questions_by_line(lines, answers), 1):
        segment = {
            "line": number,
            "start": line.start_or_none,
            "end": line.end,
            "speaker": line.speaker or None,
            "speaker_confidence": line.speaker_confidence,
            "text": line.text,
            "addressee": line.addressee,
            "referents": [
                {"pronoun": each["pronoun"], "name": each["label"]}
                for each in questions
                if each["pronoun"] and each["label"]
            ],
        }
        predictions = [rounded(e) | {"label": None} for e in questions if e["model_record"]]
        if line.replies_to is not None and not any(each["reply_record"] for each in predictions):
            segment["replies_to"] = line.replies_to + 1
        extras = {
            "aliases": dict(line.aliases),
            "variables": dict(line.variables),
            "predictions": predictions,
        }
        segments.append(segment | {key: value for key, value in extras.items() if value})
    content = {"whom_version": VERSION, "segments": segments}
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def _has(segment: Segment, field: str) -> bool:
    return any(segment.get(key) not in (None, "") for key in (field, f"{field}_ms"))


def _check_keys(
    path: Path, segments: list[Segment], sources: list[Segment], columns: NamedColumns
) -> None:
    """Refuse a file whose words, speakers or times are under keys that whom does not know."""
    if not sources and not segments:
        raise refuse(path, "it has no list of segments that whom finds", _SHAPE)
    filled = {key: v for each in sources for key, v in each.items() if v not in (None, "", [])}
    unread = [key for key in filled if key.lower() not in _USUAL_KEYS]
    has_words = any(each.get("words") for each in segments)  # WhisperX's words have speakers
    is_expected = {
        "speaker": not has_words and any(isinstance(filled[key], str | dict) for key in unread),
        "text": not segments,
        "start": any(map(_TIME_KEY.search, filled)),
    }
    missing = [
        field
        for field in dict.fromkeys([*is_expected, *columns])
        if columns.get(field, is_expected.get(field))
        and not any(each.get(field) is not None or _has(each, field) for each in segments)
    ]
    if missing:
        fields = " or ".join(f"`{field}`" for field in missing)
        cause = f"whom finds no {fields} in its segments, whose keys are {listed(filled)}"
        raise refuse(path, cause, how_to_name(missing, "KEY"))


def _seconds_a_unit(path: Path, segments: list[Segment]) -> float:
    if not are_milliseconds(segments):
        return 1
    cause = "its times are too long for seconds, and were read as milliseconds"
    warn(Fault(path, cause, "If they are seconds, write them as h:mm:ss."))
    return 0.001


def _tell_channels_apart(segments: list[Segment]) -> None:
    """Deepgram's speaker 0 is another person in each channel."""
    channels = {each["channel"] for each in segments if isinstance(each.get("channel"), int)}
    if len(channels) > 1 and not any(isinstance(each["speaker"], str) for each in segments):
        for each in segments:
            each["speaker"] = channel_speaker(each.get("channel"), each["speaker"])


def _line_numbers(source: str, count: int) -> Sequence[int]:
    """Where each segment's text stands. In a file that is all one line, the segment's place."""
    breaks = [match.start() for match in re.finditer("\n", source)]
    keys = [bisect(breaks, match.start()) + 1 for match in re.finditer(r'"text"\s*:', source)]
    if len(keys) == count + 1 and re.match(r'\s*\{\s*"text"', source):
        keys = keys[1:]  # Whisper begins with the whole text
    return keys if len(set(keys)) == len(keys) == count else range(1, count + 1)


def _line(number: int, segment: Segment, unit: float) -> Line:
    def time(key: str) -> float | None:
        if not _has(segment, key):
            return None
        if segment[key] is None and segment[f"{key}_ms"] is not None:
            return _seconds(segment[f"{key}_ms"], f"`{key}_ms`", 0.001)
        return _seconds(segment[key], f"`{key}`", unit)

    if segment["text"] is None:
        raise BadValue("a segment has no `text`", _SHAPE)
    speaker = _string(segment, "speaker") or _speaker_of_most_words(segment)
    return make_line(number, time("start"), time("end"), speaker, _string(segment, "text"))


def _labelled(line: Line, segment: dict[str, Any], corrections: Corrections) -> list[Line]:
    line = with_addressee(line, bare_label(_string(segment, "addressee")))
    for referent in _objects(segment, "referents"):
        span = referenced_pronoun(line.text, _string(referent, "pronoun"))
        line = with_referent(line, span, _string(referent, "name"))
    by_sentence: dict[Span, str] = {}
    for prediction in _objects(segment, "predictions"):
        keys = ("task", "pronoun", "predicted", "label", "model_record", "sentence")
        fields = {key: _string(prediction, key) for key in keys}
        line = corrections.apply(line, fields, line.number, by_sentence)
    return split_by_addressee(line, by_sentence)


def _reply_target(segment: dict[str, Any]) -> float | None:
    if label := _string(segment, "replies_to"):
        return parse_target(label)
    predictions = _objects(segment, "predictions")
    return checked_target(
        (_string(e, "replies_to"), _string(e, "reply_record")) for e in predictions
    )


def _with_variables(line: Line, segment: dict[str, Any]) -> Line:
    if not isinstance(variables := segment.get("variables") or {}, dict):
        raise BadValue("`variables` is not an object", 'Write it as {"phase": "warm-up"}.')
    return replace(line, variables=tuple((name, _string(variables, name)) for name in variables))


def _speaker_of_most_words(segment: dict[str, Any]) -> str:
    names = Counter(filter(None, (_string(word, "speaker") for word in _objects(segment, "words"))))
    return names.most_common(1)[0][0] if names else ""


def _seconds(value: Any, what: str, unit: float) -> float:
    if isinstance(value, str) and unit != 1 and ":" not in value:
        value = parse_number(value, what)
    if isinstance(value, str):
        return parse_time(value.strip(), what)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise BadValue(f"a segment's {what} is missing, or not a number", _SHAPE)
    return checked_seconds(max(min(value, 1e15), -1e15) * unit, what)


def _string(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    if isinstance(value, bool | float | list | dict):
        raise BadValue(f"`{key}` is not text", "Put it in quotes.")
    return "" if value is None else tidy(str(value))


def _objects(fields: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = fields.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BadValue(f"`{key}` is not a list of objects", "Write it as [{...}, {...}].")
    return items
