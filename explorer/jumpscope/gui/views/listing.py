"""Source code, in the largest type that fits, with a marked line and values beside it."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QScrollBar

from jumpscope.engine.algorithm.listing import Kind, Listing, Row, set_in_rows
from jumpscope.gui.theme import HEADING, SMALL, Theme, code_family, font_of
from jumpscope.gui.views.base import ViewWidget
from jumpscope.gui.widgets import button, column, elided, row

COLOURS: dict[Kind, str] = {
    "code": "ink",
    "keyword": "blue",
    "name": "ink",
    "literal": "red",
    "docstring": "muted",
    "comment": "muted",
    "value": "accent",
}
LEADING, FEWEST_LETTERS, SMALLEST_IN_PRINT = 1.42, 20, 6


class ListingWidget(ViewWidget[Listing]):
    copy_asked = Signal(str)
    """The user wants a copy of what this setting holds."""
    file_asked = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.view = Listing("", {})
        self.rows: Sequence[Row] = ()
        self._size, self._smallest = theme.px(SMALL), theme.px(SMALL)
        self.origin = elided("caption")
        self.copy = button("Edit a copy", "chip", "Write it out as a plugin, in a lane beside this")
        self.open = button("Edit the file", "chip", "Open the plugin's own file")
        self.copy.clicked.connect(lambda: self.copy_asked.emit(self.view.setting))
        self.open.clicked.connect(lambda: self.file_asked.emit(self.view.file))
        self.bar = QScrollBar()
        self.bar.valueChanged.connect(lambda: self.update())
        body = row(column(None), None, self.bar)  # It keeps its height when the bar is hidden.
        foot = row(self.origin, self.open, self.copy, gap=theme.px(6))
        foot.setStretch(0, 1)
        layout = column(body, foot, gap=theme.px(3))
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def draw(self, view: Listing) -> None:
        old, self.view = self.view, view
        if view != old:
            self.origin.setText(view.origin)
            self.copy.setVisible(view.setting is not None)
            self.open.setVisible(view.file is not None)
            same = view.lines == old.lines  # Then the type never grows, so that it holds still.
            self._fit(not same or view.marked != old.marked, self._size if same else None)

    def shrink_for_print(self) -> None:
        """A picture cannot be scrolled, but can be magnified."""
        self._smallest = SMALLEST_IN_PRINT
        self._fit(follow=True)

    @property
    def is_cut(self) -> bool:
        return self.bar.maximum() > 0

    @property
    def _page(self) -> QRectF:
        """All but the scroll bar and the foot, whose height is the same with its buttons or not."""
        foot = self.copy.sizeHint().height() + self.theme.px(3)
        return QRectF(self.rect()).adjusted(0, self.theme.px(3), -self.theme.px(10), -foot)

    @property
    def _gutter(self) -> int:
        """The letters' room for a line's number."""
        return len(str(max(self.view.lines, default=0))) + 3

    def _fit(self, follow: bool, largest: int | None = None) -> None:
        """The largest type that shows all, unwrapped if it can. Else it scrolls to the mark."""
        page, view = self._page, self.view
        longest = max((len(view.source(line)) for line in view.lines), default=0)
        for size in range(largest or self.theme.px(HEADING), self._smallest - 1, -1):
            letters = page.width() / QFontMetricsF(font_of(code_family(), size)).horizontalAdvance(
                "0"
            )
            width = max(int(letters) - self._gutter, FEWEST_LETTERS)
            fitting = max(int(page.height() / (LEADING * size)), 1)
            wraps = longest > width and size > self.theme.px(SMALL)
            if size == self._smallest or (len(view.lines) <= fitting and not wraps):
                self.rows = set_in_rows(view, width)
                if len(self.rows) <= fitting:
                    break
        self._size = size
        self.bar.setRange(0, max(len(self.rows) - fitting, 0))
        self.bar.setPageStep(fitting)
        self.bar.setVisible(self.is_cut)
        if follow:
            last = max((n for n, r in enumerate(self.rows) if r.line in view.marked), default=0)
            self.bar.setValue(last + 1 - fitting + min(fitting // 4, 2) if last else 0)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit(follow=bool(self.view.marked))

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.bar, event)
        event.accept()

    def paintEvent(self, event: QPaintEvent) -> None:
        page, pitch, first = self._page, LEADING * self._size, self.bar.value()
        with QPainter(self) as painter:
            for place, each in enumerate(self.rows[first : first + self.bar.pageStep()]):
                top, bottom = round(place * pitch), round((place + 1) * pitch)
                box = QRectF(0, page.top() + top, page.width(), bottom - top)
                self._paint_row(painter, each, box)

    def _paint_row(self, painter: QPainter, each: Row, box: QRectF) -> None:
        theme, marked = self.theme, each.line in self.view.marked
        metrics = QFontMetricsF(font_of(code_family(), self._size))
        if marked:
            painter.fillRect(box, QColor(theme.tint("accent", 0.13)))
            edge = QRectF(0, box.top(), theme.px(2), box.height())
            painter.fillRect(edge, theme.colour("accent"))
        number = str(each.line if each.numbered else "").rjust(self._gutter - 2) + "  "
        pieces = [(number, "accent" if marked else "data", False)]
        pieces += ((text, COLOURS[kind], kind == "name") for text, kind in each.spans)
        left, baseline = 0.0, box.center().y() + (metrics.ascent() - metrics.descent()) / 2
        for text, colour, bold in pieces:
            if words := text.strip():  # An SVG would drop the spaces in front.
                start = left + metrics.horizontalAdvance(text[: text.index(words)])
                painter.setFont(font_of(code_family(), self._size, bold))
                painter.setPen(theme.colour(colour))
                painter.drawText(QPointF(start, baseline), words)
            left += metrics.horizontalAdvance(text)
