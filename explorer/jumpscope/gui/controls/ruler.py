"""A text with a cell for each of its bytes, to drag across.

What a hole hides is shown only under the mouse, so that a hall can guess it.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import plain_tip
from jumpscope.kit.template import Piece, punched

MOST_PIECES = 400
WIDEST_CELL, CELL_HEIGHT, SCALE_HEIGHT = 26, 25, 15
HINT = "Drag across words to punch holes"
CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


class ByteRuler(QWidget):
    dragged = Signal(object)
    """The `range` of pieces that the mouse went over."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._pieces: Sequence[Piece] = []
        self._starts = [0]
        self._drag: tuple[int, int] | None = None
        self._peeking = False
        self.setFixedHeight(theme.px(CELL_HEIGHT + SCALE_HEIGHT))
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Byte ruler")

    def set_pieces(self, pieces: Sequence[Piece]) -> None:
        self._pieces, self._drag = pieces[:MOST_PIECES], None
        self._starts = list(accumulate((piece.size for piece in self._pieces), initial=0))
        self.update()

    @property
    def _unit(self) -> float:
        return min(self.width() / max(self._starts[-1], 1), self._theme.px(WIDEST_CELL))

    def box(self, place: int) -> QRectF:
        """Where a piece is drawn."""
        left, width = self._starts[place] * self._unit, self._pieces[place].size * self._unit
        return QRectF(left, 0, width, self._theme.px(CELL_HEIGHT))

    def _place(self, point: QPointF) -> int:
        place = bisect_right(self._starts, point.x() / self._unit) - 1
        return max(min(place, len(self._pieces) - 1), 0)

    def _over_text(self, point: QPointF) -> bool:
        return 0 <= point.x() < self._starts[-1] * self._unit

    @property
    def _chosen(self) -> range:
        return range(min(self._drag), max(self._drag) + 1) if self._drag else range(0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._over_text(event.position()):
            self._drag = (self._place(event.position()),) * 2
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = self._place(event.position())
        if self._drag:
            self._drag = self._drag[0], place
        self._peeking = self._over_text(event.position())
        self.update()
        self.setToolTip(plain_tip(self.describe(place)) if self._peeking else "")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        chosen, self._drag = self._chosen, None
        if chosen:
            self.dragged.emit(chosen)

    def leaveEvent(self, event: QEvent) -> None:
        self._peeking = False
        self.update()

    @property
    def hint(self) -> str:
        """What to do about a text without holes. One too long to show may have some later."""
        whole = 0 < len(self._pieces) < MOST_PIECES
        return HINT if whole and not any(piece.hidden for piece in self._pieces) else ""

    def lettering(self, piece: Piece) -> str:
        if piece.hidden and not (self._peeking or self._drag):
            return ""
        return piece.character if piece.character.isprintable() else "·"

    def describe(self, place: int) -> str:
        piece, first = self._pieces[place], self._starts[place] + 1
        where = f"byte {first}" if piece.size == 1 else f"bytes {first} to {first + piece.size - 1}"
        if not piece.character:
            return f"{where}: a hole"
        action = "show it again" if piece.hidden else "hide it"
        code = piece.character.encode().hex(" ").upper()
        return f"{where}: {piece.character!r} is {code} in UTF-8\nClick or drag to {action}."

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, piece in enumerate(punched(self._pieces, self._chosen)):
                self._paint_piece(painter, piece, self.box(place))
            if self.hint:
                self._paint_hint(painter)
            else:
                self._paint_scale(painter)

    def _paint_piece(self, painter: QPainter, piece: Piece, box: QRectF) -> None:
        theme, unit = self._theme, self._unit
        gap = min(unit / 16, 1)
        painter.setPen(Qt.PenStyle.NoPen)
        fill = theme.tint("accent", 0.26) if piece.hidden else theme.shades["paper"]
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(box.adjusted(gap, 0, -gap, 0), 3 * gap, 3 * gap)
        painter.setFont(theme.font(min(15, 1.15 * unit / theme.zoom)))
        painter.setPen(theme.colour("accent", 0.75) if piece.hidden else theme.colour("ink"))
        painter.drawText(box, CENTRE, self.lettering(piece))

    def _paint_hint(self, painter: QPainter) -> None:
        painter.setFont(self._theme.font(12, bold=True))
        painter.setPen(self._theme.colour("accent"))
        place = self.rect().adjusted(self._theme.px(4), 0, 0, 0)
        painter.drawText(place, Qt.AlignmentFlag.AlignBottom, self.hint)

    def _paint_scale(self, painter: QPainter) -> None:
        """Every tenth byte's number; under a longer character, its bytes."""
        theme, unit = self._theme, self._unit
        painter.setFont(theme.font(9))
        spelled = unit >= theme.px(13)
        for piece, start in zip(self._pieces, self._starts, strict=False):
            for place, byte in enumerate(piece.character.encode() or b"~", start):
                cell = QRectF(place * unit, theme.px(CELL_HEIGHT), unit, theme.px(SCALE_HEIGHT))
                if piece.size > 1 and spelled and self.lettering(piece):
                    painter.setPen(theme.colour("accent"))
                    painter.drawText(cell, CENTRE, f"{byte:02X}")
                elif place == 0 or place % 10 == 9:
                    painter.setPen(theme.colour("muted"))
                    painter.drawText(cell, CENTRE, str(place + 1))
