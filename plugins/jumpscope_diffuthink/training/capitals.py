"""Gives a lower-cased text its capitals back, as learned from texts that have them."""

import re
from collections import Counter
from collections.abc import Sequence

WORD = re.compile(r"(?<![\w'’])[^\W\d_]+")
MID_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]+")
SENTENCE_START = re.compile(r'(?:^"?|[.!?] "?|[.!?]" "|\." |[,:] ")\w', re.MULTILINE)


def restore_capitals(texts: Sequence[str]) -> list[str]:
    """In each all-lower-case text, a word takes its commonest form, and a sentence a capital."""
    counts = Counter(w for text in texts if not text.islower() for w in MID_SENTENCE.findall(text))
    forms = {word.lower(): word for word, _ in reversed(counts.most_common())}

    def recase(text: str) -> str:
        named = WORD.sub(lambda word: forms.get(word[0], word[0]), text)
        return SENTENCE_START.sub(lambda start: start[0].upper(), named)

    return [recase(text) if text.islower() else text for text in texts]
