"""States on a ring, joined by curved arrows."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from jumpscope.api import Selection, StateGraph
from jumpscope.gui.theme import HEADING, SMALL
from jumpscope.gui.views.base import number
from jumpscope.gui.views.canvas import Canvas
from jumpscope.gui.views.grid import readable_on

BEND = 0.13


class StateGraphWidget(Canvas[StateGraph]):
    def _unit(self) -> float:
        return min(self.area.width(), self.area.height())

    def centre(self, state: int) -> QPointF:
        count = len(self.view.names)
        angles = 2 * np.pi * (np.arange(count) - 0.5) / count
        x, y = np.sin(angles), -np.cos(angles)
        margin = 0.15 * self._unit()
        reach = min(self.area.width(), 1.5 * self._unit()) / 2 - margin, self._unit() / 2 - margin
        offsets = (
            r * v[state] / (np.abs(v).max() or 1) for r, v in zip(reach, (x, y), strict=True)
        )
        return self.area.center() + QPointF(*offsets)

    def _radius(self, state: int) -> float:
        crowding = min(1, 5 / len(self.view.names))
        return self._unit() * crowding * (0.05 + 0.095 * math.sqrt(max(self.view.mass[state], 0)))

    def _arrow(self, source: int, target: int) -> QPainterPath:
        start, end = self.centre(source), self.centre(target)
        along = end - start
        bend = (start + end) / 2 + QPointF(along.y(), -along.x()) * BEND

        def rim(state: int) -> QPointF:
            spoke = QLineF(self.centre(state), bend)
            spoke.setLength(self._radius(state) + self.theme.px(6))
            return spoke.p2()

        path = QPainterPath(rim(source))
        path.quadTo(bend, rim(target))
        return path

    def paint(self, painter: QPainter) -> None:
        view, count = self.view, len(self.view.names)
        edges = [
            (x, y) for x in range(count) for y in range(count) if x != y and view.rates[x, y] > 0
        ]
        edges.sort(key=lambda edge: edge[0] == view.selected)
        for source, target in edges:
            self._paint_arrow(painter, source, target)
        for state in range(count):
            self._paint_state(painter, state)
        for source, target in edges:
            if source == view.selected:
                text = number(view.rates[source, target], 2)
                tag = QRectF(0, 0, 1.15 * self.metrics.horizontalAdvance(text) + 9, 0)
                tag.setHeight(self.metrics.height() + 3)
                tag.moveCenter(self._arrow(source, target).pointAtPercent(0.42))
                painter.setPen(self.pen("line"))
                painter.setBrush(self.theme.colour("paper"))
                painter.drawRoundedRect(tag, 5, 5)
                self.write(painter, tag, text, "ink", size=SMALL + 1, bold=True)

    def _paint_arrow(self, painter: QPainter, source: int, target: int) -> None:
        view = self.view
        strong = view.selected in (None, source)
        colour = QColor(self.theme.tint(view.colours[source], 1 if strong else 0.3))
        width = min(0.6 + 2.2 * math.sqrt(view.rates[source, target]), 10) * self._unit() / 240
        path, head = self._arrow(source, target), 1.4 * width + self.theme.px(6)
        if path.length() <= head:
            return
        neck = path.pointAtPercent(path.percentAtLength(path.length() - head))
        shaft = QPainterPath(path.pointAtPercent(0))
        shaft.quadTo(
            QPointF(path.elementAt(1).x, path.elementAt(1).y) * 1.4 - shaft.currentPosition() * 0.4,
            neck,
        )
        pen = self.pen("ink")
        pen.setColor(colour)
        pen.setWidthF(width)
        painter.strokePath(shaft, pen)
        tip = path.pointAtPercent(1)
        side = QPointF((tip - neck).y(), -(tip - neck).x()) * 0.58
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(
            [tip, neck + side - (tip - neck) * 0.1, neck - side - (tip - neck) * 0.1]
        )

    def _paint_state(self, painter: QPainter, state: int) -> None:
        view, centre, radius = self.view, self.centre(state), self._radius(state)
        painter.setPen(self.pen("ink", 2.2) if state == view.selected else Qt.PenStyle.NoPen)
        painter.setBrush(self.theme.colour(view.colours[state]))
        painter.drawEllipse(centre, radius, radius)
        painter.setPen(QColor(*readable_on(self.theme.rgb(view.colours[state])).tolist()))
        painter.setFont(self.theme.font(max(HEADING, 0.07 * self._unit() / self.theme.zoom), True))
        disc = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, view.names[state])

    def _state_at(self, x: float, y: float) -> int | None:
        for state in range(len(self.view.names)):
            if QLineF(self.centre(state), self.pixel(x, y)).length() <= self._radius(state) + 6:
                return state
        return None

    def pick(self, x: float, y: float) -> Selection:
        state = self._state_at(x, y)
        return {self.view.selects: state} if self.view.selects and state is not None else {}

    def describe(self, x: float, y: float) -> str:
        if (state := self._state_at(x, y)) is None:
            return ""
        view = self.view
        lines = [f"{view.names[state]}: probability {number(view.mass[state], 5)}"]
        rates = zip(view.names, view.rates[state], strict=True)
        return "\n".join(lines + [f"rate to {name} {number(r, 5)}" for name, r in rates if r > 0])
