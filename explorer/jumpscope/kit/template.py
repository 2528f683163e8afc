r"""Text with holes: `~` is one missing byte and `\~` a tilde. Needs neither torch nor Qt.

A backslash is special only in a run that ends at a tilde, where `\\` stands for one.
"""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from jumpscope.errors import InputError

_TILDE = re.compile(r"(?<!\\)(\\*)~")
_BACKSLASHES_BEFORE_TILDE = re.compile(r"(?<!\\)\\+(?=[~\udc00])")
_HOLE = "\udc00"
"""A stand-in that no well-formed text contains."""


@dataclass(frozen=True)
class Piece:
    """One character, perhaps `hidden`. A hole whose text is not known has no `character`."""

    character: str = ""
    hidden: bool = True

    @property
    def size(self) -> int:
        """In UTF-8 bytes."""
        return len(self.character.encode()) or 1


def _unescaped(template: str) -> str:
    """With `_HOLE` for each hole."""
    try:
        template.encode()
    except UnicodeEncodeError as error:
        code = f"U+{ord(template[error.start]):X}"
        raise InputError(
            f"character {error.start + 1} of the template, {code}, is half of a character",
            "template",
        ) from None

    def unescape(match: re.Match[str]) -> str:
        pairs, odd = divmod(len(match[1]), 2)
        return "\\" * pairs + ("~" if odd else _HOLE)

    return _TILDE.sub(unescape, template)


def split(template: str) -> list[Piece]:
    """The characters and holes of a template."""
    return [Piece() if c == _HOLE else Piece(c, False) for c in _unescaped(template)]


def join(pieces: Iterable[Piece]) -> str:
    """The template for `pieces`: a hidden character leaves a hole for each of its bytes."""
    text = "".join(_HOLE * piece.size if piece.hidden else piece.character for piece in pieces)
    doubled = _BACKSLASHES_BEFORE_TILDE.sub(lambda run: run[0] * 2, text)
    return doubled.replace("~", "\\~").replace(_HOLE, "~")


def to_bytes(template: str, hole: int) -> list[int]:
    """The template's UTF-8 bytes, with `hole` for each missing one."""
    return [byte for c in _unescaped(template) for byte in ([hole] if c == _HOLE else c.encode())]


def bracketed(example: str) -> list[Piece]:
    """The pieces of a sentence whose holes are written out, as "the [cat] sat"."""
    parts = enumerate(re.split(r"[\[\]]", example))
    return [Piece(character, bool(number % 2)) for number, part in parts for character in part]


def retyped(old: Sequence[Piece], template: str) -> list[Piece]:
    """The pieces of `template`, still knowing what the holes hid on either side of an edit."""

    def shared(old: Sequence[Piece], new: list[Piece]) -> tuple[list[Piece], list[Piece]]:
        used = 0
        for count, piece in enumerate(old):
            spelled = [Piece()] * piece.size if piece.hidden else [piece]
            if new[used : used + len(spelled)] != spelled:
                return list(old[:count]), new[used:]
            used += len(spelled)
        return list(old), new[used:]

    head, rest = shared(old, split(template))
    tail, middle = shared(old[len(head) :][::-1], rest[::-1])
    if len(middle) > len(head) + len(tail):  # another text, whose ends agree by chance
        return split(template)
    return head + middle[::-1] + tail[::-1]


def punched(pieces: Sequence[Piece], chosen: range) -> list[Piece]:
    """With the `chosen` pieces hidden; or, if they all are already, shown again where known."""
    hide = not all(pieces[place].hidden for place in chosen)
    return [
        replace(piece, hidden=hide) if place in chosen and piece.character else piece
        for place, piece in enumerate(pieces)
    ]


def masked(pieces: Sequence[Piece], noise: float, seed: int) -> list[Piece]:
    """With a random share `noise` hidden, one at least. More noise only adds to the holes."""
    known = [place for place, piece in enumerate(pieces) if piece.character]
    random.Random(seed).shuffle(known)
    wanted = max(round(noise * len(pieces)), 1) - (len(pieces) - len(known))
    shown = set(known[max(wanted, 0) :])
    return [replace(piece, hidden=place not in shown) for place, piece in enumerate(pieces)]
