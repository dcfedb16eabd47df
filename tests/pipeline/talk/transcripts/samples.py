"""One made-up conversation, typed out as each program saves it, and what it says."""

import json

from pipeline.corpus.types import Game
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import Line, Referent

GAME = Game("g", ("Ann", "Bob", "Zoë"))
LINES = [
    Line(1, 12.0, None, "Ann", "Why did you take my card?", "Bob"),
    Line(
        2,
        14.5,
        None,
        "Bob",
        "I think she is lying, & Ann knows it.",
        None,
        (Referent(8, 11, "Zoë"),),
    ),
    Line(3, 62.0, None, "Zoë", "It’s true; we meet at 10:30", "Everyone"),
    Line(4, 3725.0, None, "Ann", "Fine [crosstalk 00:04:04] then."),
]
WORDS = [
    "Why did you take my card? [To Bob]",
    "I think she[Zoë] is lying, & Ann knows it.",
    "It’s true; we meet at 10:30 [To Everyone]",
    "Fine [crosstalk 00:04:04] then.",
]
_SHORT = ["00:12", "00:14.5", "01:02", "1:02:05"]
_LONG = ["00:00:12.000", "00:00:14.500", "00:01:02.000", "01:02:05.000"]
_TEAMS = ["0:0:12.0", "0:0:14.500", "0:1:2.0", "1:2:5.0"]


def _each(template, clocks=_SHORT, edit=lambda words: words):
    return "".join(
        template.format(
            n=line.number,
            name=line.speaker,
            clock=clock,
            comma=clock.replace(".", ","),
            seconds=line.start,
            ms=round(line.start * 1000),
            words=edit(words),
        )
        for line, words, clock in zip(LINES, WORDS, clocks, strict=True)
    )


def _wrapped(words):
    return words.replace(" my ", "\nmy ").replace(" we meet", "\nwe meet").replace(" [", "\n[")


def _xml(words):
    return words.replace("&", "&amp;")


def _aligned(name, start, end, value):
    return (
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}" TIME_SLOT_REF1="{start}" '
        f'TIME_SLOT_REF2="{end}"><ANNOTATION_VALUE>{_xml(value)}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
    )


def _child(name, parent, value):
    return (
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{name}" ANNOTATION_REF="{parent}">'
        f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
    )


# The video starts 2 s before ELAN's clock does.
_SLOTS = [10000, 12000, 12500, 15000, 60000, 61000, 3723000, 3724000]
ELAN = f"""<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT FORMAT="3.0" VERSION="3.0">
<HEADER TIME_UNITS="milliseconds">
<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="500"/>
<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="2000"/>
</HEADER>
<TIME_ORDER>
{"".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{ms}"/>' for n, ms in enumerate(_SLOTS))}
</TIME_ORDER>
<TIER TIER_ID="Ann_speech" LINGUISTIC_TYPE_REF="default-lt">
{_aligned("a1", "t0", "t1", LINES[0].text)}{_aligned("a2", "t6", "t7", LINES[3].text)}
</TIER>
<TIER TIER_ID="Ann-addressee" PARENT_REF="Ann_speech">{_child("a3", "a1", "Bob")}</TIER>
<TIER TIER_ID="B" PARTICIPANT="Bob">{_aligned("a4", "t2", "t3", LINES[1].text)}</TIER>
<TIER TIER_ID="B_Pronouns" PARENT_REF="B">{_child("a5", "a4", "Zoë")}</TIER>
<TIER TIER_ID="Zoë">{_aligned("a6", "t4", "t5", LINES[2].text)}</TIER>
<TIER TIER_ID="labels" PARENT_REF="Zoë">{_aligned("a7", "t4", "t5", "To everyone")}</TIER>
</ANNOTATION_DOCUMENT>
"""

FORMS = {
    "plain.txt": _each("{name} ({clock}): {words}\n"),
    "hours.txt": _each("{name} ({comma}): {words}\n", _LONG),
    "paper.txt": _each(
        "{name} ({clock}): {words}\n",
        edit=lambda words: words.replace("[To Bob]", "(To Bob)").replace("[Zoë]", " ([Zoë])"),
    ),
    "time-first.txt": _each("[{clock}] {name}: {words}\n", _LONG),
    "bare-time.txt": _each("{clock}\t{name}:\t{words}\n", _LONG),
    "rev.txt": _each("{name} ({clock}):\n{words}\n\n", edit=_wrapped),
    "otter.txt": _each("{name}  {clock}\n{words}\n\n", edit=_wrapped),
    "captions.txt": _each("[{name}] {clock}\n{words}\n\n", _LONG),
    "name-above.txt": _each("[{clock}] {name}\n{words}\n"),
    "time-above.txt": _each("[{clock}]\n{name}: {words}\n\n"),
    "title.txt": "Game night\nDate: 3 May 2024\n\n"
    + _each("{name} ({clock}): {words}\n", edit=_wrapped),
    "timed-title.txt": "Weekly Sync 10:30\nRoom 4\n" + _each("{name} {clock}\n{words}\n"),
    "teams.txt": _each("{clock} --> {clock}\n{name}\n{words}\n", _TEAMS),
    "teams.vtt": "WEBVTT\n\nNOTE duration:01:02:06\n\n"
    + _each(
        "0d4c1f6e-5b1a-4c57-9a53-2f3f1d7e8a90/{n}-0\n"
        "{clock} --> {clock}\n<v {name}>{words}</v>\n\n",
        _TEAMS,
        lambda words: _wrapped(_xml(words)).replace("’", "&#8217;"),
    ),
    "zoom.vtt": "WEBVTT\n\n" + _each("{n}\n{clock} --> {clock}\n{name}: {words}\n\n", _LONG),
    "plain.srt": _each("{n}\n{comma} --> {comma}\n<i>{name}: {words}</i>\n\n", _LONG, _wrapped),
    "no-gaps.srt": _each("{n}\n{comma} --> {comma}\n[{name}]: {words}\n", _LONG),
    "whisperx.json": json.dumps(
        {
            "segments": [
                {"start": line.start, "end": line.start + 1, "text": f" {words}"}
                | ({"speaker": line.speaker} if line.number > 1 else {})
                | {"words": [{"word": "x", "speaker": line.speaker}, {"word": "1"}]}
                for line, words in zip(LINES, WORDS, strict=True)
            ]
        },
        indent=1,
        ensure_ascii=False,
    ),
    "inline.csv": "start,speaker,text\n" + _each('{seconds},{name},"{words}"\n'),
    "european.csv": "Game night;;\n;;\nSPEAKER;Start Time;Utterance\n"
    + _each('{name};{comma};"{words}"\n;;\n', ["12.0", "14.500", "62", "3725.0"]),
    "milliseconds.tsv": "Start (ms)\tName\tTranscript\n" + _each("{ms}\t{name}\t{words}\n"),
    "columns.csv": "Time,Speaker,Text,Addressee,Referents\n"
    + f'0:12,Ann,{LINES[0].text},[To Bob],\n0:14.5,Bob,"{LINES[1].text}",NA,she=Zoë\n'
    + f"1:02,Zoë,{LINES[2].text},everyone\n1:02:05,Ann,{LINES[3].text}\n",
    "tiers.eaf": ELAN,
}


def said(lines):
    """What every format can hold."""
    return [(each.start, each.speaker, each.text, each.addressee, each.referents) for each in lines]


def read(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_transcript(path)
