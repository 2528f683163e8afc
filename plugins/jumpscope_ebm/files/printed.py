"""Bits and terms as Python, NumPy, torch or JSON print them, turned into a table."""

import re

from jumpscope import InputError
from jumpscope.kit.tables import MOST_COLUMNS, limit_cells

HEAD = 2**16
_COUNTED = re.compile(r"""["']([01 ]+)["']\s*:\s*([\d.e+-]+)""")
_WRAPPERS = re.compile(r"\b(?:np\.)?(?:array|tensor)(?=\()|np\.\w+\(([^()]*)\)|, *d\w+=[^)]*")
_INNERMOST = re.compile(r"[\[(]([^\[\]()]*+)[\])]")
_LIST = re.compile(r"[\[(]\W*(np\.\w+\()?([01]|True|False)[^\[\]()]*[ ,]")
_QUOTED = re.compile(r"""["']([01]{2,})["']""")
_NAME = r"""\s*['"]?([^\s'",()][^\t\n'",()]{0,99}?)['"]?\s*"""
_TERM = re.compile(rf"\({_NAME},{_NAME}\)['\"]?\s*:\s*([^\s,{{}}]+)")
_ATTRIBUTE = re.compile(r"""['"]([^'"{}\n,]+)['"]+: *(?:np\.\w+\()?([^,)}\n]*)""")
_BRACES = re.compile(r"\{[^{}\n]*\}")
EDGE_WITH_ATTRIBUTES = re.compile(r"""^[^\s{},;]+[ \t,;]+[^\s{},;]+[ \t,;"]+\{('.*)?\}"?$""", re.M)
"""As networkx writes it: a b {'weight': 3}."""


def is_dict_of_terms(text: str) -> bool:
    """As dimod takes a QUBO: {(0, 0): -1, (0, 1): 2}."""
    head = _WRAPPERS.sub(r"\1", text[:HEAD])
    opening = re.match(r"(\s*#.*\n)*+.{0,80}?\{\s*\"?", head.lstrip())
    return bool(opening and _TERM.match(head.lstrip(), opening.end()))


def dict_as_terms(text: str) -> str:
    """A line for each."""
    text = _WRAPPERS.sub(r"\1", text[text.index("{") :])
    if text.count("{") != text.count("}") or re.search(r"[\d.]", _TERM.sub("", text)):
        raise InputError("it must be one whole dict of (i, j): weight, and nothing else", "path")
    return "\n".join("\t".join(term.groups()) for term in _TERM.finditer(text))


def attributes_of(text: str) -> dict[str, str]:
    """Those of networkx's edges, each with a value that it takes."""
    return dict(_ATTRIBUTE.findall(text[:HEAD])) | (
        {"weight": "1"} if re.search("""['"]weight['"]""", text) else {}
    )


def with_attribute(text: str, name: str) -> str:
    """Each edge's braces give way to this attribute, which is 1 where it is missing."""
    return _BRACES.sub(lambda b: name and dict(_ATTRIBUTE.findall(b[0])).get(name, "1"), text)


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
