"""How each layer of a plot is drawn, measured and read."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from jumpscope.api import Band, Bars, Histogram, Layer, Lines, Rule, Scatter
from jumpscope.gui.views.base import number
from jumpscope.gui.views.canvas import Canvas
from jumpscope.gui.views.vector_cells import is_vector

# isort: split
import pyqtgraph as pg  # after PySide6, or it would choose another Qt binding

BAR_WIDTH = 0.72
THICK_POINTS = 260
"""Curves with more points are drawn one pixel wide."""
JAGGED = 2500
"""Pixels of travel up and down, past which a wide curve is drawn a segment at a time."""
MOST_POINTS = 3000


def extent(layer: Layer) -> tuple[Any, Any]:
    """The x and the y values that the axes must hold."""
    match layer:
        case Bars():
            top = np.append(layer.heights * (1.08 if layer.numbered else 1), 0)
            return [-0.5, len(layer.heights) - 0.5], top
        case Histogram():
            return layer.edges, np.append(layer.heights, 0)
        case Band():
            return layer.x, [layer.low, layer.high]
        case Scatter() if layer.errors is not None:
            return layer.x, [layer.y - layer.errors, layer.y, layer.y + layer.errors]
        case Lines() | Scatter():
            return layer.x, layer.y
        case Rule():
            return [] if layer.x is None else [layer.x], [] if layer.y is None else [layer.y]
    raise TypeError(f"a plot cannot draw a {type(layer).__name__}")


def reading(layer: Layer, x: float) -> tuple[float, float] | None:
    """The layer's (x, y) nearest to `x`, if it has just one there."""
    match layer:
        case Bars() if 0 <= round(x) < len(layer.heights):
            return round(x), float(layer.heights[round(x)])
        case Histogram() if layer.heights.size and layer.edges[0] <= x < layer.edges[-1]:
            place = np.searchsorted(layer.edges, x, "right") - 1
            return float(layer.edges[place : place + 2].mean()), float(layer.heights[place])
        case Lines() if layer.y.ndim == 1 and layer.y.size:
            place = np.abs(layer.x - x).argmin()
            return float(layer.x[place]), float(layer.y[place])
        case Rule() if layer.y is not None:
            return x, float(layer.y)
    return None


def paint(layer: Layer, painter: QPainter, canvas: Canvas[Any]) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    match layer:
        case Bars():
            _bars(layer, painter, canvas)
        case Histogram():
            _histogram(layer, painter, canvas)
        case Lines():
            _lines(layer, painter, canvas)
        case Scatter():
            _scatter(layer, painter, canvas)
        case Band():
            x, y = np.append(layer.x, layer.x[::-1]), np.append(layer.low, layer.high[::-1])
            known = np.isfinite(y)
            outline = _path(canvas.px(x[known]), canvas.py(y[known]))
            painter.fillPath(outline, canvas.theme.colour(layer.colour, 0.18))
        case Rule():
            area = canvas.area
            painter.setPen(canvas.pen(layer.colour, 1.5, dashed=layer.dashed))
            if layer.x is not None and np.isfinite(at := _near(canvas.px(float(layer.x)))):
                painter.drawLine(QLineF(at, area.top(), at, area.bottom()))
            if layer.y is not None and np.isfinite(at := _near(canvas.py(float(layer.y)))):
                painter.drawLine(QLineF(area.left(), at, area.right(), at))


def swatch(layer: Layer, canvas: Canvas[Any], painter: QPainter, place: QRectF) -> None:
    middle = place.center()
    if isinstance(layer, Scatter):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(canvas.theme.colour(layer.colour))
        painter.drawEllipse(middle, place.height() / 2.6, place.height() / 2.6)
    elif layer.colour == "truth" or isinstance(layer, Lines | Rule):
        painter.setPen(canvas.pen(layer.colour, 1.6 if layer.colour == "truth" else 2.2))
        painter.drawLine(QLineF(place.left(), middle.y(), place.right(), middle.y()))
    else:
        alpha = 0.25 if isinstance(layer, Band) else _fill_alpha(layer.colour)
        painter.fillRect(place, canvas.theme.colour(layer.colour, alpha))


def _fill_alpha(colour: str) -> float:
    return 0.45 if colour == "data" else 0.88


def _near(pixels: Any) -> Any:
    """Qt strokes a line all the way to its end, however far off the screen that is."""
    return np.clip(pixels, -4000, 8000)


def _path(x: NDArray[Any], y: NDArray[Any]) -> QPainterPath:
    if not len(x):
        return QPainterPath()
    path: QPainterPath = pg.arrayToQPath(_near(x) + 0.0, _near(y) + 0.0, connect="finite")
    return path


def _boxes(left: Any, right: Any, heights: Any, canvas: Canvas[Any]) -> list[QRectF]:
    floor = float(np.clip(canvas.py(0.0), canvas.area.top(), canvas.area.bottom()))
    tops = np.nan_to_num(_near(canvas.py(heights.astype(float))), nan=floor)
    corners = zip(left.tolist(), right.tolist(), tops.tolist(), strict=True)
    return [QRectF(a, top, max(b - a, 1), floor - top).normalized() for a, b, top in corners]


