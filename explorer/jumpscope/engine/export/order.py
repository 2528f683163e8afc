"""What is asked of an export, and where it goes. Light enough for `jumpscope --help`."""

import re
from dataclasses import dataclass
from pathlib import Path

from jumpscope.errors import InputError
from jumpscope.kit.files import require_writable, write_atomically

PICTURES = ("png", "svg", "pdf", "gif", "html")
DATA = ("csv", "fasta", "txt", "py")
_SPELLINGS = {"fa": "fasta", "fna": "fasta", "htm": "html"}

SMALLEST_SIDE, LARGEST_SIDE = 200, 8000
LARGEST_GIF_SIDE = 1920
LARGEST_ASPECT = 5
FRAMES, MOST_FRAMES = 60, 200
LEAST_ZOOM, MOST_ZOOM = 0.5, 2.0

Size = tuple[int, int]


@dataclass(frozen=True)
class Order:
    """One `panel`, or else the whole view, as a `kind` of file. `zoom` enlarges type and marks."""

    kind: str
    panel: str | None = None
    size: Size | None = None
    dark: bool = False
    zoom: float = 1.0
    frames: int | None = None
    title: str = ""
    """In place of the experiment's own."""

    def __post_init__(self) -> None:
        largest = LARGEST_GIF_SIDE if self.kind in ("gif", "html") else LARGEST_SIDE
        width, height = self.pixels
        if not SMALLEST_SIDE <= min(self.pixels) <= max(self.pixels) <= largest:
            raise InputError(
                f"each side of this {self.kind.upper()} must be from {SMALLEST_SIDE} to "
                f"{largest} pixels; got {width}x{height}"
            )
        if max(self.pixels) > LARGEST_ASPECT * min(self.pixels):
            raise InputError(
                f"a side may be at most {LARGEST_ASPECT} times the other; got {width}x{height}"
            )
        if not LEAST_ZOOM <= self.zoom <= MOST_ZOOM:
            raise InputError(f"zoom must be from {LEAST_ZOOM} to {MOST_ZOOM:g}; got {self.zoom:g}")
        if self.frames is not None and not 2 <= self.frames <= MOST_FRAMES:
            raise InputError(f"frames must be from 2 to {MOST_FRAMES}; got {self.frames}")

    @property
    def pixels(self) -> Size:
        if self.kind == "gif":
            return self.size or ((900, 600) if self.panel else (1280, 720))
        if self.kind == "html":
            return self.size or (1650, 900)
        return self.size or ((1500, 1000) if self.panel else (1920, 1080))


def read_size(text: str) -> Size:
    if found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text):
        return int(found[1]), int(found[2])
    raise InputError(f"size must be WIDTHxHEIGHT in pixels, as 1920x1080; got {text!r:.40}")


def ending_of(path: Path) -> str:
    ending = path.suffix.lower().removeprefix(".")
    return _SPELLINGS.get(ending, ending)


def kind_of(path: Path) -> str:
    if (kind := ending_of(path)) not in PICTURES + DATA:
        endings = ", ".join(f".{each}" for each in PICTURES + DATA)
        raise InputError(f"cannot tell what to write to {path.name!r}; end it in one of {endings}")
    return kind


@dataclass(frozen=True)
class Destination:
    """Checked before the work, to fail early, and again after it, since that can take minutes."""

    path: Path
    may_replace: bool = False
    advice: str = "choose another name"

    def check(self) -> None:
        require_writable(self.path)
        if self.path.exists() and not self.may_replace:
            raise InputError(f"{self.path} exists; {self.advice}")

    def write(self, content: bytes) -> None:
        self.check()
        write_atomically(self.path, content)
