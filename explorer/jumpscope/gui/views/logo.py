"""A sequence logo: at each position the letters share a height of its information, in bits."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QTransform

from jumpscope.api import Logo, Selection
from jumpscope.gui.theme import Theme
from jumpscope.gui.views.canvas import RIGHT, Canvas, Scale
from jumpscope.gui.views.grid import axis_pick

GAP = 0.07
LEAST_BITS = 0.25


def letter_heights(frequencies: NDArray[Any]) -> NDArray[Any]:
    logs = np.log2(frequencies, where=frequencies > 0, out=np.zeros(frequencies.shape))
    information = np.log2(frequencies.shape[1]) + (frequencies * logs).sum(1, keepdims=True)
    return np.asarray(frequencies * information)


@cache
def _glyph(letter: str) -> QPainterPath:
    """The letter's outline, stretched to the unit square."""
    path = QPainterPath()
    path.addText(0, 0, Theme().font(100, bold=True), letter)
    box = path.boundingRect()
    fit = QTransform.fromScale(1 / (box.width() or 1), 1 / (box.height() or 1))
    return fit.map(path.translated(-box.topLeft()))


class LogoWidget(Canvas[Logo]):
    def _rows(self) -> dict[str, NDArray[Any]]:
        truth = {} if self.view.truth is None else {"exact": self.view.truth}
        return {self.view.name: self.view.frequencies, **truth}

    def scales(self) -> tuple[Scale, Scale]:
        return Scale.of_cells(self.view.positions, len(self.view.frequencies)), Scale()

    def frame(self, room: QRectF) -> QRectF:
        return room.adjusted(self.theme.px(50), 0, 0, 0)

    def paint(self, painter: QPainter) -> None:
        view, rows, line = self.view, self._rows(), self.metrics.height()
        share = (1 - GAP * (len(rows) - 1)) / len(rows)
        bits = float(np.log2(len(view.letters)))
        if view.truth is not None and letter_heights(view.truth).sum(1).max() < 0.6 * LEAST_BITS:
            bits = LEAST_BITS  # A nearly flat truth is magnified, or there would be nothing to see.
        if view.positions.selected is not None:
            strip = self.box(view.positions.selected - 0.5, view.positions.selected + 0.5, 0, 1)
            painter.fillRect(strip, self.theme.colour("accent", 0.12))
        for depth, (name, frequencies) in enumerate(rows.items()):
            top = 1 - depth * (share + GAP)
            band = self.box(self.across.start, self.across.stop, top - share, top)
            self._paint_row(painter, band, letter_heights(frequencies) / bits)
            painter.setPen(self.pen("truth" if depth else "data", 1.5 if depth else 1))
            painter.drawLine(QLineF(band.bottomLeft(), band.bottomRight()).translated(0, 1.5))
            for y, text in ((band.top(), f"{bits:g} bits"), (band.bottom() - line, "0")):
                if band.height() > 3 * line:
                    self.write(painter, QRectF(band.left() - 5, y, 0, line), text, align=RIGHT)
            middle = QRectF(band.left() - 5, band.center().y(), 0, 0)
            if band.height() > 0.8 * line:
                self.write(painter, middle, name, "ink", RIGHT)

    def _paint_row(self, painter: QPainter, band: QRectF, heights: NDArray[Any]) -> None:
        painter.save()
        painter.setClipRect(band)
        painter.setPen(Qt.PenStyle.NoPen)
        width = band.width() / len(heights)
        for position, stack in enumerate(heights * band.height()):
            x, y = band.left() + (position + 0.05) * width, band.bottom()
            for letter in stack.argsort().tolist():
                height = float(stack[letter])
                y -= height
                if height > 0.6:
                    place = QTransform(0.9 * width, 0, 0, height - 0.4, x, y)
                    painter.setBrush(self.theme.colour(self.view.colours[letter]))
                    painter.drawPath(place.map(_glyph(self.view.letters[letter])))
        painter.restore()

    def _position(self, x: float) -> int:
        return max(min(round(x), len(self.view.frequencies) - 1), 0)

    def pick(self, x: float, y: float) -> Selection:
        return axis_pick(self.view.positions, self._position(x))

    def describe(self, x: float, y: float) -> str:
        position = self._position(x)
        lines = [f"{self.across.label} {position + self.view.positions.first}"]
        for name, frequencies in self._rows().items():
            shares = zip(self.view.letters, frequencies[position], strict=True)
            lines.append(f"{name}: " + "  ".join(f"{a} {share:.3f}" for a, share in shares))
        return "\n".join(lines)
