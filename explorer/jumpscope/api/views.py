"""Pictures as plain data. Arrays may be given as tensors or lists; they are kept as NumPy."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from enum import IntEnum
from typing import Any, Literal, TypeAlias

import numpy as np

Array: TypeAlias = Any

Colour = Literal[
    "accent",
    "truth",
    "data",
    "warning",
    "green",
    "blue",
    "amber",
    "red",
    "purple",
    "sky",
    "pink",
    "olive",
]
"""The theme decides the shade. "accent" is the sampler's own result, "data" is grey, and "truth" is
the exact answer, always drawn as a dashed line in the colour of the text."""


class Picture:
    """Copies every `Array` field to NumPy, so that no tensor reaches the GUI thread."""

    def __post_init__(self) -> None:
        for spec in fields(self):  # type: ignore[arg-type]
            value = getattr(self, spec.name)
            if spec.type is Array and value is not None:
                plain = value.numpy(force=True) if hasattr(value, "numpy") else value
                object.__setattr__(self, spec.name, np.array(plain))


class View(Picture):
    """The content of a panel."""


@dataclass(frozen=True)
class Axis:
    """One direction of a plot or a grid.

    Without `limits` a plot's axis grows to hold what it has shown, and never shrinks during a run.
    `ticks` names the places 0, 1, 2, ...; a grid without them is numbered from `first`. A click at
    place i puts `{selects: offset + i}` in the selection, and `selected` is the one to highlight.
    """

    label: str = ""
    limits: tuple[float, float] | None = None
    _: KW_ONLY
    ticks: Sequence[str] | None = None
    first: int = 1
    log: bool = False
    selects: str | None = None
    selected: int | None = None
    offset: int = 0


@dataclass(frozen=True, eq=False)
class Heatmap(View):
    """`values` [rows, columns] beside a colour bar; NaN leaves a cell blank.

    The "ratio" scale is logarithmic and diverges at 1, "signed" diverges at 0. `limits` are the
    ends of the colour bar. `ringed` is a boolean mask of cells to outline, and `headings` puts
    titles over columns, by their place.
    """

    values: Array
    rows: Axis = Axis()
    columns: Axis = Axis()
    _: KW_ONLY
    label: str = ""
    scale: Literal["linear", "log", "ratio", "signed"] = "linear"
    limits: tuple[float, float] | None = None
    ringed: Array = None
    headings: Mapping[float, str] = field(default_factory=dict)


class Ink(IntEnum):
    """How one token is drawn."""

    NONE = 0  # no cell at all
    HOLE = 1  # an empty grey cell
    PLAIN = 2  # ordinary text
    SOFT = 3  # coloured text on a tint
    SOLID = 4  # light text on the full colour
    STRUCK = 5  # soft, and crossed out


@dataclass(frozen=True, eq=False)
class TokenGrid(View):
    """Short strings in cells. `text`, `inks`, `colours` and the rest are all [rows, columns].

    `colours` indexes `palette`. Where rows and columns mean nothing, as in wrapped text, give each
    cell an id (negative for none): a click puts `{selects: id}` in the selection. `tips` replace
    the hover text, and `legend` explains each (ink, colour). Where lanes would be too narrow side
    by side, give a `line`, the gist in one row, and theirs are stacked.
    """

    text: Array
    inks: Array
    colours: Array
    palette: Sequence[Colour]
    rows: Axis = Axis()
    columns: Axis = Axis()
    _: KW_ONLY
    ringed: Array = None
    ids: Array = None
    selects: str | None = None
    tips: Array = None
    legend: Mapping[str, tuple[Ink, Colour]] = field(default_factory=dict)
    line: "TokenGrid | None" = None


@dataclass(frozen=True, eq=False)
class Images(View):
    """Small pictures, `pixels` [count, height, width], tiled on one colour scale.

    "bits" draws 0 to 1 as paper to ink, with no colour bar; the other scales are `Heatmap`'s. NaN
    is blank. A click selects `{selects: picture, pixel_selects: flat index}`, and if `forces` is
    set the same goes to `Experiment.force`. `ringed` is a boolean mask like `pixels`.
    """

    pixels: Array
    _: KW_ONLY
    scale: Literal["bits", "linear", "log", "signed"] = "bits"
    limits: tuple[float, float] | None = None
    label: str = ""
    selects: str | None = None
    selected: int | None = None
    pixel_selects: str | None = None
    forces: bool = False
    ringed: Array = None


@dataclass(frozen=True, eq=False)
class StateGraph(View):
    """States on a ring, sized by `mass` [K], with arrows as thick as `rates` [from, to]."""

    names: Sequence[str]
    colours: Sequence[Colour]
    rates: Array
    mass: Array
    _: KW_ONLY
    selects: str | None = None
    selected: int | None = None


@dataclass(frozen=True, eq=False)
class Logo(View):
    """A sequence logo of `frequencies` [position, letter], over one of `truth` if given."""

    frequencies: Array
    letters: Sequence[str]
    colours: Sequence[Colour]
    positions: Axis = Axis("position")
    truth: Array = None
    name: str = "samples"


@dataclass(frozen=True)
class Table(View):
    """Rows of text or numbers under `columns`, whose headings may have `colours`.

    A click puts `{selects: row}` in the selection.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[str | float]]
    _: KW_ONLY
    colours: Sequence[Colour | None] = ()
    selects: str | None = None
    selected: int | None = None


@dataclass(frozen=True)
class Term:
    """A piece of an equation in LaTeX, with its present `value` written underneath.

    Typesetting is slow and cached, so numbers that change belong in `value`, where what follows
    a ^ is raised. `meaning` is the hover text, and `panel` the title of the panel behind the term.
    """

    tex: str
    value: str = ""
    meaning: str = ""
    panel: str = ""


@dataclass(frozen=True)
class Formula(View):
    """An equation, term by term, and a few words on which event its numbers belong to."""

    terms: Sequence[Term]
    note: str = ""


@dataclass(frozen=True)
class Message(View):
    """Plain text in place of a picture."""

    text: str


@dataclass(frozen=True)
class Work(View):
    """A picture that takes long, and fills in while it is on screen.

    `stages` yields, every few hundredths of a second, the share done and the picture so far (None
    if that is unchanged). It starts again when `key` changes: by default, any setting or the seed.
    """

    stages: Callable[[], Iterable[tuple[float, View | None]]]
    key: Hashable = None
