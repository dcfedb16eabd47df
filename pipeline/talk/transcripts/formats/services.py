"""The JSON of transcription services, as a plain list of segments."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import Any

from pipeline.base.text.sheets import heading_key
from pipeline.corpus.columns import NamedColumns
from pipeline.talk.transcripts.formats.headings import SPEAKER_HEADINGS, TEXT_HEADINGS

Segment = dict[str, Any]

# The keys that hold the segments in Whisper and WhisperX, transformers, whisper.cpp, AssemblyAI,
# Deepgram, AWS and Rev, and in files of people's own. Any other list is tried after these.
_LISTS = (
    *("segments", "speakers", "chunks", "transcription", "utterances", "audio_segments"),
    *("monologues", "sentences", "paragraphs", "turns", "transcript", "entries"),
)
_WORD_LISTS = ("words", "elements", "spans")
_DEEPEST_LIST = 4
# Each field, and the other keys that it goes by, in small letters and without `_`.
_KEYS = {
    "start": ("starttime", "begin", "begintime", "time", "from", "ts"),
    "end": ("endtime", "stop", "endts"),
    "start_ms": ("startms", "starttimems", "offsetms"),
    "end_ms": ("endms", "endtimems"),
    "speaker": tuple(map(heading_key, SPEAKER_HEADINGS)),
    "text": (*map(heading_key, TEXT_HEADINGS), "punctuatedword", "word"),
}
# Speech takes about 0.4 s a word, and utterances start some seconds apart.
_FEWEST_MILLISECONDS_A_WORD = 40
_FEWEST_MILLISECONDS_APART = 200


def find_segments(content: Any, columns: NamedColumns, depth: int = 0) -> list[Any] | None:
    """The list that holds the talk, with whom's own keys. None where no list holds any words."""
    if isinstance(content, list):
        segments = [_segment(each, columns) if isinstance(each, dict) else each for each in content]
        has_words = any(isinstance(each, dict) and each["text"] is not None for each in segments)
        return segments if has_words else None
    if not isinstance(content, dict) or depth > _DEEPEST_LIST:
        return None
    for key in _LISTS:
        if isinstance(content.get(key), list) and (found := find_segments(content[key], columns)):
            return _with_listed_names(found, _objects(content, "speakers"))
    if words := _objects(content, "words"):
        return _turns(_segment(word, columns) for word in words)
    if any("alternatives" in item for item in _objects(content, "items")):
        return _turns(_aws_words(content))
    if channels := _objects(content, "channels"):
        return _deepgram_turns(channels)
    # A file may also list chapters or summaries, which have words but no speakers.
    others = filter(None, (find_segments(each, columns, depth + 1) for each in content.values()))
    return max(others, key=_spoken_count, default=None)


def longest_list(content: Any, depth: int = 0) -> list[Segment]:
    """The objects that are most likely meant as segments, for a message about their keys."""
    if isinstance(content, list):
        return [each for each in content if isinstance(each, dict)]
    if not isinstance(content, dict) or depth > _DEEPEST_LIST:
        return []
    lists = (longest_list(each, depth + 1) for each in content.values())
    return max(lists, key=lambda objects: sum(map(len, objects)), default=[])


def _spoken_count(segments: list[Any]) -> tuple[int, int]:
    spoken = sum(isinstance(each, dict) and each["speaker"] is not None for each in segments)
    return spoken, len(segments)


def _segment(source: Segment, columns: NamedColumns) -> Segment:
    """A segment with no text of its own is made of its words."""
    segment = _with_usual_keys(source)
    for field, key in columns.items():
        if not key or key.split(".")[0] in source:
            unit = field.removesuffix("_ms")
            segment |= {unit: None, f"{unit}_ms": None, field: _at(source, key)}
    parts = next(filter(None, (_objects(source, key) for key in _WORD_LISTS)), [])
    if segment["text"] is None and parts:
        words = [_with_usual_keys(part) for part in parts]
        texts = [str(word["text"] or word.get("value") or "") for word in words]
        # Rev's values include the spaces and the punctuation.
        segment["text"] = ("" if "value" in words[0] or " " in texts else " ").join(texts)
        for field, ordered in (("start", words), ("end", words[::-1])):
            times = (each[field] for each in (segment, *ordered) if each[field] is not None)
            segment[field] = next(times, None)
    return segment


def _at(source: Any, path: str) -> Any:
    """The value of a key such as `who`, or of a nested one such as `who.name`."""
    for key in [path] if path in source else path.split("."):
        source = source.get(key) if isinstance(source, dict) else None
    return source


