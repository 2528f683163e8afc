"""One panel on screen: its title, its caption and its view."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QWidget

from jumpscope.api import View
from jumpscope.engine.failure import Failure
from jumpscope.engine.frames import Drawn, Failed
from jumpscope.gui.theme import Theme
from jumpscope.gui.views import widget_class
from jumpscope.gui.views.base import ViewWidget
from jumpscope.gui.views.listing import ListingWidget
from jumpscope.gui.widgets import (
    button,
    column,
    discard,
    elided,
    icon_button,
    label,
    row,
    with_role,
)

ROOM_FOR_CAPTION = 150


class Card(QFrame):
    selected = Signal(dict)
    forced = Signal(dict)
    dragged = Signal(str, int, float)
    entered = Signal(int)
    copy_asked = Signal(str)
    file_asked = Signal(object)

    def __init__(self, title: str, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        with_role(self, "card")
        self._theme, self._is_new_run = theme, False
        self.widget: ViewWidget[Any] | None = None
        self.caption = label(role="caption", wrap=True)
        self.maximise = icon_button(theme, "arrows-out-simple", "Maximise, or restore", "tiny")
        self.dismiss = icon_button(theme, "x", "Close this panel", "tiny")
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        self.progress.setFixedWidth(theme.px(56))
        self.halt = button("Stop", "chip", "Stop filling this in, or go on")
        heading = elided("heading", title)
        top = row(heading, self.progress, self.halt, self.maximise, self.dismiss, gap=theme.px(3))
        top.setStretchFactor(heading, 1)
        self._column = column(top, self.caption, gap=theme.px(1))
        self._column.addSpacing(theme.px(3))
        self._column.setContentsMargins(theme.margins(12, 9, 9, 6))
        self.setLayout(self._column)

    def draw(self, panel: Drawn, halted: bool = False) -> None:
        assert panel.view is not None
        for widget in (self.progress, self.halt):
            widget.setVisible(panel.progress is not None)
        if panel.progress is not None:
            self.progress.setValue(round(1000 * panel.progress))
            self.halt.setText("Go on" if halted else "Stop")
        if panel.caption != self.caption.text():
            self.caption.setText(panel.caption)
            self._fit_caption()
        try:
            self._draw(panel.view)
        except Exception as error:
            self._fail(Failure.of(error).summary)

    def forget(self) -> None:
        """Drop the held scales, at the next view: a resize before then would bring them back."""
        self._is_new_run = True

    def light(self, lit: bool) -> None:
        if bool(self.property("lit")) != lit:
            self.setProperty("lit", lit)
            self.style().polish(self)
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_caption()

    def _fit_caption(self) -> None:
        """In a short card the picture needs the room more."""
        roomy = self.height() >= self._theme.px(ROOM_FOR_CAPTION)
        self.caption.setVisible(roomy and bool(self.caption.text()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.widget is None or not self.widget.geometry().contains(event.position().toPoint()):
            self.maximise.click()

    def _draw(self, view: View) -> None:
        kind = widget_class(view)
        if self.widget is None or type(self.widget) is not kind:
            if self.widget is not None:
                discard(self.widget)
            self.widget = kind(self._theme)
            self.widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self.widget.selected.connect(self.selected)
            self.widget.forced.connect(self.forced)
            self.widget.dragged.connect(self.dragged)
            self.widget.entered.connect(self.entered)
            if isinstance(self.widget, ListingWidget):
                self.widget.copy_asked.connect(self.copy_asked)
                self.widget.file_asked.connect(self.file_asked)
            # Queued, since it comes in the middle of painting.
            self.widget.failed.connect(self._fail, Qt.ConnectionType.QueuedConnection)
            self._column.addWidget(self.widget, 1)
        if self._is_new_run:
            self._is_new_run = False
            self.widget.forget()
        self.widget.draw(view)
        self.widget.show()

    def _fail(self, reason: str) -> None:
        self._draw(Failed(f"This panel could not be drawn. {reason}"))
