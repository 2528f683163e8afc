"""One picture from several lanes': plots overlay, and other pictures stand side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np

from jumpscope.api import (
    Axis,
    Bars,
    Colour,
    Formula,
    Histogram,
    Ink,
    Layer,
    Lines,
    Message,
    Plot,
    Rule,
    Scatter,
    Table,
    TokenGrid,
    View,
)
from jumpscope.engine.names import LANE_COLOURS

Sharing = Literal["overlay", "tiles", "alone"]
EXACT = "exact_"
CALLS, SECONDS = "network_calls", "seconds"


class Unrounded(float):
    """A table's cell that is shown with all its digits."""


@dataclass(frozen=True)
class Tiles(View):
    """A view for each of `lanes`, under its name, all on one scale."""

    views: Sequence[View]
    lanes: Sequence[int]
    names: Sequence[str]


def sharing(view: View) -> Sharing:
    """How lanes share a panel. Of one that stays "alone", the active lane's is shown."""
    if isinstance(view, Table | Formula | Message):
        return "alone"
    if not isinstance(view, Plot):
        return "tiles"
    if any(isinstance(layer, Bars) and layer.edits for layer in view.layers):
        return "alone"
    return "overlay" if any(map(_is_own, view.layers)) else "tiles"


def combine(views: Mapping[int, View], names: Sequence[str], lead: int) -> View:
    """`views` are by lane, and `lead` is the one to follow where there is room for only one."""
    sharings = {sharing(view) for view in views.values() if not isinstance(view, Message)}
    plots = {lane: view for lane, view in views.items() if isinstance(view, Plot)}
    axes = {(p.x.label, p.y.label, p.x.log, p.y.log, *(p.x.ticks or ())) for p in plots.values()}
    if sharings <= {"alone"}:
        return views[lead]
    if sharings == {"overlay"} and len(axes) == 1:
        return _overlay(plots, names, lead if lead in plots else min(plots))
    lines = [view.line for view in views.values() if isinstance(view, TokenGrid) and view.line]
    if len(lines) == len(views) and len({line.text.shape for line in lines}) == 1:
        return _stacked(lines, [names[lane] for lane in views])
    if len(plots) == len(views) and len({plot.y.label for plot in plots.values()}) == 1:
        y_axes = [plot.y for plot in plots.values()]
        views = {lane: replace(plot, y=_widest(y_axes, plot.y)) for lane, plot in plots.items()}
    return Tiles(list(views.values()), list(views), [names[lane] for lane in views])


def _stacked(lines: Sequence[TokenGrid], names: Sequence[str]) -> TokenGrid:
    arrays = (name for name, value in vars(lines[0]).items() if isinstance(value, np.ndarray))
    rows: Any = {name: np.vstack([getattr(line, name) for line in lines]) for name in arrays}
    given = {tuple(line.text[line.inks == Ink.PLAIN]) for line in lines}
    if len(given) == len(lines) > 1:  # Their own words tell the lines apart.
        names = [""] * len(lines)
    return replace(lines[0], rows=Axis(ticks=names), **rows)


def _is_own(layer: Layer) -> bool:
    """Whether it is the sampler's own result, which takes its lane's colour."""
    return layer.colour == "accent" and not (isinstance(layer, Bars) and layer.colours)


def _overlay(plots: Mapping[int, Plot], names: Sequence[str], lead: int) -> Plot:
    truths = {n: [t for t in plot.layers if t.colour == "truth"] for n, plot in plots.items()}
    one_truth = all(_alike(truths[lead], other) for other in truths.values())
    layers = [layer for layer in plots[lead].layers if layer.colour == "data"]
    for place, (lane, plot) in enumerate(plots.items()):
        slot, colour = (place, len(plots)), LANE_COLOURS[lane]
        own = [_in_colour(layer, colour, slot) for layer in plot.layers if _is_own(layer)]
        if not one_truth:
            curves = (t for t in truths[lane] if isinstance(t, Lines | Histogram | Rule))
            layers += (replace(_in_colour(t, colour, slot), dashed=True) for t in curves)
        layers += [*(replace(layer, label=names[lane]) for layer in own[:1]), *own[1:]]
        layers += (t for t in plot.layers if isinstance(t, Scatter) and t.colour == "warning")
    if one_truth:
        layers += map(_as_curve, truths[lead])
    else:  # no marks, only the legend's word on what dashed means
        layers += (Lines([], [], label=t.label, colour="truth") for t in truths[lead])
    x = _widest([plot.x for plot in plots.values()], plots[lead].x)
    return Plot(layers, x, _widest([plot.y for plot in plots.values()], plots[lead].y))


def _as_curve(layer: Layer) -> Layer:
    """Histograms become curves through their bins, since bars would hide each other."""
    if not isinstance(layer, Histogram):
        return layer
    middles = (layer.edges[1:] + layer.edges[:-1]) / 2
    return Lines(middles, layer.heights, label=layer.label, colour=layer.colour)


def _in_colour(layer: Layer, colour: Colour, slot: tuple[int, int]) -> Layer:
    if isinstance(layer, Bars):
        layer = replace(layer, slot=slot, numbered=False)
    return replace(_as_curve(layer), colour=colour, label="")


def _alike(ours: Sequence[Layer], theirs: Sequence[Layer]) -> bool:
    return [type(layer) for layer in ours] == [type(layer) for layer in theirs] and all(
        np.array_equal(getattr(one, spec.name), getattr(other, spec.name))
        for one, other in zip(ours, theirs, strict=True)
        for spec in fields(one)
    )


def _widest(axes: Sequence[Axis], lead: Axis) -> Axis:
    limits = [axis.limits for axis in axes if axis.limits]
    if len(limits) < len(axes):
        return replace(lead, limits=None)
    return replace(lead, limits=(min(low for low, _ in limits), max(high for _, high in limits)))


def figure_name(key: str, headlines: Mapping[str, str]) -> str:
    return headlines.get(key, key.replace("_", " "))


def figure_table(
    figures: Mapping[int, Mapping[str, float]],
    names: Sequence[str],
    headlines: Mapping[str, str],
    unrounded: Sequence[str],
) -> Table:
    """A column a lane, and one for the exact values on which all the lanes agree, if any."""
    reports = list(figures.values())
    keys = dict.fromkeys(key for report in reports for key in report if not key.startswith(EXACT))
    chosen = [key for key in (CALLS, SECONDS, *headlines) if key in keys] if headlines else [*keys]
    truths = {key: _agreed(reports, EXACT + key) for key in chosen}
    headers = ["", *(names[lane].replace(", ", "\n") for lane in figures)]
    colours = [None, *(LANE_COLOURS[lane] for lane in figures)]
    if not np.isnan([*truths.values()]).all():
        reports, headers, colours = [*reports, truths], [*headers, "truth"], [*colours, None]
    rows: list[list[str | float]] = []
    for key in chosen:
        cell = Unrounded if key in unrounded else float
        rows.append([figure_name(key, headlines), *(cell(r.get(key, np.nan)) for r in reports)])
    return Table(headers, rows, colours=colours)


def _agreed(reports: Sequence[Mapping[str, float]], key: str) -> float:
    first, *others = (report.get(key, np.nan) for report in reports)
    return first if all(other == first for other in others) else np.nan
