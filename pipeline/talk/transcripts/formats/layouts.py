"""The ways in which a text file gives an utterance's speaker and time, and which one a file has."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pipeline.base.text.numbers import CLOCK, TIMECODE
from pipeline.corpus.roster import name_key
from pipeline.talk.transcripts.formats.speakers import is_name_alone, looks_like_name, split_prefix

_STAMP = rf"(?:{TIMECODE}|{CLOCK})"
_TO = r" ?(?:--?>|[-–→]) ?"
_DURATION = r"(?=\d)(?:\d+ hours? ?)?(?:\d+ minutes? ?)?(?:\d+ seconds?)?"
# What stands for each part in a layout's pattern.
_PARTS = {
    "[TIME]": r"[(\[] ?TIME ?[)\]]",
    "[TIME?]": r"[(\[]? ?TIME ?[)\]]?",
    "TIME": rf"(?P<start>{_STAMP})(?:{_TO}(?P<end>{_STAMP}))?",
    "SECONDS": rf"(?P<start>\d+\.\d+)s?{_TO}(?P<end>\d+\.\d+)s?",
    "DURATION": _DURATION,
    "CLOCK": CLOCK,
    "ANY_NAME": r"(?P<name>(?:(?!\d:\d).){1,100}?)",
    "LONE_NAME": r"(?P<name>[^:：\n]{1,60}):?",
    "NAME": r"(?P<name>[^:：\n]{1,100}?)",
    "COLON": r"(?!(?<=\d):\d) ?[:：] ?",
    "WORDS": r"(?P<text>.*)",
}
_BOLD_HEADING = re.compile(rf"^((?:[(\[]?{CLOCK}[)\]]? (?:- )?)?)(\*\*|__)(.{{1,130}}?)\2")
_BOLD_TIME = re.compile(rf"^([^*]{{0,100}}?)(\*\*?)([(\[]?{CLOCK}[)\]]?:?)\2")
_HAS_TIME = re.compile(r"\d[:;]\d|\d\.\d+s? ?[-–→]|\d (?:second|minute|hour)")
# `2:03 PM` is neither two minutes into the recording nor a line that starts with "PM".
TIME_OF_DAY = re.compile(r"\d:\d\d ?(?:[AP]\.?M\b|[ap]\.?m\b\.?(?! \w))")
_ROWS_TO_CHOOSE_BY = 600


@dataclass(frozen=True, order=True)
class TextRow:
    """A line of the file that is not empty."""

    number: int
    text: str


@dataclass(frozen=True)
class Heading:
    """What opens an utterance. `text` is None where the words start on the row below."""

    name: str = ""
    start: str = ""
    end: str = ""
    text: str | None = None
    height: int = 1  # how many rows it takes


@dataclass
class TextBlock:
    """A heading, and the rows of words below it."""

    number: int
    heading: Heading
    rows: list[TextRow] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join([self.heading.text or "", *(row.text for row in self.rows)]).strip()

    @property
    def later_rows(self) -> list[TextRow]:
        """The rows below the one on which the words start."""
        return self.rows if self.heading.text else self.rows[1:]


@dataclass(frozen=True)
class Layout:
    example: str
    template: str  # a regular expression, with the names in _PARTS
    heights: tuple[int, ...] = (1,)
    # Whether a single line in this layout counts as an utterance in a file of another layout.
    # It is false for layouts that resemble a sentence that mentions a time.
    mixes: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        source = self.template
        for part, expression in _PARTS.items():
            source = source.replace(part, expression)
        return re.compile(source)

    def heading(self, rows: Sequence[TextRow], index: int = 0) -> Heading | None:
        """The heading that starts at `rows[index]`."""
        for height in self.heights:
            texts = [without_markdown(row.text) for row in rows[index : index + height]]
            source = "\n".join(texts)
            if _HAS_TIME.search(source) and (match := self.pattern.fullmatch(source)):
                parts = {key: value for key, value in match.groupdict().items() if value}
                name = self._bare(parts.get("name", ""))
                if len(texts) > 1 and not is_name_alone(name):
                    continue
                if TIME_OF_DAY.match(source, max(match.end("start") - 4, 0)):
                    continue
                start = _as_clock(parts["start"])
                text = match.groupdict().get("text")
                return Heading(name, start, parts.get("end", ""), text, len(texts))
        return None

    def scan(self, rows: Sequence[TextRow]) -> Iterator[tuple[TextRow, Heading | None]]:
        """Each heading with its first row, and each other row."""
        index = 0
        while index < len(rows):
            heading = self.heading(rows, index)
            yield rows[index], heading
            index += heading.height if heading else 1

    def _bare(self, name: str) -> str:
        """Zoom's saved captions have `[Ann] 14:03:12`, and Fathom adds some e-mail addresses."""
        if self is OWN:
            return name.rstrip(": ")
        name = re.sub(r" \(\S+@\S+\)$", "", name)
        return name[1:-1].strip() if re.fullmatch(r"\[[^\[\]]+\]", name) else name.strip("*: ")


