"""Bytes as something to read."""

import unicodedata
from collections.abc import Iterable, Sequence

from jumpscope.diffusion.alphabet import Alphabet
from jumpscope_diffuthink.network import BYTES, HOLE

SPACE = "␣"
CONTINUED = "·"
"""Stands in the later cells of a character that takes several bytes."""
_VISIBLE = {"\n": "↵", "\r": "←", "\t": "→"}


def decode(tokens: Iterable[int], hole: str = "~") -> str:
    return bytes(ord(hole) if token >= HOLE else token for token in tokens).decode(errors="replace")


def printable(text: str) -> str:
    """On one line, with a stand-in for each control character."""
    return "".join(
        _VISIBLE.get(c, "�") if unicodedata.category(c) in ("Cc", "Zl", "Zp") else c for c in text
    )


def byte_name(byte: int) -> str:
    """The character, if this byte is one that can be seen; or else two hexadecimal digits."""
    if byte == ord(" "):
        return SPACE
    return chr(byte) if 0x20 < byte < 0x7F else _VISIBLE.get(chr(byte), f"{byte:02X}")


def glyphs(tokens: Sequence[int]) -> list[str]:
    """A label for each byte's cell. A whole character is written in its first; holes are blank."""
    known = bytes(0xFF if token >= HOLE else token for token in tokens)
    labels: list[str] = []
    for character in known.decode(errors="surrogateescape"):
        token, size = tokens[len(labels)], len(character.encode(errors="surrogateescape"))
        if size > 1:
            labels += [printable(character), *CONTINUED * (size - 1)]
        else:
            labels.append("" if token >= HOLE or token == ord(" ") else byte_name(token))
    return labels


class Bytes(Alphabet):
    def spell(self, tokens: Iterable[int], blank: str | None = None) -> str:
        return printable(decode(tokens, blank or self.blank))


ALPHABET = Bytes([byte_name(byte) for byte in range(BYTES)], place="byte")
