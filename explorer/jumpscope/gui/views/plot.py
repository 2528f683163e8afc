"""Bars, curves and points on a pair of axes."""

import math
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from jumpscope.api import Axis, Bars, Lines, Plot, Scatter, Selection
from jumpscope.gui.theme import Theme
from jumpscope.gui.views import marks
from jumpscope.gui.views.base import number
from jumpscope.gui.views.canvas import Canvas, Scale
from jumpscope.gui.views.colours import paint_legend, under_legend
from jumpscope.gui.views.grid import axis_pick

REACH = 14
"""How near, in pixels, a click must be to a curve or a point."""
HEADROOM = 0.12


class PlotWidget(Canvas[Plot]):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._grip: tuple[str, int] | None = None

    def scales(self) -> tuple[Scale, Scale]:
        return self._scale(0, self.view.x), self._scale(1, self.view.y)

    def _scale(self, direction: int, axis: Axis) -> Scale:
        names = None if axis.ticks is None else tuple(axis.ticks)
        if axis.limits and axis.limits[0] < axis.limits[1]:
            return Scale(float(axis.limits[0]), float(axis.limits[1]), axis.label, names, axis.log)
        if names:
            return Scale.of_cells(axis, len(names))
        parts = [np.ravel(marks.extent(layer)[direction]) for layer in self.view.layers]
        values = np.concatenate([[], *parts])
        values = values[np.isfinite(values) & ((values > 0) | (not axis.log))]
        values = np.log10(values) if axis.log else values
        key = direction, Axis(axis.label, log=axis.log)
        if values.size:
            self.held[key] = _widened(self.held.get(key), values.min(), values.max(), direction)
        low, high = self.held.get(key, (0.0, 1.0))
        if axis.log:
            low, high = 10**low, 10**high
        return Scale(low, high, axis.label, names, axis.log)

    def _labelled(self) -> dict[str, Any]:
        return {layer.label: layer for layer in self.view.layers if layer.label}

    def frame(self, room: QRectF) -> QRectF:
        room = room.adjusted(0, 0, -self.theme.px(8), 0)
        return under_legend(self, list(self._labelled()), room)

    def paint(self, painter: QPainter) -> None:
        area, x = self.area, self.view.x
        painter.setPen(self.pen("hole"))
        heights = (round(self.py(y)) + 0.5 for y in self.ticks["left"])
        painter.drawLines([QLineF(area.left(), y, area.right(), y) for y in heights])
        reach, dotted = self.theme.px(5), any(isinstance(n, Scatter) for n in self.view.layers)
        painter.save()
        painter.setClipRect(area.adjusted(-reach, -reach, reach, reach if dotted else 1))
        if x.selected is not None:
            left, right = (self.px(x.selected - x.offset + side) for side in (-0.5, 0.5))
            strip = QRectF(left, area.top(), max(right - left, 2), area.height())
            painter.fillRect(strip, self.theme.colour("accent", 0.12))
        try:
            for layer in self.view.layers:
                marks.paint(layer, painter, self)
        finally:
            painter.restore()
        layers = self._labelled().items()
        paint_legend(painter, self, {n: partial(marks.swatch, layer, self) for n, layer in layers})

    def describe(self, x: float, y: float) -> str:
        lines = [self._point_text(self._nearest(x, y))]
        for layer in self.view.layers:
            if (reading := marks.reading(layer, x)) is not None:
                lines[0] = lines[0] or f"{self.across.label} {self._name(reading[0])}".strip()
                lines.append(f"{layer.label or self.up.label} {number(reading[1], 5)}".strip())
        return "\n".join(lines).strip()

    def _name(self, x: float) -> str:
        names = self.across.names or ()
        return names[round(x)] if 0 <= round(x) < len(names) else number(x, 5)

    def _point_text(self, nearest: tuple[Lines | Scatter, int] | None) -> str:
        if nearest is None or not isinstance(layer := nearest[0], Scatter):
            return ""
        x, y = layer.x[nearest[1]], layer.y[nearest[1]]
        return f"{self.across.label} {number(x, 5)}, {self.up.label} {number(y, 5)}"

    def _nearest(self, x: float, y: float) -> tuple[Lines | Scatter, int] | None:
        """The point, or the curve of a selectable bundle, under the mouse."""
        best, found = float(self.theme.px(REACH)), None
        for layer in self.view.layers:
            if isinstance(layer, Scatter):
                gaps = np.hypot(self.px(layer.x) - self.px(x), self.py(layer.y) - self.py(y))
            elif isinstance(layer, Lines) and layer.selects and layer.x.size:
                curves = self.py(np.atleast_2d(layer.y))
                gaps = np.abs([np.interp(x, layer.x, curve) - self.py(y) for curve in curves])
            else:
                continue
            gaps = np.nan_to_num(gaps, nan=np.inf)
            if gaps.size and gaps.min() < best:
                best, found = gaps.min(), (layer, int(gaps.argmin()))
        return found

    def pick(self, x: float, y: float) -> Selection:
        nearest = self._nearest(x, y)
        if nearest and nearest[0].selects:
            return {nearest[0].selects: nearest[1]}
        return axis_pick(self.view.x, max(round(x), 0))

    def _handle_at(self, point: QPointF) -> tuple[str, int] | None:
        place = round(self.data_at(point)[0])
        for layer in self.view.layers:
            if isinstance(layer, Bars) and layer.edits and 0 <= place < len(layer.heights):
                return layer.edits, place
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = self._handle_at(event.position()) if self.is_click_inside(event) else None
        if self._grip:
            self.mouseMoveEvent(event)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip:
            low, high = self.up.start, self.up.stop
            height = min(max(self.data_at(event.position())[1], low), high)
            self.dragged.emit(*self._grip, round(height, 2 - math.floor(math.log10(high - low))))
            return
        super().mouseMoveEvent(event)
        if self._handle_at(event.position()):
            self.setCursor(Qt.CursorShape.SizeVerCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None


def _widened(
    held: tuple[float, float] | None, low: float, high: float, direction: int
) -> tuple[float, float]:
    """A range that holds `held` and the data, with room to spare so that it seldom has to move."""
    old_low, old_high = held or (math.inf, -math.inf)
    span = max(high, old_high) - min(low, old_low)
    if not span:
        spare = abs(high) / 2 or 1
    elif direction:
        spare = HEADROOM * span
    else:  # A first x range is tight, since it is often the whole of the data.
        spare = span / 2 if held else 0
    new_low = old_low if low >= old_low else low - spare * (low != 0)
    return float(new_low), float(old_high if high <= old_high else high + spare)
