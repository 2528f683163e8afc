"""A pyqtgraph view with two axes, over which subclasses paint their marks in pixels."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QGraphicsView, QToolTip

# isort: split
import pyqtgraph as pg  # after PySide6, or it would choose another Qt binding

from jumpscope.api import Axis, Selection
from jumpscope.engine.failure import Failure
from jumpscope.gui.theme import SMALL, Theme
from jumpscope.gui.views.base import V, ViewWidget, number
from jumpscope.gui.widgets import column, plain_tip

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
FEW_NAMES = 8
MOST_SHRINKING = 1.4
"""A few names are set smaller, up to this many times, before any is left out."""
CRAMPED_LINES = 6.5


@dataclass(frozen=True)
class Scale:
    """An axis from `start` to `stop` (left to right, or bottom to top), with its ticks' names.

    With no `names` it is numeric, and pyqtgraph chooses the ticks.
    """

    start: float = 0.0
    stop: float = 1.0
    label: str = ""
    names: tuple[str, ...] | None = ()
    log: bool = False

    @classmethod
    def of_cells(cls, axis: Axis, count: int, downward: bool = False) -> "Scale":
        numbers = range(axis.first + axis.offset, axis.first + axis.offset + count)
        names = tuple(map(str, numbers if axis.ticks is None else axis.ticks))
        start, stop = (count - 0.5, -0.5) if downward else (-0.5, count - 0.5)
        return cls(start, stop, axis.label, names)

    def _straight(self, values: Any) -> Any:
        return np.log10(np.maximum(values, 1e-300)) if self.log else values

    @property
    def span(self) -> tuple[float, float]:
        return float(self._straight(self.start)), float(self._straight(self.stop))

    def share(self, values: Any) -> Any:
        """How far along the axis `values` lie, from 0 to 1."""
        start, stop = self.span
        return (self._straight(values) - start) / (stop - start)

    def value(self, share: float) -> float:
        start, stop = self.span
        straight = start + share * (stop - start)
        return 10**straight if self.log else straight


class _Surface(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self, canvas: "Canvas[Any]") -> None:
        super().__init__(background=canvas.theme.colour("paper"))
        self._canvas = canvas
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        self._canvas.paint_everything(painter)


class Canvas(ViewWidget[V]):
    """Subclasses say which `scales` they need, `paint` inside `area`, and answer the mouse."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.area = QRectF(0, 0, 1, 1)
        self.across, self.up = Scale(), Scale()
        self.ticks: dict[str, list[float]] = {}
        self.metrics = QFontMetricsF(theme.font(SMALL))
        self._laid_out: object = None
        self._hover: QPointF | None = None
        self._surface = _Surface(self)
        self._axes = {side: self._new_axis(side) for side in ("left", "bottom")}
        self.setLayout(column(self._surface))
        self.setMouseTracking(True)

    @property
    def cramped(self) -> bool:
        """Whether it is too short for a legend and for labels on its axes."""
        return self.height() < CRAMPED_LINES * self.metrics.height()

    def scales(self) -> tuple[Scale, Scale]:
        return Scale(), Scale()

    def frame(self, room: QRectF) -> QRectF:
        """The part of `room`, the space inside the axes, that the marks will fill."""
        return room

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def describe(self, x: float, y: float) -> str:
        """The hover text at a place in the data."""
        return ""

    def pick(self, x: float, y: float) -> Selection:
        """What a click there selects."""
        return {}

    def draw(self, view: V) -> None:
        self.view = view
        self._lay_out()
        self._surface.viewport().update()
        if self._hover is not None and QToolTip.isVisible():
            self._show_tip(self._hover)

    def px(self, x: Any) -> Any:
        return self.area.left() + self.across.share(x) * self.area.width()

    def py(self, y: Any) -> Any:
        return self.area.bottom() - self.up.share(y) * self.area.height()

    def pixel(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.px(x)), float(self.py(y)))

    def box(self, left: float, right: float, one_y: float, other_y: float) -> QRectF:
        return QRectF(self.pixel(left, one_y), self.pixel(right, other_y)).normalized()

    def data_at(self, point: QPointF) -> tuple[float, float]:
        x = self.across.value((point.x() - self.area.left()) / self.area.width())
        return x, self.up.value((self.area.bottom() - point.y()) / self.area.height())

    def pen(
        self, colour: str, width: float = 1.0, alpha: float = 1.0, dashed: bool = False
    ) -> QPen:
        """The truth's pen is dashed, wherever it is used."""
        pen = QPen(
            self.theme.colour(colour, alpha), width * self.theme.zoom if width > 1 else width
        )
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if dashed or colour == "truth":
            pen.setDashPattern([2.6, 1.6])
        return pen

    def write(
        self,
        painter: QPainter,
        place: QRectF,
        text: str,
        colour: str = "muted",
        align: Qt.AlignmentFlag = CENTRE,
        size: float = SMALL,
        bold: bool = False,
    ) -> None:
        painter.setFont(self.theme.font(size, bold))
        painter.setPen(self.theme.colour(colour))
        painter.drawText(place, align | Qt.TextFlag.TextDontClip, text)

    def write_upright(self, painter: QPainter, x: float, text: str) -> None:
        """Along the height of the area, in the line whose left edge is `x`."""
        painter.save()
        painter.translate(x, self.area.center().y())
        painter.rotate(-90)
        self.write(painter, QRectF(-1, 0, 2, self.metrics.height()), text)
        painter.restore()

    def paint_everything(self, painter: QPainter) -> None:
        if self._laid_out is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line = self.metrics.height()
        top = self.area.bottom() + self._axes["bottom"].height()
        self.write(
            painter, QRectF(self.area.left(), top, self.area.width(), line), self.across.label
        )
        left = self.area.left() - self._axes["left"].width() - line
        self.write_upright(painter, left, self.up.label)
        try:
            self.paint(painter)
        except Exception as error:
            self.failed.emit(Failure.of(error).summary)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._laid_out is not None:
            self._lay_out()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover = event.position()
        self._show_tip(self._hover)
        clickable = self.area.contains(self._hover) and self.pick(*self.data_at(self._hover))
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.is_click_inside(event) and (picked := self.pick(*self.data_at(event.position()))):
            self.click(picked)

    def is_click_inside(self, event: QMouseEvent) -> bool:
        return event.button() == Qt.MouseButton.LeftButton and self.area.contains(event.position())

    def click(self, picked: Selection) -> None:
        self.selected.emit(dict(picked))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover = None

    def _show_tip(self, point: QPointF) -> None:
        text = self.describe(*self.data_at(point)) if self.area.contains(point) else ""
        tip = plain_tip(text).replace("<qt>", "<qt style='white-space: pre'>")
        QToolTip.showText(self.mapToGlobal(point.toPoint() + QPoint(6, 6)), tip, self)

    def _new_axis(self, side: str) -> Any:
        axis = pg.AxisItem(side, pen=self.pen("data"), textPen=self.pen("muted"))
        axis.enableAutoSIPrefix(False)
        axis.setStyle(
            tickFont=self.theme.font(SMALL),
            tickTextOffset=self.theme.px(3),
            hideOverlappingLabels=False,
            autoExpandTextSpace=False,
        )
        self._surface.scene().addItem(axis)
        return axis

    def _ticks(self, side: str, scale: Scale, pixels: float) -> list[tuple[float, str]]:
        line, axis = self.metrics.height(), self._axes[side]
        if scale.names is not None:
            names = scale.names
            longest = self._widest([max(names, key=len, default="")])
            if len(names) <= FEW_NAMES:  # A long name may lean over its short neighbours.
                pairs = map("".join, itertools.pairwise(names))
                longest = self._widest(list(pairs)) / 2
            need = 0.92 * line if side == "left" else longest + 0.5 * line
            crowding = need * len(names) / max(pixels, 1)
            shrinks = len(names) <= FEW_NAMES and 1 < crowding <= MOST_SHRINKING
            axis.setStyle(tickFont=self.theme.font(SMALL / crowding if shrinks else SMALL))
            stride = 1 if shrinks or crowding <= 1 else 2 ** math.ceil(math.log2(crowding))
            return [(place, names[place]) for place in range(0, len(names), stride) if names[place]]
        low, high = scale.span
        most = max(
            pixels / ((2.4 if side == "left" else 4.6) * line), 2 if pixels > 2.5 * line else 1
        )
        if scale.log and math.floor(high) > math.ceil(low):
            powers = range(math.ceil(low), math.floor(high) + 1, math.ceil((high - low) / most))
            return [(power, number(10.0**power)) for power in powers]
        low, high = scale.start, scale.stop
        levels = [axis.tickSpacing(low, high, size)[0][0] for size in 2 ** np.arange(4, 12, 0.5)]
        gap = min((gap for gap in levels if (high - low) / gap <= most + 0.5), default=levels[0])
        values = np.arange(math.ceil(low / gap - 1e-9), math.floor(high / gap + 1e-9) + 1) * gap
        values = values[:: math.ceil(line * len(values) / (pixels + line)) or 1]
        return [(math.log10(v) if scale.log else v, number(v, 6)) for v in values.tolist()]

    def _widest(self, texts: Sequence[str]) -> float:
        return max(map(self.metrics.horizontalAdvance, texts), default=0.0)

    def _lay_out(self) -> None:
        self.across, self.up = (replace(s, label="") if self.cramped else s for s in self.scales())
        line, size = self.metrics.height(), QRectF(self.rect())
        key = (self.across, self.up, size, self.frame(size))
        if key == self._laid_out:
            return
        self._laid_out = key
        below = 0 if self.across.names == () else line + self.theme.px(5)
        room = size.adjusted(0, line / 2, -line / 2, -below - bool(self.across.label) * line - 2)
        left = self._ticks("left", self.up, self.frame(room).height())
        beside = min(self._widest([text for _, text in left]), size.width() / 3)
        beside += bool(left) * self.theme.px(9)
        room.setLeft(beside + bool(self.up.label) * (line + 1) + 2)
        area = self.frame(room).toRect()
        self.area = QRectF(area.x(), area.y(), max(area.width(), 1), max(area.height(), 1))
        sides = {
            "left": (self.up, self.area.height(), QRectF(area.x() - beside, area.y(), beside, 0)),
            "bottom": (self.across, self.area.width(), QRectF(self.area.bottomLeft(), QPointF())),
        }
        for side, (scale, pixels, corner) in sides.items():
            axis, ticks = self._axes[side], self._ticks(side, scale, pixels)
            self.ticks[side] = [10**value if scale.log else value for value, _ in ticks]
            numeric = side == "bottom" and scale.names is None
            axis.setPen(self.pen("data", alpha=float(numeric)))
            axis.setStyle(tickLength=self.theme.px(3) * numeric)
            axis.setTicks([ticks])
            axis.setRange(*scale.span)
            extent = (beside, pixels) if side == "left" else (pixels, below)
            axis.setWidth(extent[0])
            axis.setHeight(extent[1])
            axis.setGeometry(QRectF(corner.x(), corner.y(), *extent))
