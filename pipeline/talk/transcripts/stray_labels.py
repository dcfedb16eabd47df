"""Labels typed in a way that whom does not read. Left in the text, they give the answer away."""

import re
from collections.abc import Callable

from pipeline.base.text.faults import BadValue, quoted
from pipeline.talk.transcripts.labels import is_note

_FIX = (
    "Label he, she, him, her or his as he[Name], and end a line with [To Name]. "
    "If the name was spoken, take away the marks around it."
)
_PERSON = (
    r"(?:you|yours?|yourself|yourselves|y'all|ya|u|they|them|theirs?|themselves|s?he|hi[ms]|hers?"
    r"|himself|herself|we|us|ours?|i|me|my|guys?|girl|man|woman|dude|one|both|two)"
    r"(?:['’](?:s|d|ll|re|ve|m))?"
)
_ENDS_IN_A_PERSON = re.compile(rf"(?<![\w'’]){_PERSON}[,:]? ?$", re.IGNORECASE)
_BRACKETED = re.compile(r"[\[({<]{1,2} ?([^\[\](){}<>]{1,120}?) ?(?:[\])}>]{1,2}|$)")
# What may stand before the names in a label: `[-> Bob]`, `(speaking to Bob)`, `[i.e. Cy]`.
_DIRECTION = re.compile(
    r"(?:(?:(?:speaking|talking|said|says|directed|addressed|turns|turning) )?(?:to|at|towards?)\b"
    r"|address(?:ing|ee)\b|target\b|[-=]*>|→|@)[:= ]*",
    re.IGNORECASE,
)
_MEANING = re.compile(
    r"(?:=|i\.?e\b\.?,?|meaning\b|means\b|ref(?:erent|ers to|erring to)?\b|s?he ?=)[:= ]*",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(r" ?(?:[,/+&|;]|\band\b|\bor\b) ?")
_WIDE_BRACKETS = str.maketrans("［【〔〖（｛〈＜］】〕〗）｝〉＞", "[[[[({<<]]]])}>>")
# `he=Cy`, `you/Bob`, `he *Cy*`, `he[Cy` left open, and `-> Bob` or `To Bob]` at the end.
_UNBRACKETED = re.compile(
    rf"(?<![\w'’]){_PERSON}(?: ?(?:=|->|→) ?|[/_]| ?\*\*?)([^\W\d_]{{1,60}})"
    rf"|(?<![\w'’]){_PERSON} ?\[([^\W\d_]{{1,60}}+)(?![^\[\]]{{0,120}}\])"
    r"|(?:[-=]+>|→) ?([^>→]{1,60})$|(?<![\[\w])To ([^\[\]]{1,60})\]",
    re.IGNORECASE,
)


def check_no_stray_label(text: str, is_name: Callable[[str], bool]) -> bool:
    """Raise for what can only be a label. Return whether a name in square brackets may be one.

    Square brackets also mark a name that a transcriber has replaced: "I told [Nora] so".
    """
    text = text.translate(_WIDE_BRACKETS)
    for match in _UNBRACKETED.finditer(text) if re.search(r"[=>→/_*\[\]]", text) else ():
        if is_name(next(filter(None, match.groups())).strip(" .?!")):
            raise BadValue(
                f"{quoted(match[0])} looks like a label, but cannot be read as one", _FIX
            )
    is_doubtful = False
    for match in _BRACKETED.finditer(text):
        mark = _DIRECTION.match(match[1]) or _MEANING.match(match[1])
        names = match[1][mark.end() if mark else 0 :].strip(" ?.")
        before = text[max(match.start() - 20, 0) : match.start()]
        if not (is_name(names) or any(map(is_name, _list_of_names(names)))):
            # `you [Bobb]` may be a label with a slip in it.
            is_like_name = match[0] == f"[{names}]" and names.isalpha() and names.istitle()
            if is_like_name and not is_note(names) and _ENDS_IN_A_PERSON.search(before):
                is_doubtful = True
            continue
        if _is_label(match[0], bool(mark), before, text[match.end() : match.end() + 20]):
            cause = f"{quoted(names)} is in brackets like a label, but cannot be read as one"
            raise BadValue(cause, _FIX)
        is_doubtful |= match[0].startswith("[")
    return is_doubtful


def _list_of_names(text: str) -> list[str]:
    """`Bob and Cy`, but not `well, Bob, who knows it all`."""
    parts = _BETWEEN_NAMES.split(text)
    return parts if all(len(part.split()) <= 2 for part in parts) else []


def _is_label(bracketed: str, has_mark: bool, before: str, after: str) -> bool:
    is_last = not re.search(r"\w", after)
    follows_a_sentence = bool(re.search(r"[.?!…][\"”’]? ?$", before))
    if _ENDS_IN_A_PERSON.search(before) or (follows_a_sentence and is_last):
        return True
    if bracketed.startswith("(") and "[" not in bracketed:
        # "I gave it (to Bob) at night" and "the seer (Ann) said" are speech.
        return has_mark and (is_last or follows_a_sentence or not before)
    return has_mark or before[-1:].isalnum() or bracketed[0] != "[" or (bool(before) and not after)
