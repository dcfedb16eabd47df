"""JSON with a list of segments, as Whisper and WhisperX write it."""

import json
import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pipeline.base.errors import Fault, raise_if_any, refuse
from pipeline.base.text.faults import BadValue, at_line
from pipeline.base.text.numbers import checked_seconds, parse_time
from pipeline.base.text.text import parse_json, read_text, tidy
from pipeline.talk.transcripts.corrections import (
    Corrections,
    pronoun_reference,
    record_of,
    referenced_pronoun,
)
from pipeline.talk.transcripts.labels import bare_label, make_line, with_addressee, with_referent
from pipeline.talk.transcripts.sentence_labels import sentence_reference, split_by_addressee
from pipeline.talk.transcripts.types import NO_TIME, Guess, Line, Span

VERSION = 2  # 2 added `sentence`; a file without one is still written as 1
# Whisper and WhisperX; Whisper in transformers, with and without speakers; whisper.cpp.
_LISTS = ("segments", "speakers", "chunks", "transcription")
_TIME_KEY = re.compile("start|begin|time|offset|onset|^end", re.IGNORECASE)
_SHAPE = 'Write {"segments": [{"start": 12.0, "speaker": "Ann", "text": "words"}]}.'


def read(path: Path) -> list[Line]:
    source = read_text(path)
    segments = _segments(parse_json(source, path), path)
    corrections = Corrections(path)
    faults: list[Fault] = []
    lines = []
    is_timed = any(_has_time(segment) for segment in segments if isinstance(segment, dict))
    for number, segment in zip(_line_numbers(source, len(segments)), segments, strict=True):
        with at_line(faults, path, number):
            if not isinstance(segment, dict):
                raise BadValue("a segment is not an object", _SHAPE)
            fields = {key.strip().lower(): value for key, value in segment.items()}
            lines += _labelled(_line(number, fields, is_timed), fields, corrections)
    raise_if_any(faults)
    corrections.report()
    return lines


def render(lines: Sequence[Line], guesses: Sequence[Guess] = ()) -> str:
    segments: list[dict[str, Any]] = [
        {
            "start": line.start_or_none,
            "end": line.end,
            "speaker": line.speaker or None,
            "text": line.text,
            "addressee": line.addressee,
            "referents": [
                {"pronoun": pronoun_reference(line.text, (each.start, each.end)), "name": each.name}
                for each in line.referents
            ],
        }
        for line in lines
    ]
    for guess in guesses:
        text = lines[guess.line].text
        prediction = {
            "task": guess.task,
            "pronoun": guess.pronoun and pronoun_reference(text, guess.pronoun),
            "predicted": guess.predicted,
            "confidence": round(float(guess.confidence), 4),
            "label": None,
            "probabilities": {name: round(float(p), 4) for name, p in guess.probabilities.items()},
            "model_record": record_of(guess.predicted),
            "sentence": guess.sentence and sentence_reference(text, guess.sentence),
        }
        segments[guess.line].setdefault("predictions", []).append(prediction)
    version = VERSION if any(guess.sentence for guess in guesses) else 1
    content = {"whom_version": version, "segments": segments}
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def _segments(content: Any, path: Path) -> list[Any]:
    if isinstance(content, dict):
        if content.get("whom_version", VERSION) not in range(1, VERSION + 1):
            raise refuse(path, f"its format is not version 1 to {VERSION}", "Upgrade whom.")
        lists = [content[key] for key in _LISTS if isinstance(content.get(key), list)]
        content = next(filter(None, lists), [] if lists else None)
    if not isinstance(content, list):
        raise refuse(path, "it has no list of segments", _SHAPE)
    return content


def _line_numbers(source: str, count: int) -> Sequence[int]:
    """Where each segment's text stands. In a file that is all one line, the segment's place."""
    breaks = [match.start() for match in re.finditer("\n", source)]
    keys = [bisect(breaks, match.start()) + 1 for match in re.finditer(r'"text"\s*:', source)]
    if len(keys) == count + 1 and re.match(r'\s*\{\s*"text"', source):
        keys = keys[1:]  # Whisper begins with the whole text
    return keys if len(set(keys)) == len(keys) == count else range(1, count + 1)


def _has_time(segment: dict[str, Any]) -> bool:
    times = (value for key, value in segment.items() if _TIME_KEY.search(key))
    return any(value not in (None, "") for value in times)


def _line(number: int, segment: dict[str, Any], is_timed: bool) -> Line:
    start, end = segment.get("start"), segment.get("end")
    if isinstance(pair := segment.get("timestamp"), list) and len(pair) == 2:
        start, end = pair
    elif isinstance(clocks := segment.get("timestamps"), dict):
        start, end = clocks.get("from"), clocks.get("to")
    if segment.get("text") is None:
        raise BadValue("a segment has no `text`", _SHAPE)
    speaker = _string(segment, "speaker") or _speaker_of_most_words(segment)
    end = None if end in (None, "") else _seconds(end, "`end`")
    start = _seconds(start, "`start`") if is_timed else NO_TIME
    return make_line(number, start, end, speaker, _string(segment, "text"))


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


def _speaker_of_most_words(segment: dict[str, Any]) -> str:
    names = Counter(filter(None, (_string(word, "speaker") for word in _objects(segment, "words"))))
    return names.most_common(1)[0][0] if names else ""


def _seconds(value: Any, what: str) -> float:
    if isinstance(value, str):
        return parse_time(value.strip(), what)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise BadValue(f"a segment's {what} is missing, or not a number", _SHAPE)
    return checked_seconds(value, what)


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
