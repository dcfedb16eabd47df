"""Whether talk is in English, the only language whose names and pronouns whom reads."""

import re
from collections.abc import Iterable

# Frequent in English talk, and not everyday words of the other big languages: so no "a", "he",
# "me", "no", "in", "is", "was" or "we". The stems of "don't" and the like are here too.
_COMMON_WORDS = """
    about and any are because been but can could did didn does doesn don for from get going good got
    had have her here him his how if it just know like look my not now of one our out really right
    said say see she should some that the their them then there they think this too up very want
    well were what when where which who why with would yeah yes you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_WORD = re.compile(r"\[\w+\]|([^\W\d_]+)")  # skips [Player0] and [laughs]
_LEAST_SHARE = 0.1
# Counted in letters, since some scripts put no space between words.
_LETTERS_TO_JUDGE = 40


def looks_english(texts: Iterable[str]) -> bool:
    """At least a tenth of the words are common English ones, or there are too few to tell."""
    words = [word for text in texts for word in _WORD.findall(text.lower()) if word]
    if sum(map(len, words)) < _LETTERS_TO_JUDGE:
        return True
    return sum(word in _COMMON for word in words) >= _LEAST_SHARE * len(words)
