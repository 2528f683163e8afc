"""Small pictures, tiled as large as they fit."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from jumpscope.api import Images, Selection
from jumpscope.gui.views.base import number
from jumpscope.gui.views.canvas import Canvas
from jumpscope.gui.views.colours import ColourScale, paint_pixels

MOST_RINGS = 400
OUTLINED_UP_TO = 36
"""Pictures of so few bits run into each other without an outline."""


class ImagesWidget(Canvas[Images]):
    colour_scale: ColourScale | None = None

    def draw(self, view: Images) -> None:
        self.colour_scale = ColourScale.fit(
            view.scale, view.limits, view.pixels, self.held.get("bar")
        )
        self.held["bar"] = self.colour_scale
        super().draw(view)

    def _tiling(self, room: QRectF) -> tuple[int, float, float]:
        """The number of columns, a pixel's side and the gap between pictures."""
        count, height, width = (max(size, 1) for size in self.view.pixels.shape)
        # Single rows need more air, or they read as one picture.
        gap = float(self.theme.px((6 if count <= 16 else 3) * (2 if height == 1 else 1)))

        def side(columns: int) -> float:
            across = ((room.width() + gap) / columns - gap) / width
            return min(across, ((room.height() + gap) / math.ceil(count / columns) - gap) / height)

        columns = max(range(1, count + 1), key=side)
        return columns, max(side(columns), 0.01), gap

    def frame(self, room: QRectF) -> QRectF:
        if self.view.scale != "bits":
            room = room.adjusted(0, 0, -ColourScale.width(self, self.view.label), 0)
        columns, side, gap = self._tiling(room)
        count, height, width = self.view.pixels.shape
        rows = math.ceil(count / columns)
        used = QRectF(
            0, 0, columns * (width * side + gap) - gap, rows * (height * side + gap) - gap
        )
        used.moveCenter(room.center())
        return used

    def tiles(self) -> list[QRectF]:
        columns, side, gap = self._tiling(self.area)
        count, height, width = self.view.pixels.shape
        first = QRectF(self.area.topLeft(), QSizeF(width * side, height * side))
        across, down = first.width() + gap, first.height() + gap
        return [first.translated(n % columns * across, n // columns * down) for n in range(count)]

    def pixel_box(self, tile: QRectF, row: int, column: int) -> QRectF:
        side = tile.width() / self.view.pixels.shape[2]
        return QRectF(tile.topLeft() + QPointF(column, row) * side, QSizeF(side, side))

    def paint(self, painter: QPainter) -> None:
        view, tiles = self.view, self.tiles()
        if self.colour_scale is None or not view.pixels.size:
            return
        colours = self.colour_scale.colours(view.pixels, self.theme, "paper")
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for tile, picture in zip(tiles, colours, strict=True):
            paint_pixels(painter, tile, picture)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if view.scale == "bits" and view.pixels[0].size <= OUTLINED_UP_TO:
            painter.setPen(self.pen("muted"))
            painter.drawRects(tiles)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if view.selected is not None and 0 <= view.selected < len(tiles):
            painter.setPen(self.pen("accent", 2))
            painter.drawRoundedRect(tiles[view.selected].adjusted(-2, -2, 2, 2), 3, 3)
        if view.ringed is not None:
            places = np.argwhere(view.ringed)[:MOST_RINGS].tolist()
            rings = [self.pixel_box(tiles[picture], row, column) for picture, row, column in places]
            # A halo, since red is also a colour of the signed scale.
            for pen in (self.pen("paper", 4.5), self.pen("red", 2.5)):
                painter.setPen(pen)
                for ring in rings:
                    painter.drawRect(ring)
        if view.scale != "bits":
            self.colour_scale.paint_bar(painter, self, view.label)

    def _pixel_at(self, x: float, y: float) -> tuple[int, int, int] | None:
        point, (_, height, width) = self.pixel(x, y), self.view.pixels.shape
        for picture, tile in enumerate(self.tiles()):
            if tile.contains(point):
                inside = (point - tile.topLeft()) * width / tile.width()
                found = picture, min(int(inside.y()), height - 1), min(int(inside.x()), width - 1)
                return None if np.isnan(float(self.view.pixels[found])) else found
        return None

    def pick(self, x: float, y: float) -> Selection:
        if (found := self._pixel_at(x, y)) is None:
            return {}
        (picture, row, column), view = found, self.view
        names = ((view.selects, picture), (view.pixel_selects, row * view.pixels.shape[2] + column))
        return {name: index for name, index in names if name}

    def click(self, picked: Selection) -> None:
        super().click(picked)
        if self.view.forces:
            self.forced.emit(dict(picked))

    def describe(self, x: float, y: float) -> str:
        if (found := self._pixel_at(x, y)) is None:
            return ""
        (picture, row, column), view = found, self.view
        where = f"{view.selects or 'picture'} {picture + 1}, row {row + 1}, column {column + 1}"
        return f"{where}\n{view.label or 'value'} {number(float(view.pixels[found]), 5)}"
