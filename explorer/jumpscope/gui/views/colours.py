"""Values to colours, the bar that explains them, and legends."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from jumpscope.gui.theme import Theme
from jumpscope.gui.views.base import number
from jumpscope.gui.views.canvas import LEFT, Canvas, Scale
from jumpscope.gui.views.vector_cells import needs_shapes, paint_shapes

Swatch = Callable[[QPainter, QRectF], None]


def paint_pixels(painter: QPainter, place: QRectF, colours: NDArray[Any]) -> None:
    """Stretch `colours` [rows, columns, 3] over `place`."""
    pixels = np.ascontiguousarray(colours, np.uint8)
    if needs_shapes(painter, place, pixels):
        paint_shapes(painter, place, pixels)
        return
    height, width, _ = pixels.shape
    image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
    painter.drawImage(place, image.convertToFormat(QImage.Format.Format_RGB32))


@dataclass(frozen=True)
class ColourScale:
    kind: str
    low: float
    high: float

    @classmethod
    def fit(
        cls,
        kind: str,
        limits: tuple[float, float] | None,
        values: NDArray[Any],
        held: "ColourScale | None",
    ) -> "ColourScale":
        """Without `limits`, wide enough for `values` and for what the `held` scale had."""
        if kind == "bits" or (limits and limits[0] < limits[1]):
            return cls(kind, *(limits or (0, 1)))
        logarithmic = kind in ("log", "ratio")
        seen = values[np.isfinite(values) & ((values > 0) | (not logarithmic))].astype(float)
        if held and held.kind == kind:
            seen = np.append(seen, [held.low, held.high])
        low, high = (float(seen.min()), float(seen.max())) if seen.size else (1.0, 1.0)
        if kind == "ratio":
            return cls(kind, 1 / max(high, 1 / low, 2), max(high, 1 / low, 2))
        if kind == "signed":
            return cls(kind, -(max(high, -low) or 1), max(high, -low) or 1)
        if kind == "log":
            return cls(kind, min(low, high / 10), high)
        return cls(kind, min(low, 0), high if high > min(low, 0) else high + 1)

    @property
    def _scale(self) -> Scale:
        return Scale(self.low, self.high, log=self.kind in ("log", "ratio"))

    def _ramp(self, theme: Theme) -> NDArray[np.uint8]:
        names = {"ratio": "diverging", "signed": "diverging", "bits": "bits"}
        return theme.ramp(names.get(self.kind, "sequential"))

    def colours(self, values: NDArray[Any], theme: Theme, blank: str) -> NDArray[np.uint8]:
        shares = self._scale.share(values.astype(np.float32 if self.kind == "bits" else float))
        if self._scale.log:
            shares[values < 0] = np.nan
        places = np.nan_to_num(shares.clip(0, 1) * 255, nan=256).astype(np.intp)
        table = np.vstack([self._ramp(theme), theme.rgb(blank).astype(np.uint8)])
        return np.asarray(table.take(places, 0))

    @staticmethod
    def width(canvas: Canvas[Any], label: str) -> float:
        """The room that `paint_bar` takes to the right of the area."""
        return canvas.theme.px(46) + bool(label) * canvas.metrics.height()

    def paint_bar(self, painter: QPainter, canvas: Canvas[Any], label: str) -> None:
        area, px = canvas.area, canvas.theme.px
        bar = QRectF(area.right() + px(7), area.top(), px(7), area.height())
        paint_pixels(painter, bar, self._ramp(canvas.theme)[::-1, None])
        line = canvas.metrics.height()
        lines = bar.height() / line
        for share in (0, 0.5, 1) if lines > 4 else (0, 1) if lines > 1.9 else ():
            y = bar.bottom() - line - share * (bar.height() - line)
            text = number(round(self._scale.value(share), 12), 2)
            canvas.write(painter, QRectF(bar.right() + px(4), y, 1, line), text, align=LEFT)
        canvas.write_upright(painter, area.right() + px(50), label)


def legend_places(canvas: Canvas[Any], names: Sequence[str]) -> list[QRectF]:
    """Entries along the top right, wrapped to the canvas's width; none if it is cramped."""
    if canvas.cramped:
        return []
    line, gap = canvas.metrics.height() + 1, canvas.theme.px(10)
    rows: list[list[float]] = [[]]
    for name in names:
        width = canvas.metrics.horizontalAdvance(name) + canvas.theme.px(19) + gap
        if rows[-1] and sum(rows[-1]) + width > canvas.width() + gap / 2:
            rows.append([])
        rows[-1].append(width)
    return [
        QRectF(canvas.width() + gap / 2 - sum(widths[n:]), depth * line, width, line)
        for depth, widths in enumerate(rows)
        for n, width in enumerate(widths)
    ]


def under_legend(canvas: Canvas[Any], names: Sequence[str], room: QRectF) -> QRectF:
    places = legend_places(canvas, names)
    return room.adjusted(0, places[-1].bottom() if places else 0, 0, 0)


def paint_legend(painter: QPainter, canvas: Canvas[Any], entries: dict[str, Swatch]) -> None:
    px = canvas.theme.px
    for place, (name, swatch) in zip(
        legend_places(canvas, list(entries)), entries.items(), strict=False
    ):
        swatch(painter, QRectF(place.left(), place.center().y() - px(4.5), px(15), px(9)))
        canvas.write(painter, place.adjusted(px(19), 0, 0, 0), name, align=LEFT)
