"""What heatmaps and token grids share: coloured cells with text, rings and a selection."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from jumpscope.api import Axis, Heatmap, Selection, TokenGrid
from jumpscope.gui.views.canvas import CENTRE, Canvas, Scale
from jumpscope.gui.views.colours import paint_pixels

G = TypeVar("G", Heatmap, TokenGrid)

SMALLEST_TEXT = 8
MOST_TEXTS = 2500
TALLEST = 1.7
"""The greatest height of a cell, in widths."""


def axis_pick(axis: Axis, place: int) -> dict[str, int]:
    return {axis.selects: axis.offset + place} if axis.selects else {}


def readable_on(colours: NDArray[Any]) -> NDArray[Any]:
    """Near-black or white, whichever reads better on each of `colours` [..., 3]."""
    light = colours @ np.array([0.299, 0.587, 0.114]) > 158
    return np.where(light[..., None], (24, 28, 35), (255, 255, 255))


class Grid(Canvas[G]):
    @property
    def shape(self) -> tuple[int, int]:
        raise NotImplementedError

    def scales(self) -> tuple[Scale, Scale]:
        rows, columns = self.shape
        down = Scale.of_cells(self.view.rows, max(rows, 1), downward=True)
        return Scale.of_cells(self.view.columns, max(columns, 1)), down

    def frame(self, room: QRectF) -> QRectF:
        rows, columns = (max(count, 1) for count in self.shape)
        width = min(room.width(), columns * max(3 * room.height() / rows, self.theme.px(44)))
        height = min(room.height(), rows * max(TALLEST * width / columns, self.theme.px(34)))
        fitted = QRectF(0, 0, width, height)
        fitted.moveCenter(room.center())
        return fitted

    def cell(self, row: int, column: int) -> QRectF:
        return self.box(column - 0.5, column + 0.5, row - 0.5, row + 0.5)

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        rows, columns = self.shape
        return max(min(round(y), rows - 1), 0), max(min(round(x), columns - 1), 0)

    def pick(self, x: float, y: float) -> Selection:
        row, column = self.cell_at(x, y)
        return axis_pick(self.view.rows, row) | axis_pick(self.view.columns, column)

    def cell_name(self, row: int, column: int) -> str:
        sides = ((self.up, row), (self.across, column))
        named = (f"{s.label} {s.names[place]}".strip() for s, place in sides if s.names)
        return ", ".join(name for name in named if name)

    def paint_cells(self, painter: QPainter, colours: NDArray[Any]) -> None:
        rows, columns = self.shape
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        paint_pixels(painter, self.area, colours)
        area, cell = self.area, self.cell(0, 0)
        side = min(cell.width(), cell.height())
        if side >= 5:
            painter.setPen(self.pen("paper", 2 if side >= 16 else 1))
            xs, ys = self.px(np.arange(columns + 1) - 0.5), self.py(np.arange(rows + 1) - 0.5)
            painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in xs.round()])
            painter.drawLines([QLineF(area.left(), y, area.right(), y) for y in ys.round()])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def text_size(self, longest: str, largest: float) -> float | None:
        """The type size at which `longest` fits a cell, if there is a legible one."""
        cell, rows_by_columns = self.cell(0, 0), self.shape[0] * self.shape[1]
        width = QFontMetricsF(self.theme.font(20)).horizontalAdvance(longest) / 20
        size = min(
            cell.height() * (0.92 if cell.height() < 13 else 0.72) / self.theme.zoom,
            (cell.width() - 4) / (width or 1),
            largest,
        )
        legible = size * self.theme.zoom >= SMALLEST_TEXT and rows_by_columns <= MOST_TEXTS
        return size if legible else None

    def paint_texts(
        self, painter: QPainter, texts: NDArray[Any], colours: NDArray[Any], size: float, bold: bool
    ) -> None:
        painter.setFont(self.theme.font(size, bold))
        first = self.cell(0, 0)
        width, height = first.width(), first.height()
        rows, columns = np.nonzero(texts != "")
        shades = colours[rows, columns].astype(int) @ np.array([1 << 16, 1 << 8, 1])
        flags, pen = int(CENTRE | Qt.TextFlag.TextDontClip), None
        cells = zip(shades.tolist(), rows.tolist(), columns.tolist(), strict=True)
        for shade, row, column in sorted(cells):
            if shade != pen:
                pen = shade
                painter.setPen(QColor(shade))
            painter.drawText(
                first.translated(column * width, row * height), flags, texts[row, column]
            )

    def paint_marks(self, painter: QPainter) -> None:
        """The selected row and column, and the rings."""
        rows, columns = self.shape
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(self.pen("accent", 1.8))
        for axis, count in ((self.view.rows, rows), (self.view.columns, columns)):
            place = -1 if axis.selected is None else axis.selected - axis.offset
            if 0 <= place < count:
                ends = [(place, 0), (place, columns - 1)]
                if axis is self.view.columns:
                    ends = [(0, place), (rows - 1, place)]
                painter.drawRoundedRect(self.cell(*ends[0]).united(self.cell(*ends[1])), 3, 3)
        if self.view.ringed is not None:
            painter.setPen(self.pen("ink", 2.2 if self.cell(0, 0).width() > 12 else 1.3))
            roomy, around = self.theme.px(20), painter.pen().widthF() / 2
            for row, column in np.argwhere(self.view.ringed)[:MOST_TEXTS].tolist():
                ring = self.cell(row, column)
                # Around a small cell, so as not to cover its letter.
                inset = self.theme.px(2) if min(ring.width(), ring.height()) > roomy else -around
                painter.drawRoundedRect(ring.adjusted(inset, inset, -inset, -inset), 3, 3)
