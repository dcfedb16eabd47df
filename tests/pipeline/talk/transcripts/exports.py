"""A made-up conversation of any length, in each layout that a program exports."""

import io
import json
import zipfile
from collections import namedtuple
from xml.sax.saxutils import escape

import docx

from pipeline.base.text.numbers import format_clock
from pipeline.talk.transcripts.formats.layouts import LAYOUTS

Said = namedtuple("Said", "start end name words")
NAMES = ["Ann Lee", "Bob", "Zoë", "Bob", "Ann Lee", "Ann Lee", "Zoë"]


def talk(count=12):
    """Each utterance has a word of its own, `card7x`, by which to find it."""
    return [
        Said(4 * n, 4 * n + 4, NAMES[n % len(NAMES)], f"Then who took card{n}x from the table?")
        for n in range(count)
    ]


def block(template, said, number):
    clock, end = format_clock(said.start), format_clock(said.end)
    return template.format(
        n=number,
        name=said.name,
        code=said.name[:2].upper(),
        words=said.words,
        s=said.start,
        e=said.end,
        ms=said.start * 1000,
        ems=said.end * 1000,
        hms=clock[:8],
        ehms=end[:8],
        short=f"{said.start // 60}:{said.start % 60:02}",
        spoken=f"{said.start // 60} minutes {said.start % 60} seconds",
    )


# For each of the declared layouts, by its example.
_DECLARED = {
    "Ann (00:12): words": "{name} ({short}): {words}\n",
    "[0:12] Ann: words": "[{hms}] **{name}:** {words}\n\n",
    "00:12 Ann: words": "{hms} {name}: {words}\n",
    "Ann: [00:12] words": "{name}: [{hms}] {words}\n\n",
    "Ann 0:12⏎words": "{name}  {short}\n{words}\n\n",
    "0:12 Ann⏎words": "{hms} {name}\n{words}\n",
    "Ann (00:12) words": "**{name}** [{short}] {words}\n",
    "[0:12] Ann⏎words": "[{short}] {name}\n{words}\n",
    "Ann 0:12 words": "{name}: {hms} {words}\n",
    "0:12 - Ann - words": "{hms} | {name} | {words}\n",
    "[0:12] <Ann> words": "[{hms}] [{name}] {words}\n",
    "[12.0s - 14.5s] Ann: words": "[{s}.00s -> {e}.00s] {name}: {words}\n",
    "Ann [12.0 - 14.5]: words": "{name} [{s}.0 - {e}.0]: {words}\n",
    "Ann⏎[0:12] - words": "{name}\n[{hms}] - {words}\n\n",
    "Ann⏎0:12⏎words": "{name}\n{short}\n{words}\n\n",
    "0:12⏎Ann⏎words": "{hms}:00 - {ehms}:00\n{name}\n{words}\n\n",
    "Ann 0 minutes 12 seconds⏎words": "{code}\n{name}\n{spoken}{short}\n{name} {spoken}\n{words}\n",
}
_CUE = "{hms}.000 --> {ehms}.000"
# A file's name, its opening, and the template of an utterance.
TEXTS = {
    **{f"layout-{n}.txt": ("", _DECLARED[each.example]) for n, each in enumerate(LAYOUTS)},
    "meet.txt": ("Sync - Transcript\nAttendees\nAnn Lee, Bob\n", "{hms}\n \n{name}: {words}\n \n"),
    "meet-markdown.txt": ("# Sync\n", "### **{hms}**\n\n**{name}:** {words}\n\n"),
    "f4.txt": ("Interview 3\n\n", "{name}: {words} #{ehms}-0#\n\n"),
    "f4-opening.txt": ("", "#{hms}-0# {name}: {words}\n"),
    "noscribe.txt": (
        "talk\n\nTranscribed with noScribe vers. 0.6\nAudio file: C:\\talk.mp3\n"
        "(Start (hh:mm:ss): 00:00:00 | Stop (hh:mm:ss): 00:10:00 | Timestamps: 1)\n\n",
        "{name}: [{hms}] {words}\n\n",
    ),
    "teams-new.txt": (
        "Sync-20240503_140301-Meeting Recording\nMay 3, 2024, 2:03PM\n45m 10s\n"
        "Bob started transcription\n",
        "\n{name}   {short}\n{words}\n",
    ),
    "teams-run-on.txt": ("", "{name}   {short}{words}\n"),
    "rev-tabs.txt": ("Sync\n", "{name}:\t{hms}\t{words}\n"),
    "tabs.txt": ("", "{n}\t{s}.0\t{e}.0\t{name}\t{words}\n"),
    "audacity.txt": ("", "{s}.000000\t{e}.000000\t{name}: {words}\n"),
    "elan.txt": ('"#file:///a.eaf -- Friday"\n\n', "{name}\t\t{ms}\t{ems}\t4000\t{words}\ta.eaf\n"),
    "praat-table.txt": ("tmin\ttier\ttext\ttmax\n", "{s}\t{name}\t{words}\t{e}\n"),
    "semicolons.txt": ("Speaker;Start;Dialog\n", "{name};{s},0;{words}\n"),
    "teams-old.txt": ("Sync\nMay 3\nRoom 4\n", _CUE + "\n{name}\n{words}\n"),
    "voices.vtt": ("WEBVTT\n\n", "{n}\n" + _CUE + "\n<v {name}>{words}</v>\n\n"),
    "webex.vtt": ("WEBVTT\n\n", '{n} "{name}" (4021)\n' + _CUE + "\n{words}\n\n"),
    "brackets.srt": ("", "{n}\n" + _CUE + "\n[{name}] {words}\n\n"),
    "bold.srt": ("", "{n}\n" + _CUE + "\n**{name}:** {words}\n\n"),
    "meet.sbv": ("", "{hms}.000,{ehms}.000\n({name})\n{words}\n\n"),
    "plain.csv": ("start,speaker,text\n", "{s},{name},{words}\n"),
    "talk.cha": (
        "@UTF8\n@Begin\n@Participants:\tAN Ann_Lee Adult, BO Bob Adult, ZO Zoë Adult\n",
        "*{code}:\t{words} \x15{ms}_{ems}\x15\n%com:\tnods\n",
    ),
}
UNTIMED = {
    "colons.txt": ("Date: 3 May\n", "{name}: {words}\n"),
    "colons-above.txt": ("", "{name}:\n{words}\n\n"),
    "atrain.txt": ("Transcription for talk\n\n", "{name}\n{words}\n\n"),
    "two-columns.txt": ("", "{name}\t{words}\n"),
}


