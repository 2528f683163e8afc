"""Tokens as people read and type them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from jumpscope.api import Colour, InputError
from jumpscope.kit.template import split


@dataclass(frozen=True)
class Alphabet:
    """The `names` of the tokens. If any is several characters, spaces part them in a text.

    `blank` stands for a mask in a sample, and `place` is what a position is called.
    """

    names: Sequence[str]
    colours: Sequence[Colour] = ()
    blank: str = "~"
    place: str = "position"

    @property
    def size(self) -> int:
        return len(self.names)

    @property
    def spaced(self) -> bool:
        return any(len(name) != 1 for name in self.names)

    def name(self, token: int) -> str:
        return self.names[token] if token < self.size else ""

    def spell(self, tokens: Iterable[int], blank: str | None = None) -> str:
        return (" " * self.spaced).join(self.name(token) or blank or self.blank for token in tokens)

    def read(self, text: str, field: str | None = None) -> list[int]:
        """`~` is a mask. Case and spaces are forgiven, unless they tell tokens apart."""
        numbers = {name.swapcase(): n for n, name in enumerate(self.names)}
        numbers |= {name: n for n, name in enumerate(self.names)} | {"": self.size}
        if self.spaced:
            words = ["" if word == "~" else word for word in text.split()]
        else:
            words = [piece.character for piece in split(text)]
            words = [word for word in words if word in numbers or not word.isspace()]
        if strays := [word for word in words if word not in numbers]:
            allowed = " ".join(self.names[:40]) + " …" * (self.size > 40)
            raise InputError(f"{strays[0][:20]!r} is not in the alphabet, {allowed}", field)
        return [numbers[word] for word in words]
