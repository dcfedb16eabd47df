"""Where the sentences of a line begin and end."""

import re

_TITLES = ("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "vs")
_NOT_AFTER_A_TITLE = "".join(rf"(?<!\b{title}\.)" for title in _TITLES)
# An initial or an ellipsis ends no sentence.
_GAP = re.compile(rf"(?:(?<=[.?!])|(?<=[.?!][\"”’)]))(?<!\b[A-Z]\.)(?<!\.\.){_NOT_AFTER_A_TITLE} +")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """At least one span, even of an empty text."""
    gaps = [match.span() for match in _GAP.finditer(text) if match.end() < len(text)]
    starts, ends = [0, *(end for _, end in gaps)], [*(start for start, _ in gaps), len(text)]
    return list(zip(starts, ends, strict=True))