def blocks(name, conversation):
    opening, template = (TEXTS | UNTIMED)[name]
    return opening, [block(template, said, n) for n, said in enumerate(conversation, 1)]


def text_file(name, conversation):
    opening, parts = blocks(name, conversation)
    return opening + "".join(parts)


def word_file(paragraphs=(), table=()):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    if table:
        made = document.add_table(0, len(table[0]))
        for cells in table:
            for cell, text in zip(made.add_row().cells, cells, strict=True):
                cell.text = text
    document.save(out := io.BytesIO())
    return out.getvalue()


def excel_file(*sheets, extra="", merged="", shared=""):
    """A tuple `(days,)` is a cell formatted as a time. `...` is a cell of the `shared` text."""

    def cell(value, place):
        if value is ...:
            return f'<c r="{place}" t="s"><v>0</v></c>'
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        style, number = (1, value[0]) if isinstance(value, tuple) else (0, value)
        return f'<c r="{place}" s="{style}"><v>{number}</v></c>'

    def sheet(rows):
        data = "".join(
            f'<row r="{n}">{"".join(cell(v, f"{chr(65 + c)}{n}") for c, v in enumerate(row))}</row>'
            for n, row in enumerate(rows, 1)
        )
        merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' if merged else ""
        return f"<worksheet><sheetData>{data}{extra}</sheetData>{merges}</worksheet>"

    def link(n, kind, target):
        return f'<Relationship Id="r{n}" Type="{links}/{kind}" Target="{target}"/>'

    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    numbers = range(1, len(sheets) + 1)
    names = "".join(f'<sheet name="Day {n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    targets = "".join(link(n, "worksheet", f"worksheets/sheet{n}.xml") for n in numbers)
    root = link(1, "officeDocument", "xl/workbook.xml")
    parts = {
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{links}"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{targets}</Relationships>",
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="21"/></cellXfs>'
        "</styleSheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>{shared}</t></si></sst>",
    } | {f"xl/worksheets/sheet{n}.xml": sheet(rows) for n, rows in enumerate(sheets, 1)}
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def textgrid_file(tiers):
    """The short form, from each tier's name and its (start, end, text)."""
    last = max(end for intervals in tiers.values() for _, end, _ in intervals)
    rows = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, last, "<exists>"]
    rows.append(len(tiers))
    for name, intervals in tiers.items():
        filled = [*intervals, (intervals[-1][1], last, "")]
        rows += ['"IntervalTier"', f'"{name}"', 0, last, len(filled)]
        rows += [part for start, end, text in filled for part in (start, end, f'"{text}"')]
    return "".join(f"{row}\n" for row in rows)


