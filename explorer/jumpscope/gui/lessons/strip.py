"""The bar along the top: the open lesson's scenes, or at the start an offer of lessons."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QFrame, QLineEdit, QTabBar, QWidget

from jumpscope.engine.lessons.model import MAX_TITLE
from jumpscope.gui.lessons.course import Course
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import button, icon_button, label, plain_tip, row, tip_of, with_role

TEXT_BUTTONS = {"add": "Add scene", "edit": "Edit", "update": "Update", "present": "Present"}
ICON_BUTTONS = {"delete": "trash", "save": "floppy-disk", "close": "x"}


def _lay_out(bar: QFrame, theme: Theme, *parts: QWidget | None) -> None:
    layout = row(*parts, gap=theme.px(6))
    layout.setContentsMargins(theme.margins(16, 4, 12, 4))
    with_role(bar, "strip").setLayout(layout)


class Offer(QFrame):
    def __init__(self, lessons: Mapping[str, QAction], dismiss: QAction, theme: Theme) -> None:
        super().__init__()
        self.buttons = {n: button(a.iconText(), "offer", a.toolTip()) for n, a in lessons.items()}
        for name, widget in self.buttons.items():
            widget.clicked.connect(lessons[name].trigger)
        self.dismiss = icon_button(theme, "x", "Hide this; the Lesson menu has them too", "tiny")
        self.dismiss.clicked.connect(dismiss.trigger)
        hint = label("Press ? for the keys", "caption")
        opening = label("Take a lesson ", "group")
        _lay_out(self, theme, opening, *self.buttons.values(), None, hint, self.dismiss)


class Strip(QFrame):
    def __init__(self, course: Course, actions: Mapping[str, QAction], theme: Theme) -> None:
        super().__init__()
        self._course, self._actions = course, actions
        self.title = with_role(QLineEdit(maxLength=MAX_TITLE), "name")
        self.title.setFixedWidth(theme.px(248))
        self.title.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.title.setToolTip("The lesson's title. Click to change it.")
        self.title.textEdited.connect(course.retitle)
        self.title.returnPressed.connect(self.title.clearFocus)
        self.tabs = QTabBar(movable=True, expanding=False, drawBase=False)
        self.tabs.setAccessibleName("Scenes")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.tabBarClicked.connect(course.go)
        self.tabs.tabMoved.connect(course.move)
        self.tabs.currentChanged.connect(self._follow)
        self.buttons: dict[str, QAbstractButton] = {
            name: button(text, "lead" if name == "present" else "offer", tip_of(actions[name]))
            for name, text in TEXT_BUTTONS.items()
        }
        for name, icon in ICON_BUTTONS.items():
            self.buttons[name] = icon_button(theme, icon, tip_of(actions[name]), "tiny")
        for name, widget in self.buttons.items():
            widget.clicked.connect(actions[name].trigger)
        self.state = label(role="caption")
        _lay_out(self, theme, self.title, self.tabs, None, self.state, *self.buttons.values())

    def _follow(self, index: int) -> None:
        """The wheel changes the tab with no click."""
        if index != self._course.index:
            self._course.go(index)

    def refresh(self) -> None:
        course = self._course
        if course.lesson and self.title.text() != course.lesson.title:
            self.title.setText(course.lesson.title)
            self.title.setCursorPosition(0)
        self.state.setText("not saved" if course.unsaved else "")
        for name, widget in self.buttons.items():
            widget.setEnabled(self._actions[name].isEnabled())
        with QSignalBlocker(self.tabs):
            while self.tabs.count() > len(course.slides):
                self.tabs.removeTab(0)
            for place, slide in enumerate(course.slides):
                if place == self.tabs.count():
                    self.tabs.addTab("")
                if self.tabs.tabText(place) != str(place + 1):
                    self.tabs.setTabText(place, str(place + 1))
                self.tabs.setTabToolTip(place, plain_tip(f"{slide.title}\nDrag to reorder."))
            self.tabs.setCurrentIndex(course.index or 0)
