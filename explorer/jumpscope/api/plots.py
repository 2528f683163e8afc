"""A plot is a pair of axes and layers of marks, drawn in order. A `label` enters the legend."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from jumpscope.api.views import Array, Axis, Colour, Picture, View


@dataclass(frozen=True, eq=False)
class Layer(Picture):
    _: KW_ONLY
    label: str = ""
    colour: Colour = "accent"
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Bars(Layer):
    """Bars at 0, 1, 2, ..., in `colours` if each has its own, and `numbered` with their values.

    They rise from 0, or from `base`.
    If `edits` names a tuple-valued setting, dragging bar i sets its entry i. With `slot` (k, n),
    these are the kth of n sets of bars that stand shoulder to shoulder.
    """

    heights: Array
    _: KW_ONLY
    colours: Sequence[Colour] | None = None
    numbered: bool = False
    base: Array = None
    edits: str | None = None
    slot: tuple[int, int] = (0, 1)


@dataclass(frozen=True, eq=False)
class Histogram(Layer):
    """`heights` [n] between `edges` [n + 1]."""

    edges: Array
    heights: Array


@dataclass(frozen=True, eq=False)
class Lines(Layer):
    """One curve, `y` [n], or a faint bundle, `y` [curves, n], over `x` [n]. NaN leaves a gap.

    A click near curve i of a bundle puts `{selects: i}` in the selection.
    """

    x: Array
    y: Array
    _: KW_ONLY
    selects: str | None = None


@dataclass(frozen=True, eq=False)
class Band(Layer):
    """The region between `low` and `high` over `x`, as an error band."""

    x: Array
    low: Array
    high: Array


@dataclass(frozen=True, eq=False)
class Scatter(Layer):
    """Points, with vertical error bars of ± `errors`. A click on point i selects `{selects: i}`."""

    x: Array
    y: Array
    _: KW_ONLY
    errors: Array = None
    selects: str | None = None


@dataclass(frozen=True, eq=False)
class Rule(Layer):
    """A straight line across the plot, at one `x` or one `y`."""

    _: KW_ONLY
    x: float | None = None
    y: float | None = None


@dataclass(frozen=True, eq=False)
class Plot(View):
    layers: Sequence[Layer]
    x: Axis = Axis()
    y: Axis = Axis()