OWN = Layout("Ann (00:12): words", "(?:ANY_NAME ?)??[TIME] ?(?:[:：] ?WORDS)?", mixes=True)
TIME_FIRST = Layout(
    "[0:12] Ann: words", r"[TIME](?: -)? ?(?:NAME ?[:：](?: |$|(?=\D)))?WORDS", mixes=True
)
# A file must keep to one layout, so a wrapped line that ends in "at 10:30" is not taken for a
# speaker called "at". If two layouts fit equally well, the earlier wins. ⏎ is a line break.
LAYOUTS = (
    OWN,
    TIME_FIRST,
    Layout("00:12 Ann: words", "TIME(?: [-–|])? NAMECOLONWORDS", mixes=True),
    Layout("Ann: [00:12] words", "NAME: [TIME] ?WORDS", mixes=True),
    Layout("Ann 0:12⏎words", "NAME(?: [-–|•·]|[:,])? TIME(?:: WORDS|:)?", mixes=True),
    Layout("0:12 Ann⏎words", "@?TIME(?: [-–|])? NAME", mixes=True),
    Layout("Ann (00:12) words", "NAME [TIME] WORDS", mixes=True),
    Layout("[0:12] Ann⏎words", "[TIME](?: [-–|])? NAME", mixes=True),
    Layout("Ann 0:12 words", r"NAME(?: [-–|]|[:,])? TIME(?: [-–|] | |(?=[^\W\d]))WORDS"),
    Layout("0:12 - Ann - words", "[TIME?](?: [-–|])? NAME [-–|] WORDS"),
    Layout("[0:12] <Ann> words", r"[TIME?] [<(\[]NAME[>)\]] WORDS"),
    Layout("[12.0s - 14.5s] Ann: words", r"[(\[]?SECONDS[)\]]? NAMECOLONWORDS"),
    Layout("Ann [12.0 - 14.5]: words", r"NAME [(\[]SECONDS[)\]](?::? WORDS|:)?"),
    Layout("Ann⏎[0:12] - words", r"(?:LONE_NAME\n)?[TIME](?: [-–])? WORDS", (2, 1)),
    Layout("Ann⏎0:12⏎words", r"LONE_NAME\n[TIME?]", (2,)),
    Layout("0:12⏎Ann⏎words", r"[TIME?]\nLONE_NAME", (2,)),
    # Copied from Teams in a browser, with the initials and the text meant for screen readers.
    Layout(
        "Ann 0 minutes 12 seconds⏎words",
        r"(?:(?P<initial>[A-Z])[A-Z]?\n(?=(?P=initial)))?(?:.+\nDURATION\n?CLOCK\n)?"
        "NAME (?P<start>DURATION)",
        (5, 4, 3, 1),
    ),
)
NAMELESS = Layout("0:12 words", "[TIME?](?::? (?:[-–] )?WORDS)?")


