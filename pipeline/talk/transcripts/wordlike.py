"""Names that are also English words: "Will you go?" names nobody, and "I trust Will" does."""

import re

_AUXILIARIES = {"Will", "May", "Can", "Do"}
_VERBS = {"Bill", "Chase", "Drew", "Grant", "Hope", "Mark", "Pat", "Rob", "Skip", "Sue"}
_MONTHS = {"April", "May", "June", "August"}
_SMALL_WORDS = {"A", "An", "I", "In", "Me", "My", "No", "Oh", "On", "So", "The", "To"}
WORDLIKE = _AUXILIARIES | _VERBS | _MONTHS | _SMALL_WORDS

_DETERMINERS = "the|a|an|my|your|his|her|our|their|this|that|these|those|some|any"
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?…:;\"“‘(\[\]—–-]|(?<!\w)')\s*$")
_SUBJECT = re.compile(
    rf" (?:I|you|he|she|it|we|they|there|do|be|not|(?:any|some|every)(?:one|body|thing)"
    rf"|{_DETERMINERS})\b"
)
_OBJECT = re.compile(rf" (?:me|him|it|us|them|{_DETERMINERS})\b")
_HOPED = re.compile(r" (?:I|you|he|she|it|we|they|so|not|to|for|everyone|everybody|all)\b")
# The name is called, and a sentence of its own follows: "Will you're lying".
_NEW_CLAUSE = re.compile(r" \w+(?:'\w| (?:am|are|is|was|were|did|said|can|should)\b)")
# The name is the subject: "Will is", "Will and I", "Will looked".
_PREDICATE = re.compile(
    r" (?:is|was|has|had|does|did|can|could|will|would|should|might|must|and|or|too|then|again"
    r"|(?:say|know|think|want|need|get|goe|seem|look|vote|lie|win)s"
    r"|just|said|took|saw|went|got|who|what|why|how|where|when|are|[a-z]{2,}ed)"
    r"(?:n?'t)?\b"
)
_DATE_BEFORE = re.compile(
    r"(?:\b(?:in|since|until|till|during|last|next|early|late|mid|this"
    r"|(?:end|start|middle|beginning|month|first|\d+(?:st|nd|rd|th)) of)|\d(?:st|nd|rd|th)?)[ -]$",
    re.IGNORECASE,
)
_TRUST_BEFORE = re.compile(r"\b(?:believe|trust|faith|confidence|interested) in $", re.IGNORECASE)
_DATE_AFTER = re.compile(r" (?:the )?(?:\d+(?:st|nd|rd|th)?|first|second|third)\b(?! \w*[^\Ws]s\b)")


def is_ordinary_word(word: str, before: str, after: str) -> bool:
    """Whether a capitalised word is no name here, judged by the text on each side of it."""
    if word not in WORDLIKE:
        return False
    if word == "I" or (word in _MONTHS and _is_date(before, after)):
        return True
    if not after.startswith(" "):
        return word in _SMALL_WORDS - {"A", "An"} and bool(_OPENS_SENTENCE.search(before))
    opens = bool(_OPENS_SENTENCE.search(before))
    if word in _AUXILIARIES:
        return (opens or before.endswith(", ")) and _is_auxiliary(after, opens)
    if not opens:
        return False
    if word == "Hope" and _HOPED.match(after):
        return True
    if word in _VERBS:
        return bool(_OBJECT.match(after)) and not _NEW_CLAUSE.match(after)
    return word in _SMALL_WORDS and not _PREDICATE.match(after)


def _is_date(before: str, after: str) -> bool:
    follows_date_word = _DATE_BEFORE.search(before) and not _TRUST_BEFORE.search(before)
    return not after.startswith("'s") and bool(follows_date_word or _DATE_AFTER.match(after))


def _is_auxiliary(after: str, opens_sentence: bool) -> bool:
    if _NEW_CLAUSE.match(after) or _PREDICATE.match(after):
        return False
    is_question = bool(re.match(r" \w+ [^.!?,]*\?", after))
    return bool(_SUBJECT.match(after)) or (opens_sentence and is_question)
