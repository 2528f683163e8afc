"""An event's alternatives laid end to end from 0 to 1, and the draw that fell among them."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from jumpscope.api import Explanation
from jumpscope.gui.theme import SMALL, Theme
from jumpscope.gui.views.base import number, percent
from jumpscope.gui.views.canvas import CENTRE, LEFT, RIGHT
from jumpscope.gui.widgets import plain_tip


class Roulette(QWidget):
    chosen = Signal(int)
    """The user wants this alternative instead."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._metrics = QFontMetricsF(theme.font(SMALL))
        self._found: Explanation | None = None
        self._edges = np.zeros(1)
        self.setMouseTracking(True)

    def draw(self, found: Explanation | None) -> None:
        self._found = found
        self._edges = np.nan_to_num(np.cumsum([0, *(found.probabilities if found else ())]))
        self.update()

    @property
    def _bar(self) -> QRectF:
        return QRectF(self.rect()).adjusted(1, self._metrics.height() + self._theme.px(7), -3, -3)

    def stretch(self, alternative: int) -> QRectF:
        bar = self._bar
        left, right = bar.left() + bar.width() * self._edges[alternative : alternative + 2]
        return QRectF(left, bar.top(), right - left, bar.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if (found := self._found) is None:
            return
        theme, bar = self._theme, self._bar
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(bar, QColor(theme.tint("accent", 0.06)))
            visible = np.flatnonzero(np.diff(self._edges) * bar.width() >= 2).tolist()
            for place in [*visible, found.taken]:
                self._paint_stretch(painter, found, place)
            self._paint_draw(painter, found)

    def _paint_stretch(self, painter: QPainter, found: Explanation, place: int) -> None:
        theme, box, taken = self._theme, self.stretch(place), place == found.taken
        box.setWidth(max(box.width() - (theme.px(2) if box.width() > 8 else 1), 2 if taken else 1))
        painter.fillRect(box, QColor(theme.tint("accent", 1 if taken else 0.3)))
        lines = found.alternatives[place], percent(found.probabilities[place])
        painter.setFont(theme.font(SMALL, bold=taken))
        painter.setPen(theme.colour("paper" if taken else "ink"))
        widths = [self._metrics.horizontalAdvance(line) + theme.px(5) for line in lines]
        if max(widths) < box.width():
            painter.drawText(box, CENTRE, "\n".join(lines))
        elif self._metrics.height() * 0.8 < box.width() and widths[0] < box.height():
            painter.save()
            painter.translate(box.center())
            painter.rotate(-90)
            painter.drawText(QRectF(-1, -1, 2, 2), CENTRE | Qt.TextFlag.TextDontClip, lines[0])
            painter.restore()

    def _paint_draw(self, painter: QPainter, found: Explanation) -> None:
        theme, bar, side = self._theme, self._bar, self._theme.px(5)
        tip = QPointF(bar.left() + found.draw * bar.width(), bar.top() + side / 2)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("ink"))
        painter.drawPolygon([tip, *(tip + QPointF(x, -1.7 * side) for x in (-side, side))])
        low, high = self._edges[found.taken : found.taken + 2]
        verb = "picks" if low - 1e-5 <= found.draw <= high + 1e-5 else "is overruled:"
        text = f"the draw, {found.draw:.3f}, {verb} {found.alternatives[found.taken]}"
        width, line = 1.06 * self._metrics.horizontalAdvance(text) + 4, self._metrics.height()
        place = QRectF(min(max(tip.x() - width / 2, 0), self.width() - width), 0, width, line)
        painter.setFont(theme.font(SMALL, bold=True))
        painter.setPen(theme.colour("ink"))
        painter.drawText(place, CENTRE | Qt.TextFlag.TextDontClip, text)
        painter.setFont(theme.font(SMALL))
        painter.setPen(theme.colour("muted"))
        ends = QRectF(bar.left(), bar.top() - line - 1, bar.width(), line)
        if place.left() > line:
            painter.drawText(ends, LEFT, "0")
        if place.right() < self.width() - line:
            painter.drawText(ends, RIGHT, "1")

    def _at(self, point: QPointF) -> int | None:
        if self._found is None or not self._bar.contains(point):
            return None
        share = (point.x() - self._bar.left()) / self._bar.width()
        return min(int(np.searchsorted(self._edges, share, "right")), len(self._edges) - 1) - 1

    def _can_force(self, place: int | None) -> bool:
        found = self._found
        if found is None or place is None or place == found.taken:
            return False
        return bool(found.forces and found.forces[place])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place, text = self._at(event.position()), ""
        if self._found is not None and place is not None:
            chance = number(self._found.probabilities[place], 5)
            text = f"{self._found.alternatives[place]}: probability {chance}"
        if self._can_force(place):
            text += "\nClick to fork with this instead."
        QToolTip.showText(event.globalPosition().toPoint(), plain_tip(text), self)
        shapes = Qt.CursorShape
        self.setCursor(shapes.PointingHandCursor if self._can_force(place) else shapes.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self._at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and self._can_force(place):
            self.chosen.emit(place)
