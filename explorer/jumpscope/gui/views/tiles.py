"""Several lanes' pictures side by side, on one scale."""

import math
from functools import partial
from typing import Any

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent

from jumpscope.engine.names import LANE_COLOURS
from jumpscope.engine.overlay import Tiles
from jumpscope.gui.theme import SMALL, Theme
from jumpscope.gui.views.base import ViewWidget
from jumpscope.gui.views.canvas import LEFT
from jumpscope.gui.widgets import discard

TAG, GAP = 17, 10


class TilesWidget(ViewWidget[Tiles]):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.tiles: list[ViewWidget[Any]] = []

    def draw(self, view: Tiles) -> None:
        from jumpscope.gui.views import widget_class  # which lists this class too

        self.view = view
        kinds = [widget_class(each) for each in view.views]
        if kinds != [type(tile) for tile in self.tiles]:
            for tile in self.tiles:
                discard(tile)
            self.tiles = [self._new_tile(kind, place) for place, kind in enumerate(kinds)]
            self._arrange()
        # Each may widen the scale that they share, and then the others must follow.
        for _ in range(2):
            before = dict(self.held)
            for tile, each in zip(self.tiles, view.views, strict=True):
                tile.draw(each)
            if self.held == before:
                break
        self.update()

    def _new_tile(self, kind: type[ViewWidget[Any]], place: int) -> ViewWidget[Any]:
        tile = kind(self.theme)
        tile.setParent(self)
        tile.held = self.held
        for source, sink in ((tile.selected, self.selected), (tile.forced, self.forced)):
            source.connect(partial(self._enter, place))
            source.connect(sink)
        tile.failed.connect(self.failed)
        tile.show()
        return tile

    def _enter(self, place: int, picked: object) -> None:
        self.entered.emit(self.view.lanes[place])

    def _cells(self) -> list[QRect]:
        count, gap = len(self.tiles), self.theme.px(GAP)
        columns = 2 if count > 2 and self.width() < 2.4 * self.height() else max(count, 1)
        rows = max(math.ceil(count / columns), 1)
        across, down = (self.width() + gap) // columns, (self.height() + gap) // rows
        first = QRect(0, 0, across - gap, down - gap)
        return [first.translated(n % columns * across, n // columns * down) for n in range(count)]

    def _arrange(self) -> None:
        for tile, cell in zip(self.tiles, self._cells(), strict=True):
            tile.setGeometry(cell.adjusted(0, self.theme.px(TAG), 0, 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        px = self.theme.px
        with QPainter(self) as painter:
            painter.setFont(self.theme.font(SMALL + 1, bold=True))
            painter.setPen(self.theme.colour("ink"))
            for cell, lane, name in zip(
                self._cells(), self.view.lanes, self.view.names, strict=False
            ):
                tag = QRect(cell.x(), cell.y(), cell.width(), px(TAG))
                painter.drawText(tag, LEFT, name)
                rule = tag.adjusted(painter.fontMetrics().horizontalAdvance(name) + px(8), 0, 0, 0)
                rule.setRect(rule.x(), rule.center().y(), max(rule.width(), 0), px(3))
                painter.fillRect(rule, self.theme.colour(LANE_COLOURS[lane]))
