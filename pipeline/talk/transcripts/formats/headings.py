"""The headings that a transcript's columns go by, and those that a user names."""

from pathlib import Path

from pipeline.base.errors import Fault, refuse, warn
from pipeline.base.text.faults import listed, quoted
from pipeline.base.text.sheets import NOT_READ, Columns, csv_text, heading_key, possible_headers
from pipeline.corpus.columns import NamedColumns
from pipeline.talk.transcripts.answer_rows import EXTRA_COLUMNS, QUESTION_COLUMNS

SPEAKER_HEADINGS = (
    *("speaker name", "speaker label", "speaker id", "spk", "spkr", "name", "participant", "who"),
    *("person", "talker", "speakers", "character", "tier"),
)
TEXT_HEADINGS = (
    *("transcript", "utterance", "content", "sentence", "transcription", "words", "speech"),
    *("dialogue", "message", "annotation", "caption", "dialog", "said", "spoken text", "turn text"),
)
_STARTS = (
    *("start", "start time", "begin", "begin time", "onset", "time", "timestamp", "timecode"),
    *("st time", "time start", "starts", "timecode in", "tc in", "start timecode"),
    *("timespan", "time range"),
)
_ENDS = ("end", "end time", "stop", "stop time", "offset", "finish", "en time", "time end")
_SECONDS = ("", "s", "sec", "secs", "seconds", "mm:ss", "hh:mm:ss", "hh:mm:ss.ms", "ss.msec")
_MILLISECONDS = ("ms", "msec", "milliseconds")
COLUMNS: Columns = {
    "start": [f"{name} {unit}" for name in _STARTS for unit in _SECONDS] + ["seconds", "tmin"],
    "start_ms": [f"{name} {unit}" for name in _STARTS for unit in _MILLISECONDS],
    "end": [f"{name} {unit}" for name in _ENDS for unit in _SECONDS] + ["tmax"],
    "end_ms": [f"{name} {unit}" for name in _ENDS for unit in _MILLISECONDS],
    "speaker": SPEAKER_HEADINGS,
    "text": TEXT_HEADINGS,
    "addressee": ["addressees", "addressed to", "to", "target", "recipient", "listener"],
    "referents": ["referent"],
    "game": [],
    "line": [],
} | {name: [] for name in (*QUESTION_COLUMNS, *EXTRA_COLUMNS)}


def with_named_headings(path: Path, source: list[str], columns: NamedColumns) -> list[str]:
    """The table's lines, with whom's own headings in place of those that the user named.

    A corpus may mix layouts, so a file that has none of the named headings is read as usual.
    """
    named = {field: heading for field, heading in columns.items() if field != "sheet"}
    if not named:
        return source
    wanted = {heading_key(heading) for heading in named.values()} - {""}
    sought = wanted or {heading_key(h) for field in named for h in (field, *COLUMNS[field])}
    index, delimiter, cells = max(
        (each for each in possible_headers(source) if len(each[2]) > 1),
        key=lambda each: len(sought.intersection(map(heading_key, each[2]))),
        default=(0, ",", []),
    )
    keys = [heading_key(cell) for cell in cells]
    if "modelrecord" in keys:  # whom wrote this file
        return source
    if sought.isdisjoint(keys):
        if wanted and path.suffix.lower() not in (".txt", ".docx"):
            cause = f"it has none of the headings {listed(filter(None, named.values()))}"
            warn(Fault(path, cause, "It is read by the usual ones; check their spelling."))
        return source
    for heading in filter(None, named.values()):
        if heading_key(heading) not in keys:
            cause = f"it has no column {quoted(heading)}; its headings are {listed(cells)}"
            raise refuse(path, cause, "Name one of these.", index + 1)
    header = csv_text(_renamed(cells, named), [], delimiter).rstrip("\n")
    return [header if line == source[index] else line for line in source]


def _renamed(cells: list[str], named: NamedColumns) -> list[str]:
    """A column that would otherwise be taken for a named field gets a heading that is not read."""
    fields = {heading_key(heading): field for field, heading in named.items() if heading}
    displaced = {
        heading_key(heading)
        for field, others in COLUMNS.items()
        if field.removesuffix("_ms") in {each.removesuffix("_ms") for each in named}
        for heading in (field, *others)
    }
    return [
        fields.get(heading_key(cell), NOT_READ if heading_key(cell) in displaced else cell)
        for cell in cells
    ]
