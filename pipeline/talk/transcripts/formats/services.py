"""The JSON of transcription services, as a plain list of segments."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import Any

Segment = dict[str, Any]

# Whisper and WhisperX; Whisper in transformers, with and without speakers; whisper.cpp; AssemblyAI
# and Deepgram; AWS; and what people call the list in files of their own.
_LISTS = (
    *("segments", "speakers", "chunks", "transcription", "utterances", "audio_segments"),
    *("sentences", "paragraphs", "turns", "transcript", "entries"),
)
# Each field, and the other keys that it goes by, in small letters and without `_`.
_KEYS = {
    "start": ("starttime", "begin", "begintime", "time", "from"),
    "end": ("endtime", "stop"),
    "start_ms": ("startms", "starttimems", "offsetms"),
    "end_ms": ("endms", "endtimems"),
    "speaker": ("speakername", "speakerlabel", "speakerid", "spk", "name", "participant", "who"),
    "text": ("transcript", "utterance", "content", "sentence", "punctuatedword", "word"),
}
# Speech takes about 0.4 s a word, and utterances start some seconds apart.
_FEWEST_MILLISECONDS_A_WORD = 40
_FEWEST_MILLISECONDS_APART = 200


def find_segments(content: Any) -> list[Any] | None:
    """None where the content has no shape that whom knows."""
    if isinstance(content, list):
        return content
    if not isinstance(content, dict):
        return None
    lists = [content[key] for key in _LISTS if isinstance(content.get(key), list)]
    filled = [each for each in lists if each and not all(isinstance(x, str) for x in each)]
    if filled:
        return filled[0]
    if words := _objects(content, "words"):
        return _turns(map(with_usual_keys, words))
    if _objects(content, "items"):
        return _turns(_aws_words(content))
    if channels := _objects(content, "channels"):
        return _deepgram_turns(channels)
    inner = (content[key] for key in ("results", "result", "data") if key in content)
    return next(
        (find_segments(each) for each in inner if isinstance(each, dict)), [] if lists else None
    )


def with_usual_keys(segment: Segment) -> Segment:
    fields = {key.strip().lower(): value for key, value in segment.items()}
    plain = {re.sub(r"[\W_]", "", key): value for key, value in fields.items()}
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
        word = with_usual_keys(item) | {"text": text}
        listed = speakers.get(_number(word["start"]))
        words.append(word | {"speaker": word["speaker"] or item.get("channel_label") or listed})
    return iter(words)


def _deepgram_turns(channels: list[Segment]) -> list[Segment]:
    """From a request without `utterances`. Each channel has speakers of its own."""
    turns = []
    for number, channel in enumerate(channels):
        best = next(iter(_objects(channel, "alternatives")), {})
        words = [with_usual_keys(word) for word in _objects(best, "words")]
        if len(channels) > 1:
            words = [word | {"speaker": channel_speaker(number, word["speaker"])} for word in words]
        turns += words
    if len(channels) > 1:
        turns.sort(key=lambda word: _number(word["start"]) or 0)
    return _turns(turns)


def channel_speaker(channel: Any, speaker: Any) -> str:
    """Deepgram counts speakers from 0 in each channel."""
    return f"Channel {channel}" if speaker is None else f"Channel {channel} Speaker {speaker}"
