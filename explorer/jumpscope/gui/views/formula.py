"""An equation, with each term's present value written under it."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QToolTip

from jumpscope.api import Formula
from jumpscope.engine.typeset import typeset
from jumpscope.gui.theme import HEADING, Theme
from jumpscope.gui.views.base import ViewWidget
from jumpscope.gui.widgets import plain_tip

GAP = 9


@lru_cache(maxsize=256)
def _renderer(tex: str, shade: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(typeset(tex).svg.replace('"black"', f'"{shade}"').encode()))


class FormulaWidget(ViewWidget[Formula]):
    pointed = Signal(str)
    """The title of the panel that the term under the mouse comes from, or nothing."""

    def __init__(self, theme: Theme, align_right: bool = False) -> None:
        super().__init__(theme)
        self.view = Formula(())
        self._align_right = align_right
        self._font = theme.font(HEADING / theme.zoom, bold=True)
        self._hovered: int | None = None
        self.setMouseTracking(True)

    def sizeHint(self) -> QSize:
        return QSize(self.theme.px(480), self.theme.px(70))

    def draw(self, view: Formula) -> None:
        # A term only ever widens, so that the equation holds still as its numbers change.
        for place, term in enumerate(view.terms):
            value = QFontMetricsF(self._font).horizontalAdvance(term.value) + 4
            held = self.held.get((place, term.tex), 34 * bool(term.value))
            self.held[place, term.tex] = max(typeset(term.tex).width, value, held)
        super().draw(view)

    def _measure(self) -> tuple[float, float, list[QRectF]]:
        """The magnification, the baseline, and each term's column before magnifying."""
        pieces = [typeset(term.tex) for term in self.view.terms]
        widths = [
            self.held.get((place, term.tex), piece.width) + GAP
            for place, (term, piece) in enumerate(zip(self.view.terms, pieces, strict=True))
        ]
        ascent = max((piece.ascent for piece in pieces), default=0)
        descent = max((piece.height - piece.ascent for piece in pieces), default=0)
        height = ascent + descent + 20 * any(term.value for term in self.view.terms) + 1
        zoom = min(1.1 * self.theme.zoom, self.width() / (sum(widths) + 1), self.height() / height)
        zoom = max(zoom, 0.01)
        left = (self.width() / zoom - sum(widths)) / (1 if self._align_right else 2)
        top = (self.height() / zoom - height) / 2
        places = [QRectF(left + sum(widths[:n]), top, w, height) for n, w in enumerate(widths)]
        return zoom, top + ascent, places

    def term_box(self, index: int) -> QRectF:
        zoom, _, places = self._measure()
        return QRectF(places[index].topLeft() * zoom, places[index].size() * zoom)

    def paintEvent(self, event: QPaintEvent) -> None:
        zoom, baseline, places = self._measure()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(zoom, zoom)
            for index, (term, place) in enumerate(zip(self.view.terms, places, strict=True)):
                if index == self._hovered:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(self.theme.colour("accent", 0.13))
                    painter.drawRoundedRect(place, 5, 5)
                piece = typeset(term.tex)
                left, top = place.center().x() - piece.width / 2, baseline - piece.ascent
                renderer = _renderer(term.tex, self.theme.shades["ink"])
                renderer.render(painter, QRectF(left, top, piece.width, piece.height))
                painter.setPen(self.theme.colour("accent"))
                self._write_value(painter, place, term.value)

    def _write_value(self, painter: QPainter, place: QRectF, value: str) -> None:
        base, _, power = value.partition("^")
        metrics = QFontMetricsF(self._font)
        widths = metrics.horizontalAdvance(base), 0.75 * metrics.horizontalAdvance(power)
        start = QPointF(place.center().x() - sum(widths) / 2, place.bottom() - metrics.descent())
        painter.setFont(self._font)
        painter.drawText(start, base)
        painter.setFont(self.theme.font(0.75 * HEADING / self.theme.zoom, bold=True))
        painter.drawText(start + QPointF(widths[0] + 1, -5), power)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        terms = self.view.terms
        inside = (n for n in range(len(terms)) if self.term_box(n).contains(event.position()))
        index = next((n for n in inside if terms[n].meaning or terms[n].panel), None)
        if index != self._hovered:
            self._hover(index)
            meaning = "" if index is None else terms[index].meaning
            QToolTip.showText(event.globalPosition().toPoint(), plain_tip(meaning), self)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def _hover(self, index: int | None) -> None:
        self._hovered = index
        self.pointed.emit("" if index is None else self.view.terms[index].panel)
        self.update()
