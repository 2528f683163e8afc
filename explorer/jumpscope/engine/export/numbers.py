"""A view's numbers as CSV: one row an observation, numbered as the picture numbers them."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from jumpscope import api
from jumpscope.engine.algorithm.listing import Listing
from jumpscope.engine.overlay import Tiles

Row = Sequence[Any]
Rows = tuple[Row, Iterable[Row]]
"""The headings, and the rows under them."""

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def as_csv(headings: Row, rows: Iterable[Row], delimiter: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(map(_cell, headings))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> str:
    if isinstance(value, str):
        # A spreadsheet would run such text as a formula; after an apostrophe it is only text.
        formula = value.lstrip().startswith(_FORMULA_SIGNS) or value.startswith(("\t", "\r"))
        return f"'{value}" if formula else value
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    return "" if value is None or math.isnan(value) else str(value)


def numbers_of(view: api.View) -> Rows:
    match view:
        case api.Table():
            return view.columns, view.rows
        case api.Plot():
            return _plot(view)
        case api.Heatmap():
            return _cells(view.rows, view.columns, view.label or "value", view.values)
        case api.TokenGrid():
            texts = np.where(view.inks == api.Ink.NONE, None, view.text)
            headings, rows = _cells(view.rows, view.columns, "token", texts)
            return headings, (row for row in rows if row[-1] is not None)
        case api.Images():
            pixels = ((*(n + 1 for n in at), value) for at, value in np.ndenumerate(view.pixels))
            return (view.selects or "picture", "row", "column", view.label or "value"), pixels
        case api.Logo():
            return _logo(view)
        case api.StateGraph():
            rates = zip(view.names, view.mass, view.rates, strict=True)
            targets = (f"rate to {name}" for name in view.names)
            return ("state", "probability", *targets), ((n, m, *out) for n, m, out in rates)
        case api.Formula():
            return ("term", "value", "meaning"), ((t.tex, t.value, t.meaning) for t in view.terms)
        case Listing():
            lines = ((line, view.source(line), view.values.get(line)) for line in view.lines)
            return ("line", "source", "values"), lines
        case Tiles():
            return _lanes(view)
        case api.Message():
            raise api.InputError(f"this panel has no numbers; it says: {view.text}")
    raise api.InputError(f"the numbers of a {type(view).__name__} cannot be exported")


def _names(axis: api.Axis, count: int) -> Sequence[str | int]:
    first = axis.first + axis.offset
    return axis.ticks or range(first, first + count)


def _cells(down: api.Axis, across: api.Axis, label: str, values: Any) -> Rows:
    rows, columns = _names(down, values.shape[0]), _names(across, values.shape[1])
    cells = ((rows[r], columns[c], value) for (r, c), value in np.ndenumerate(values))
    return (down.label or "row", across.label or "column", label), cells


def _logo(logo: api.Logo) -> Rows:
    places = _names(logo.positions, len(logo.frequencies))
    series = {logo.name: logo.frequencies} | ({} if logo.truth is None else {"exact": logo.truth})
    rows = (
        (name, place, *shares)
        for name, frequencies in series.items()
        for place, shares in zip(places, frequencies, strict=True)
    )
    return ("series", logo.positions.label or "position", *logo.letters), rows


def _plot(plot: api.Plot) -> Rows:
    rows: list[Row] = []
    for number, layer in enumerate(plot.layers, 1):
        name = layer.label or ("exact" if layer.colour == "truth" else f"series {number}")
        rows += ((name, *point) for point in _points(layer, plot.x))
    headings = ["series", plot.x.label or "x", plot.y.label or "y"]
    headings += ["low", "high", "bin start", "bin end", "curve"]
    rows = [(*row, *[None] * (len(headings) - len(row))) for row in rows]
    used = [n for n in range(len(headings)) if n < 3 or any(row[n] is not None for row in rows)]
    return [headings[n] for n in used], ([row[n] for n in used] for row in rows)


def _points(layer: api.Layer, axis: api.Axis) -> Iterator[Row]:
    """x, y, low, high, bin start, bin end and curve, as far as they apply."""
    match layer:
        case api.Bars():
            for place, height in enumerate(layer.heights):
                x = axis.ticks[place] if axis.ticks and place < len(axis.ticks) else place
                yield x, height, None if layer.base is None else layer.base[place]
        case api.Histogram():
            for start, end, height in zip(
                layer.edges, layer.edges[1:], layer.heights, strict=False
            ):
                yield (start + end) / 2, height, None, None, start, end
        case api.Lines() if layer.y.ndim == 2:
            for (curve, place), y in np.ndenumerate(layer.y):
                yield layer.x[place], y, None, None, None, None, curve + 1
        case api.Scatter() if layer.errors is not None:
            ends = layer.y - layer.errors, layer.y + layer.errors
            yield from zip(layer.x, layer.y, *ends, strict=True)
        case api.Lines() | api.Scatter():
            yield from zip(layer.x, layer.y, strict=True)
        case api.Band():
            for x, low, high in zip(layer.x, layer.low, layer.high, strict=True):
                yield x, None, low, high
        case api.Rule():
            yield layer.x, layer.y


def _lanes(tiles: Tiles) -> Rows:
    """Lanes need not have the same columns, so they are matched by heading."""
    records: list[dict[tuple[str, int], Any]] = []
    for name, view in zip(tiles.names, tiles.views, strict=True):
        if not isinstance(view, api.Message):
            headings, rows = numbers_of(view)
            keys = [(each, headings[:n].count(each)) for n, each in enumerate(headings)]
            records += ({("lane", -1): name, **dict(zip(keys, row, strict=True))} for row in rows)
    columns = list(dict.fromkeys(key for record in records for key in record))
    return [heading for heading, _ in columns], ([r.get(key) for key in columns] for r in records)
