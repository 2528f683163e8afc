"""A function's source as a view, and how it is set in rows of a given width."""

import ast
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from jumpscope.api import View
from jumpscope.engine.algorithm.functions import Definition, first_line

TITLE = "Algorithm"
HANGING_INDENT, GAP = 4, 2

Kind = Literal["code", "keyword", "name", "literal", "docstring", "comment", "value"]


class Span(NamedTuple):
    text: str
    kind: Kind


@dataclass(frozen=True)
class Listing(View):
    """The `lines` of a file by number, with `values` beside some, and those of a choice `marked`.

    `setting` is the slot's, if a copy can be made of what it holds. `file` is an add-on's.
    """

    origin: str
    lines: Mapping[int, Sequence[Span]]
    marked: range = range(0)
    values: Mapping[int, str] = field(default_factory=dict)
    setting: str | None = None
    file: Path | None = None

    def source(self, line: int) -> str:
        return "".join(span.text for span in self.lines[line])

    @property
    def width(self) -> int:
        """The letters that it takes for no line or value to wrap."""
        lengths = (len(self.source(n)) + GAP + len(self.values.get(n, "")) for n in self.lines)
        return max(lengths, default=0)


class Row(NamedTuple):
    """All or part of a `line`; only its first row is `numbered`."""

    line: int
    numbered: bool
    spans: Sequence[Span]


@lru_cache(maxsize=16)
def highlighted(text: str, node: Definition) -> dict[int, list[Span]]:
    from pygments.lexers.python import PythonLexer  # type: ignore[import-untyped]
    from pygments.token import Token  # type: ignore[import-untyped]

    kinds: dict[object, Kind] = {
        Token.Literal.String.Doc: "docstring",
        Token.Literal: "literal",
        Token.Comment: "comment",
        Token.Keyword: "keyword",
        Token.Operator.Word: "keyword",
        Token.Name.Decorator: "keyword",
        Token.Name.Function: "name",
    }
    first = first_line(node)
    source = textwrap.dedent("\n".join(text.split("\n")[first - 1 : node.end_lineno]))
    lines: list[list[Span]] = [[]]
    for _, token, words in PythonLexer().get_tokens_unprocessed(source.expandtabs(4)):
        kind: Kind = next((kinds[t] for t in reversed(token.split()) if t in kinds), "code")
        head, *rest = words.split("\n")
        lines[-1].append(Span(head, kind))
        lines += ([Span(each, kind)] for each in rest)
    return dict(enumerate(lines, first))


def statements(node: Definition) -> dict[int, ast.stmt]:
    """The innermost statement on each line; of a loop or a branch, only its heading counts."""
    found: dict[int, ast.stmt] = {}
    for each in ast.walk(node):
        if isinstance(each, ast.stmt):
            found |= dict.fromkeys(heading(each), each)
    return found


def heading(statement: ast.stmt) -> range:
    body = getattr(statement, "body", None)
    last = max(first_line(body[0]) - 1, statement.lineno) if body else statement.end_lineno
    return range(first_line(statement), (last or statement.lineno) + 1)


def set_in_rows(listing: Listing, width: int) -> list[Row]:
    """Lines wrap at `width` letters. Values stand at the right margin, beside or underneath."""
    margin = min(listing.width, width)
    rows: list[Row] = []
    for line, spans in listing.lines.items():
        letters = [Span(letter, kind) for text, kind in spans for letter in text]
        source = listing.source(line)
        hang = 0 if any(span.kind == "docstring" for span in spans) else HANGING_INDENT
        indent = min(len(source) - len(source.lstrip()) + hang, width // 2)
        parts = list(_wrapped(letters, width, indent))
        if value := listing.values.get(line):
            start, words = margin - len(value), [Span(letter, "value") for letter in value]
            if start >= len(parts[-1]) + GAP:
                parts[-1] += _blank(start - len(parts[-1])) + words
            else:
                parts += _wrapped(_blank(max(start, indent)) + words, width, indent)
        for place, part in enumerate(parts):
            runs = groupby(part, key=lambda letter: letter.kind)
            joined = [Span("".join(letter.text for letter in run), kind) for kind, run in runs]
            rows.append(Row(line, place == 0, joined))
    return rows


def _blank(count: int) -> list[Span]:
    return [Span(" ", "code")] * count


def _wrapped(letters: list[Span], width: int, indent: int) -> Iterator[list[Span]]:
    while len(letters) > width:
        spaces = (n for n in range(width, indent, -1) if letters[n].text == " ")
        cut = next(spaces, None)
        yield letters[: cut or width]
        letters = _blank(indent) + letters[cut + 1 if cut else width :]
    yield letters