def _bars(bars: Bars, painter: QPainter, canvas: Canvas[Any]) -> None:
    places, theme = np.arange(len(bars.heights)), canvas.theme
    half = BAR_WIDTH / 2 + 0.05 * (bars.colour == "truth")
    width = 2 * half / bars.slot[1]
    left = places - half + bars.slot[0] * width
    boxes = _boxes(canvas.px(left), canvas.px(left + width), bars.heights, canvas)
    for place, box in enumerate(boxes):
        if bars.base is not None and np.isfinite(bars.base[place]):
            box.setBottom(canvas.py(float(bars.base[place])))
        colour = bars.colours[place] if bars.colours else bars.colour
        if colour != "truth":
            painter.fillRect(box, theme.colour(colour, _fill_alpha(colour)))
        else:
            painter.setPen(canvas.pen(colour, 1.5 if box.width() > 8 else 1))
            painter.drawPolyline(
                [box.bottomLeft(), box.topLeft(), box.topRight(), box.bottomRight()]
            )
        if bars.edits:
            painter.setPen(canvas.pen(colour, 2))
            painter.setBrush(theme.colour("paper"))
            tip = box.bottom() if bars.heights[place] < 0 else box.top()
            grip = QRectF(box.center().x() - theme.px(9), tip - theme.px(3), 0, theme.px(6))
            painter.drawRoundedRect(grip.adjusted(0, 0, theme.px(18), 0), theme.px(3), theme.px(3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
        if bars.numbered and np.isfinite(height := float(bars.heights[place])):
            line = canvas.metrics.height()
            above = box.top() - line - theme.px(4 if bars.edits else 1)
            fits = above > canvas.area.top() - 4
            y = above if fits else max(box.top(), canvas.area.top()) + theme.px(4)
            text = number(height if abs(height) > 1e-9 else 0)
            canvas.write(
                painter, QRectF(box.x(), y, box.width(), line), text, "ink" if fits else "paper"
            )


def _histogram(histogram: Histogram, painter: QPainter, canvas: Canvas[Any]) -> None:
    edges = canvas.px(histogram.edges)
    if histogram.colour == "truth":
        heights = np.concatenate([[0], np.repeat(histogram.heights, 2), [0]])
        tops = np.minimum(canvas.py(heights), canvas.area.bottom())
        painter.setPen(canvas.pen(histogram.colour, 1.5))
        painter.drawPath(_path(np.repeat(edges, 2), tops))
        return
    # The data's bars touch, and the others' stand slimmer in front of them.
    inset = 0 if histogram.colour == "data" else 0.17 * np.diff(edges) * (np.diff(edges) > 4)
    left, right = (edges[:-1] + inset).round(), (edges[1:] - inset).round()
    fill = canvas.theme.colour(histogram.colour, _fill_alpha(histogram.colour))
    for box in _boxes(left, right, histogram.heights, canvas):
        painter.fillRect(box, fill)


def _thinned(x: NDArray[Any], y: NDArray[Any], most: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """At most about `most` points, keeping the peaks."""
    if len(x) <= most:
        return x, y
    starts = np.arange(0, len(x), math.ceil(2 * len(x) / most))
    peaks = np.stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)], 1)
    return np.append(np.repeat(x[starts], 2), x[-1]), np.append(peaks, y[-1])


def _lines(lines: Lines, painter: QPainter, canvas: Canvas[Any]) -> None:
    curves, bundle = canvas.py(np.atleast_2d(lines.y).astype(float)), lines.y.ndim == 2
    x, most = canvas.px(lines.x.astype(float)), max(int(canvas.area.width()), 16)
    if bundle:
        painter.setPen(canvas.pen(lines.colour, 1, max(0.7 / np.sqrt(len(curves) or 1), 0.2)))
        most = max(min(most, 2 * MOST_POINTS // (len(curves) or 1)), 64)
    elif lines.dashed or lines.colour == "truth":
        painter.setPen(canvas.pen(lines.colour, 1.6, dashed=True))
    else:
        painter.setPen(canvas.pen(lines.colour, 2.2 if len(x) <= THICK_POINTS else 1))
    for curve in curves:
        _stroke(painter, *_thinned(x, curve, most))


def _stroke(painter: QPainter, x: NDArray[Any], y: NDArray[Any]) -> None:
    """Qt takes a hundred times as long over a wide, jagged path as over its segments."""
    pen = painter.pen()
    wide = pen.widthF() > 1 and pen.style() == Qt.PenStyle.SolidLine
    if not (wide and np.nansum(np.abs(np.diff(_near(y)))) > JAGGED) or is_vector(painter):
        painter.drawPath(_path(x, y))
        return
    ends = _near(np.stack([x[:-1], y[:-1], x[1:], y[1:]], 1))
    pen.setCapStyle(Qt.PenCapStyle.SquareCap)
    painter.setPen(pen)
    painter.drawLines([QLineF(*four) for four in ends[np.isfinite(ends).all(1)].tolist()])


def _scatter(scatter: Scatter, painter: QPainter, canvas: Canvas[Any]) -> None:
    stride = 1 + len(scatter.x) // MOST_POINTS
    xs, ys = _near(canvas.px(scatter.x[::stride])), _near(canvas.py(scatter.y[::stride]))
    if scatter.errors is not None:
        painter.setPen(canvas.pen(scatter.colour, 1.5))
        ends = (_near(canvas.py(scatter.y + sign * scatter.errors))[::stride] for sign in (-1, 1))
        for x, low, high in zip(xs, *ends, strict=True):
            if np.isfinite(x + low + high):
                painter.drawLine(QLineF(x, low, x, high))
    crowded, known = len(xs) > 80, np.isfinite(xs + ys)
    radius = canvas.theme.zoom * (2.2 if crowded else 3.8)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(canvas.theme.colour(scatter.colour, 0.5 if crowded else 1))
    for x, y in zip(xs[known].tolist(), ys[known].tolist(), strict=True):
        painter.drawEllipse(QPointF(x, y), radius, radius)
