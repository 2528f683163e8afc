"""Makes a widget look out of date. An opacity effect would blacken the opaque canvases."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

OPACITY = 0.7


class Veil(QWidget):
    """Lies over `covered`, which must have its parent already, and lets the mouse through."""

    def __init__(self, covered: QWidget) -> None:
        super().__init__(covered.parentWidget())
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        covered.installEventFilter(self)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize) and isinstance(watched, QWidget):
            self.setGeometry(watched.geometry())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setOpacity(OPACITY)
            painter.fillRect(self.rect(), self.window().palette().window())
