"""Rows of bits as Python, NumPy, torch or JSON print them, turned into a table."""

import re

from jumpscope import InputError
from jumpscope.kit.tables import MOST_COLUMNS, limit_cells

HEAD = 2**16
_COUNTED = re.compile(r"""["']([01 ]+)["']\s*:\s*([\d.e+-]+)""")
_WRAPPERS = re.compile(r"\b(?:np\.)?(?:array|tensor)(?=\()|np\.\w+\(([^()]*)\)|, *d\w+=[^)]*")
_INNERMOST = re.compile(r"[\[(]([^\[\]()]*+)[\])]")
_LIST = re.compile(r"[\[(]\W*(np\.\w+\()?([01]|True|False)[^\[\]()]*[ ,]")
_QUOTED = re.compile(r"""["']([01]{2,})["']""")


def as_table(text: str) -> str:
    """Any other text comes back as it is."""
    head = text[:HEAD].lstrip()
    if re.match(r"(\w+\()?\{", head) and _COUNTED.search(head):
        pairs = (f"{pair[1].replace(' ', '')},{pair[2]}" for pair in _COUNTED.finditer(text))
        return "\n".join(["bitstring,count", *pairs])
    bracketed = [line for line in head.split("\n") if _LIST.search(line)]
    if not (2 * len(bracketed) > len(head.split("\n")[:-1]) or re.match(r"(\w+\()?\[", head)):
        return text
    if re.fullmatch(r"[\[(\w]*\[[\s\"',01]*\]?\)?\s*", head) and _QUOTED.search(head):
        return "\n".join(_QUOTED.findall(text))
    if "..." in text:
        raise InputError("it was printed with ... in place of some values; save it in full", "data")
    lists = text.count("[") + text.count("(")
    limit_cells(lists, 16)
    if lists != text.count("]") + text.count(")"):
        raise InputError("its brackets do not all close; was it cut short?", "data")
    _limit_row(len(text) // lists)
    first = "".join(bracketed[:1])
    if _WRAPPERS.search(head):
        text, first = _WRAPPERS.sub(r"\1", text), _WRAPPERS.sub(r"\1", first)
    if re.search(r"\w", re.sub(r"[\[(][^\[\]()]*([\])]|$)", "", first)):
        # Something stands beside each list, so the list becomes one cell.
        return _INNERMOST.sub(lambda found: _joined(_cells(found[1])), text)
    return "\n".join(_cells(found[1]) for found in _INNERMOST.finditer(text))


def _limit_row(characters: int) -> None:
    if characters > 64 * MOST_COLUMNS:
        raise InputError(f"a row has more than the limit of {MOST_COLUMNS:,} cells", "data")


def _cells(items: str) -> str:
    _limit_row(len(items))
    return ",".join(item.strip("'\"").removesuffix(".") for item in items.replace(",", " ").split())


def _joined(cells: str) -> str:
    """Spins become signs, as in +--+."""
    if "-1" in cells:
        cells = cells.replace("-1", "-").replace("1", "+")
    return re.sub(r"\.0+|,", "", cells)
