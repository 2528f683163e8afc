"""Oligos as they are ordered: /5Phos/A*C*GTAC[A/G]C is read as ACGTACNC."""

import re

_NAME = r"[^\s/,;\[\]]"
_CHEMISTRY = rf"(?:/(?=[53i]\d*-?[a-z]){_NAME}{{2,30}}/|\[{_NAME}{{1,30}}\])"
_CHOICE = r"[\[(](?:[ACGTU]+|-)(?:/(?:[ACGTU]+|-))+[\])]"
_FEW, _MANY = "[ACGTUN]{3}", "[ACGTUN]{6}"
_MARKS = {
    r"\*(?<=[ACGTUN/\]]\*)(?=[ACGTUN/\[])": "",
    rf"{_CHOICE}(?={_FEW})|(?<={_MANY}){_CHOICE}": "N",
    # Between bases it may be a base itself, or a spacer; either way no window may span it.
    rf"(?<={_FEW}){_CHEMISTRY}+(?={_FEW})": "N",
    rf"{_CHEMISTRY}+(?={_MANY})|(?<={_MANY}){_CHEMISTRY}+": "",
}
_MARK_BY_BASES = re.compile(rf"[*/\[\]()](?:(?={_MANY})|(?<={_MANY}.))", re.IGNORECASE)
"""Far quicker to look for than the marks themselves."""


def plain_oligos(text: str) -> tuple[str, int]:
    """The text, and how many marks were taken out of it. A choice of bases becomes N."""
    taken = 0
    if any(mark in text for mark in "*/[") and (_MARK_BY_BASES.search(text) or "*" in text):
        for pattern, plain in _MARKS.items():
            text, count = re.subn(pattern, plain, text, flags=re.IGNORECASE | re.ASCII)
            taken += count * (not plain)
    return text, taken