def elan_file(tiers):
    """From each tier's name, participant and (start, end, text)."""
    slots, body = [], []
    for (name, participant), intervals in tiers.items():
        body.append(f'<TIER TIER_ID="{name}" PARTICIPANT="{participant}">')
        for start, end, text in intervals:
            n = len(slots)
            slots += [start * 1000, end * 1000]
            body.append(
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" TIME_SLOT_REF1="t{n}" '
                f'TIME_SLOT_REF2="t{n + 1}"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>'
                "</ALIGNABLE_ANNOTATION></ANNOTATION>\n"
            )
        body.append("</TIER>")
    times = (f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{ms}"/>' for n, ms in enumerate(slots))
    return (
        f"<ANNOTATION_DOCUMENT><TIME_ORDER>{''.join(times)}</TIME_ORDER>{''.join(body)}"
        "</ANNOTATION_DOCUMENT>"
    )


def _by_speaker(conversation):
    return {
        name: [(s.start, s.end, s.words) for s in conversation if s.name == name]
        for name in dict.fromkeys(NAMES)
    }


def _runs(conversation):
    """Services that list words give one utterance for each run of a speaker."""
    return [s._replace(name=NAMES[n % 3]) for n, s in enumerate(conversation)]


def _words(conversation):
    return [(s, n, word) for s in conversation for n, word in enumerate(s.words.split())]


def _aws(conversation):
    items, groups = [], []
    for said, n, word in _words(conversation):
        times = {"start_time": f"{said.start + n / 4}", "end_time": f"{said.start + n / 4 + 0.2}"}
        items.append(times | {"alternatives": [{"content": word.rstrip("?")}]})
        items += [{"type": "punctuation", "alternatives": [{"content": "?"}]}] * ("?" in word)
        groups.append({"speaker_label": said.name, "items": [times]})
    return {"results": {"speaker_labels": {"segments": groups}, "items": items}}


def _deepgram(conversation):
    words = [
        {"word": "x", "punctuated_word": word, "start": s.start + n / 4, "speaker": s.name}
        for s, n, word in _words(conversation)
    ]
    return {"results": {"channels": [{"alternatives": [{"words": words}]}]}}


def _assembly(conversation):
    words = [
        {"text": word, "start": s.start * 1000 + n, "end": s.end * 1000, "speaker": s.name}
        for s, n, word in _words(conversation)
    ]
    return {"utterances": None, "words": words}


def other_files(conversation):
    """The files that are not made line by line: each one's content, and what it says."""
    tiers, runs = _by_speaker(conversation), _runs(conversation)
    columns = list(tiers)
    wide = "Begin Time - ss.msec\tEnd Time - ss.msec\t" + "\t".join(columns) + "\n"
    wide += "".join(
        f"{s.start}.0\t{s.end}.0\t" + "\t" * columns.index(s.name) + f"{s.words}\n"
        for s in conversation
    )
    own_keys = [
        {"startMs": s.start * 1000, "speaker": {"name": s.name}, "content": s.words}
        for s in conversation
    ]
    whole = {
        "teams.docx": word_file(
            [f"\n{s.name}   {format_clock(s.start)[1:8]}\n{s.words}" for s in conversation]
        ),
        "rev.docx": word_file(
            ["Sync"], [(f"{s.name}:", format_clock(s.start)[:8], s.words) for s in conversation]
        ),
        "table.xlsx": excel_file(
            [("Sync",), ("Who", "Time", "Text")]
            + [(s.name, (s.start / 86400,), s.words) for s in conversation]
        ),
        "short.TextGrid": textgrid_file(tiers),
        "tiers.eaf": elan_file({(name, ""): each for name, each in tiers.items()}),
        "elan-columns.txt": wide,
        "own-keys.json": json.dumps({"data": {"sentences": own_keys}}),
    }
    by_word = {"aws.json": _aws, "deepgram.json": _deepgram, "assembly.json": _assembly}
    return {name: (content, conversation) for name, content in whole.items()} | {
        name: (json.dumps(make(runs)), runs) for name, make in by_word.items()
    }
