"""Names that are also English words: "Will you go?" names nobody, and "I trust Will" does."""

import re

_AUXILIARIES = {"Will", "May", "Can", "Do"}
_VERBS = {"Bill", "Chase", "Drew", "Grant", "Hope", "Mark", "Pat", "Rob", "Skip", "Sue"}
_MONTHS = {"April", "May", "June", "August"}
_SMALL_WORDS = {"A", "An", "I", "In", "Me", "My", "No", "Oh", "On", "So", "The", "To"}
WORDLIKE = _AUXILIARIES | _VERBS | _MONTHS | _SMALL_WORDS

# Without capitals, these are in doubt too.
_NOUNS = {
    *("art", "dawn", "faith", "frank", "grace", "guy", "jack", "joy", "max", "miles", "nick"),
    *("penny", "ray", "rich", "rose", "summer", "host", "guest", "teacher", "child", "mum", "mom"),
}
_INTERJECTIONS = {
    *("ah", "er", "um", "uh", "mm", "ok", "hi"),
    *("am", "as", "at", "be", "is", "it", "we"),
}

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
_NO_NAME_AFTER = re.compile(
    r"\b(?:the|an?|my|your|his|our|their|this|that|i|you|s?he|it|we|they|not|\w+n't|\w+'ll) $"
)
_NAME_AFTER = re.compile(
    r"\b(?:hey|hi|hello|thanks|sorry|ask(?:ed)?|tell|told|trust|believe|with|about|vote for) $"
)
_DATE_BEFORE = re.compile(
    r"(?:\b(?:in|since|until|till|during|last|next|early|late|mid|this"
    r"|(?:end|start|middle|beginning|month|first|\d+(?:st|nd|rd|th)) of)|\d(?:st|nd|rd|th)?)[ -]$",
    re.IGNORECASE,
)
_TRUST_BEFORE = re.compile(r"\b(?:believe|trust|faith|confidence|interested) in $", re.IGNORECASE)
_DATE_AFTER = re.compile(r" (?:the )?(?:\d+(?:st|nd|rd|th)?|first|second|third)\b(?! \w*[^\Ws]s\b)")
# Frequent in English talk, and not everyday words of the other big languages: so no "a", "he",
# "me", "no", "in", "is", "was" or "we". The stems of "don't" and the like are here too.
_COMMON_WORDS = """
    about and any are because been but can could did didn does doesn don for from get going good got
    had have her here him his how if it just know like look my not now of one our out really right
    said say see she should some that the their them then there they think this too up very want
    well were what when where which who why with would yeah yes you your
"""
COMMON_WORDS = frozenset(_COMMON_WORDS.split())

# The words of a sentence before and after a name that calls someone.
_SENTENCE_END = re.compile(r"[.!?…]|--|[—–]")
_GREETING = r"thanks|thank you|hi|hey|hello|bye|sorry|welcome|morning|please|go ahead"
_LEADS_IN = re.compile(
    rf"\W*(?:(?:{_GREETING}|so|and|but|okay|ok|well|oh|now|wait|yeah|yes|no|uh|um|right)\W+)*"
)
_LEADS_UP = re.compile(rf"(?:\b(?:{_GREETING}|(?:about|do) you(?: think)?),?|,) $")
_ASKS = re.compile(
    r" (?:(?:wh(?:at|y|en|ere)|how) )?(?:do|did|are|were|can|could|would|will|have|about) you\b"
)
_GOES_ON = re.compile(r", (?!(?:and|or|whose|which|who (?:is|was|has))\b|(?:an?|the|my|our) .*,)\w")
_TO_A_LISTENER = re.compile(rf"\b(?:(?<!if )you(?! know)|your|{_GREETING})\b")
_ENDS_A_LIST = re.compile(r"(?<!^)\b(?!I\b)[A-Z]\w*, $")
_REPORTED = re.compile(r"\b(?:like|said|says|saying|asked|goes),|\b(?:co-?host|friend|guest)s?, $")


def is_call(before: str, after: str) -> bool:
    """Whether a name between these calls someone: "Ann, go on", "What do you think, Ann?"."""
    if before.count('"') % 2 or before.count("“") > before.count("”"):
        return False
    cased = _SENTENCE_END.split(before)[-1].lstrip()
    head, tail = cased.lower(), _SENTENCE_END.split(after)[0].lower().rstrip()
    if _REPORTED.search(head):
        return False
    if _LEADS_IN.fullmatch(head) and (_ASKS.match(tail) or _GOES_ON.match(tail)):
        return not re.match(r", (?!I\b)[A-Z]\w*(?:,| and| or|\W*$)", after)
    is_set_off = _LEADS_UP.search(head) and (not tail or _GOES_ON.match(tail))
    is_asked = after.startswith("?") or _TO_A_LISTENER.search(f"{head} {tail}")
    return bool(is_set_off and is_asked and not _ENDS_A_LIST.search(cased))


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


def is_uncased_name(word: str, before: str, after: str) -> bool:
    """Whether a player's name is one here, in a text that is all in small letters.

    With no capital to go by, a name that is also a word needs a sign that it is a name.
    """
    is_also_a_word = word.title() in WORDLIKE or word in _NOUNS | _INTERJECTIONS or len(word) == 1
    return not is_also_a_word or is_shown_as_name(word, before, after)


def is_shown_as_name(word: str, before: str, after: str) -> bool:
    """Whether the words around it show that `word` is a name. All three are in small letters."""
    if word.title() in _SMALL_WORDS or word in _INTERJECTIONS or len(word) == 1:
        return False
    if re.search(r"\b(?:thank|about|think) you,? $|\byou think $", before) and not after.strip(
        ".?!"
    ):
        return True
    if _NO_NAME_AFTER.search(before) or (word.title() in _MONTHS and _is_date(before, after)):
        return False
    if _NAME_AFTER.search(before):
        return word.title() not in _AUXILIARIES or not _SUBJECT.match(after.replace(" i ", " I "))
    is_alone = not before.strip() and not re.search(r"\w", after)
    is_set_off = after.startswith((",", "'s")) or (before.endswith(", ") and after[:1] != " ")
    return is_alone or is_set_off or bool(_PREDICATE.match(after) or _NEW_CLAUSE.match(after))


def _is_date(before: str, after: str) -> bool:
    follows_date_word = _DATE_BEFORE.search(before) and not _TRUST_BEFORE.search(before)
    return not after.startswith("'s") and bool(follows_date_word or _DATE_AFTER.match(after))


def _is_auxiliary(after: str, opens_sentence: bool) -> bool:
    if _NEW_CLAUSE.match(after) or _PREDICATE.match(after):
        return False
    is_question = bool(re.match(r" \w+ [^.!?,]*\?", after))
    return bool(_SUBJECT.match(after)) or (opens_sentence and is_question)