def choose_layout(rows: Sequence[TextRow]) -> Layout | None:
    """The layout in which most rows name a speaker and lead to words.

    None if no row does, or if most of the `Ann: words` rows have no time.
    """
    first = next((i for i, row in enumerate(rows) if _HAS_TIME.search(row.text)), 0)
    sample = rows[max(first - _ROWS_TO_CHOOSE_BY // 2, 0) :][:_ROWS_TO_CHOOSE_BY]
    best, most = OWN, (0, 0)
    for layout in LAYOUTS:
        if (evidence := _evidence(layout, sample)) > most:
            best, most = layout, evidence
        if most[0] == len(sample):
            break
    # A prefix that occurs once above the first heading is a title's: `Date: 3 May`.
    top = next((row.number for row, heading in best.scan(sample) if heading), 0)
    prefixes = [(row.number, parts[0]) for row in sample if (parts := split_prefix(row.text))]
    counts = Counter(name for _, name in prefixes)
    untimed = sum(
        counts[name] > 1 or (number >= top and looks_like_name(name)) for number, name in prefixes
    )
    return best if 2 * most[0] > untimed else None


def is_prose(heading: Heading, speakers: Counter[str], words_follow: bool = False) -> bool:
    """Whether a row with a time and no colon is only a sentence: "we meet at 10:30".

    `words_follow`: in this file, an utterance's words start on the row of its name.
    """
    name = heading.name.strip()
    if heading.text is not None or not name:
        return False
    if ends_in_preposition(name):
        return True
    is_date = re.search(r"\d{4}|\d[/.-]\d+[/.-]\d|^(?:Duration|Time|Length|Start)$", name)
    is_rare = speakers[name_key(name)] < 2
    return is_rare and (words_follow or bool(is_date) or not looks_like_name(name))


def ends_in_preposition(text: str) -> bool:
    return text.lower().split()[-1] in ("at", "by", "until", "around", "about", "from", "is")


def without_false_name(heading: Heading, speakers: Counter[str]) -> Heading:
    """`[00:12] Here is the plan: go` has no speaker."""
    if speakers[name_key(heading.name)] != 1 or looks_like_name(heading.name):
        return heading
    return replace(heading, name="", text=f"{heading.name}: {heading.text}")


def without_markdown(text: str) -> str:
    """Remove Markdown from a heading, and put f4's opening `#00:00:12-5#` in brackets."""
    if "*" not in text and "#" not in text and "__" not in text:
        return text
    text = re.sub(rf"^#({CLOCK})-(\d)#", r"[\1.\2]", re.sub(r"^#{1,6} ", "", text))
    return _BOLD_TIME.sub(r"\1\3", _BOLD_HEADING.sub(r"\1\3", text))


def _evidence(layout: Layout, rows: Sequence[TextRow]) -> tuple[int, int]:
    """How many headings have a likely name and lead to words, and how many repeat a name."""
    found = list(layout.scan(rows))
    counts = Counter(name_key(heading.name) for _, heading in found if heading and heading.name)
    are_words = [not (heading or re.match(f"{CLOCK} ", row.text)) for row, heading in found]
    named = [
        heading.name
        for (_, heading), has_words_below in zip(found, [*are_words[1:], False], strict=True)
        if heading and heading.name and (heading.text is not None or has_words_below)
        if not is_prose(heading, counts) and _is_likely_name(layout, heading, counts)
    ]
    if not layout.mixes and len(named) == 1 and len(found) > 2:
        return 0, 0
    return len(named), len(named) - len(set(named))


def _is_likely_name(layout: Layout, heading: Heading, counts: Counter[str]) -> bool:
    if layout is OWN:
        return heading.text is not None or ": " not in heading.name
    if ends_in_preposition(heading.name) or (not layout.mixes and heading.name[-1] in "~=/>;+*"):
        return False
    return counts[name_key(heading.name)] > 1 or looks_like_name(heading.name)


def _as_clock(time: str) -> str:
    """`1 minute 5 seconds` is 0:1:5."""
    if not (amounts := {unit: n for n, unit in re.findall(r"(\d+) (hour|minute|second)", time)}):
        return time
    hours, minutes, seconds = (int(amounts.get(u, "0")[:9]) for u in ("hour", "minute", "second"))
    return f"{hours + minutes // 60}:{minutes % 60}:{seconds}"
