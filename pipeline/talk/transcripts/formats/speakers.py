"""Telling `Ann Lee: words` from `Here is the plan: words`, where no mark says which is a name."""

import re
from collections import Counter
from collections.abc import Iterable

from pipeline.corpus.roster import name_key

_PREFIX = re.compile(
    r"(?:- ?|>> ?)?(?:\[([^\[\]]{1,500})\]|([^:：]{1,100}?)) ?(?::(?: |$|(?=[^\W\d]))|：)(.*)"
)
_PARTICLES = {
    "al",
    "bin",
    "da",
    "de",
    "del",
    "den",
    "der",
    "di",
    "du",
    "el",
    "la",
    "le",
    "van",
    "von",
}


def split_prefix(row: str) -> tuple[str, str] | None:
    """What stands before the colon of `Ann: words` or `[SPEAKER_00]: words`, and what follows."""
    match = _PREFIX.fullmatch(row)
    return (match[1] or match[2], match[3]) if match else None


def looks_like_name(text: str) -> bool:
    words = re.sub(r" ?\([^()]*\)", "", text).split()
    small = [word for word in words if word.islower() and word not in _PARTICLES]
    is_sentence = bool(small) and (
        len(words) > 2 or words[0] in ("I", "It", "We", "You", "He", "She")
    )
    return 0 < len(words) <= 6 and not is_sentence and not re.search(r"[?!]", text)


def speakers_among(rows: Iterable[str]) -> set[str]:
    """The keys of the prefixes that are speakers: those that look like names, or that recur.

    Where most rows have none and no prefix recurs, the colons are only punctuation.
    """
    rows = list(rows)
    found = [(parts[0], row) for row in rows if (parts := split_prefix(row))]
    counts = Counter(name_key(name) for name, _ in found)
    has_names = len(counts) < len(found) or 2 * len(found) >= len(rows)
    return {
        name_key(name)
        for name, row in found
        if row.startswith(f"[{name}]")
        or (has_names and (looks_like_name(name) or counts[name_key(name)] > 1))
    }
