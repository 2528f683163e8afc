"""Small widgets and layout helpers that the rest of the window shares."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QListView,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QToolButton,
    QWidget,
)
from superqt import QElidingLabel, QFlowLayout

from jumpscope.gui.theme import Theme

W = TypeVar("W", bound=QWidget)
Part = QWidget | QLayout | None


def with_role(widget: W, role: str) -> W:
    widget.setProperty("role", role)
    return widget


def change_role(widget: QWidget, role: str) -> None:
    """For a widget that is on screen already, which the style sheet has to look at again."""
    if widget.property("role") != role:
        widget.style().polish(with_role(widget, role))


def plain_label(text: str) -> str:
    """Buttons and menus take & for a mnemonic; this keeps it text."""
    return text.replace("&", "&&")


def plain_tip(text: str) -> str:
    """Tooltips guess whether their text is markup; this keeps it text, and lets it wrap."""
    lines = html.escape(text).replace("\n", "<br>")
    return f"<qt>{lines}</qt>" if text else ""


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = with_role(QLabel(), role)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setMinimumWidth(1)  # so that one long word cannot widen the window
    return widget


def elided(role: str, text: str = "") -> QLabel:
    """One line that takes what room there is, and ends in an ellipsis if that is too little."""
    widget = with_role(QElidingLabel(), role)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget


def show_text(widget: QLabel, text: str) -> None:
    """Set a label's text, and show it only if there is some."""
    widget.setText(text)
    widget.setVisible(bool(text))


def rule() -> QFrame:
    return with_role(QFrame(), "rule")


def button(text: str, role: str = "", tip: str = "") -> QPushButton:
    widget = with_role(QPushButton(plain_label(text)), role)
    widget.setToolTip(plain_tip(tip))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    return widget


def icon_button(theme: Theme, icon: str, tip: str, role: str = "") -> QToolButton:
    widget = with_role(QToolButton(), role)
    widget.setIcon(theme.icon(icon, "muted" if role == "tiny" else "ink"))
    widget.setIconSize(QSize(1, 1) * theme.px(14 if role == "tiny" else 18))
    widget.setToolTip(plain_tip(tip))
    widget.setAccessibleName(tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def add_action(menu: QMenu, text: str, act: Callable[[], object], *keys: str) -> QAction:
    action = menu.addAction(plain_label(text))
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: act())
    return action


def key_of(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def tip_of(action: QAction) -> str:
    return f"{action.iconText()} ({key_of(action)})" if key_of(action) else action.iconText()


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], gap: int) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def row(*parts: Part, gap: int = 0) -> QBoxLayout:
    """Left to right; None stretches."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, gap)


def column(*parts: Part, gap: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, gap)


def flow(across: int, down: int) -> QFlowLayout:
    """Left to right and then on a new line, with these gaps."""
    layout = QFlowLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(across)
    layout.setVerticalSpacing(down)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scroller(layout: QLayout) -> QScrollArea:
    """Scrolls up and down only."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(holder(layout))
    return area


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


class Slider(QSlider):
    """Jumps to a click, and leaves the wheel to the form and the arrow keys to the timeline."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self)
        place, span = round(event.position().x()) - handle // 2, self.width() - handle
        self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), place, span))
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Dropdown(QComboBox):
    def __init__(self, theme: Theme, tip: str = "") -> None:
        super().__init__()
        self._caret, self._side = theme.icon("caret-down", "muted"), theme.px(12)
        self.setView(QListView())
        self.setMaxVisibleItems(24)
        self.setToolTip(plain_tip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + self._side)
        super().showPopup()

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        super().initStyleOption(option)
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(box, option, field, self).width() + 1
        middle = Qt.TextElideMode.ElideMiddle
        option.currentText = self.fontMetrics().elidedText(option.currentText, middle, room)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        side = self._side
        place = QRect(self.width() - side * 5 // 3, (self.height() - side) // 2, side, side)
        with QPainter(self) as painter:
            self._caret.paint(painter, place)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