def _with_listed_names(segments: list[Any], speakers: list[Segment]) -> list[Any]:
    """Amberscript and Rev give each segment an ID, and list the speakers' names apart."""
    names = {
        str(value): speaker["name"]
        for speaker in speakers
        for key, value in speaker.items()
        if key.lower().endswith("id") and speaker.get("name")
    }
    for each in segments:
        if isinstance(each, dict):
            each["speaker"] = names.get(str(each["speaker"]), each["speaker"])
    return segments


def _with_usual_keys(segment: Segment) -> Segment:
    fields = {key.strip().lower(): value for key, value in segment.items()}
    plain = {
        heading_key(key): value for key, value in fields.items() if not isinstance(value, list)
    }
    for field, others in _KEYS.items():
        if fields.get(field) is None:
            fields[field] = next((plain[key] for key in others if plain.get(key) is not None), None)
    if isinstance(speaker := fields["speaker"], dict):
        fields["speaker"] = speaker.get("name") or speaker.get("id")
    if isinstance(stamp := fields.get("timestamp"), list) and len(stamp) == 2:
        fields["start"], fields["end"] = stamp
    elif isinstance(clocks := fields.get("timestamps"), dict):
        fields["start"], fields["end"] = clocks.get("from"), clocks.get("to")
    elif fields["start"] is None:
        fields["start"] = stamp
    return fields


def are_milliseconds(segments: Iterable[Segment]) -> bool:
    """Whether the times are far too long for seconds, by the length of a word or of a turn."""
    timed = [(start, each) for each in segments if (start := _number(each["start"])) is not None]
    paces = [
        (end - start) / max(len(str(each["text"]).split()), len(str(each["text"])) / 6, 1)
        for start, each in timed
        if (end := _number(each["end"])) is not None and end > start
    ]
    if paces:
        return median(paces) >= _FEWEST_MILLISECONDS_A_WORD
    gaps = [later - earlier for earlier, later in pairwise(sorted({start for start, _ in timed}))]
    are_whole = all(start % 1 == 0 for start, _ in timed)
    # A single gap may be a pause, so it has to be much longer.
    fewest = _FEWEST_MILLISECONDS_APART * (1 if len(gaps) > 1 else 5)
    return are_whole and bool(gaps) and median(gaps) > fewest


def _number(value: Any) -> float | None:
    is_number = re.fullmatch(r"\d{1,15}(?:\.\d+)?", str(value))
    return float(value) if is_number else None


def _objects(content: Any, key: str) -> list[Segment]:
    items = content.get(key) if isinstance(content, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _turns(words: Iterable[Segment]) -> list[Segment]:
    """A segment for each run of words by one speaker."""
    turns = []
    for speaker, run in groupby(words, key=lambda word: word["speaker"]):
        own = list(run)
        text = " ".join(str(word["text"] or "") for word in own)
        turns.append(own[0] | {"end": own[-1]["end"], "speaker": speaker, "text": text})
    return turns


def _aws_words(results: Segment) -> Iterator[Segment]:
    """Older results list each word's speaker apart, by its start. Punctuation has no time."""
    groups = _objects(results.get("speaker_labels"), "segments")
    groups = groups or _objects(results.get("channel_labels"), "channels")
    speakers = {
        _number(item.get("start_time")): group.get("speaker_label", group.get("channel_label"))
        for group in groups
        for item in _objects(group, "items")
    }
    words: list[Segment] = []
    for item in _objects(results, "items"):
        text = "".join(str(each.get("content", "")) for each in _objects(item, "alternatives")[:1])
        if item.get("type") == "punctuation" and words:
            words[-1]["text"] += text
            continue
        word = _with_usual_keys(item) | {"text": text}
        listed = speakers.get(_number(word["start"]))
        words.append(word | {"speaker": word["speaker"] or item.get("channel_label") or listed})
    return iter(words)


def _deepgram_turns(channels: list[Segment]) -> list[Segment]:
    """From a request without `utterances`. Each channel has speakers of its own."""
    turns = []
    for number, channel in enumerate(channels):
        best = next(iter(_objects(channel, "alternatives")), {})
        words = [_with_usual_keys(word) for word in _objects(best, "words")]
        if len(channels) > 1:
            words = [word | {"speaker": channel_speaker(number, word["speaker"])} for word in words]
        turns += words
    if len(channels) > 1:
        turns.sort(key=lambda word: _number(word["start"]) or 0)
    return _turns(turns)


def channel_speaker(channel: Any, speaker: Any) -> str:
    """Deepgram counts speakers from 0 in each channel."""
    return f"Channel {channel}" if speaker is None else f"Channel {channel} Speaker {speaker}"
