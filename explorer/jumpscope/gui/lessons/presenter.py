"""Takes the window to the projector and back, and the notes to the other screen."""

from PySide6.QtCore import QObject, QRect, Qt, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from jumpscope.gui.lessons.course import Course
from jumpscope.gui.lessons.notes import Notes
from jumpscope.gui.widgets import discard


def _fill(window: QWidget, screen: QScreen) -> None:
    if window.screen() is not screen:
        # A window manager will not move a full-screen window, and judges by its centre.
        window.hide()
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.setScreen(screen)
        window.setGeometry(screen.geometry())
    window.showFullScreen()


class Presenter(QObject):
    switched = Signal()

    def __init__(self, course: Course, window: QMainWindow) -> None:
        super().__init__(window)
        self._course, self._window = course, window
        self.active = False
        self.notes: Notes | None = None
        self.curtain = QWidget(window, visible=False, styleSheet="background: black")
        self.curtain.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._swapped = False
        self._before = QRect(), Qt.WindowState.WindowNoState
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        # Queued, since a screen that is going is still listed.
        for signal in (application.screenAdded, application.screenRemoved):
            signal.connect(self._place, Qt.ConnectionType.QueuedConnection)
        course.changed.connect(self.curtain.hide)

    def start(self) -> None:
        if self.active:
            return
        window, self.active = self._window, True
        self._before = window.normalGeometry(), window.windowState()
        # The keys of a hidden menu bar are dead, unless the window has its actions too.
        for menu in window.menuBar().findChildren(QMenu):
            window.addActions(menu.actions())
        window.menuBar().hide()
        self._place()
        self.switched.emit()

    def stop(self) -> None:
        if not self.active:
            return
        window, self.active = self._window, False
        self.close_notes()
        self.curtain.hide()
        window.menuBar().show()
        window.showNormal()
        window.setGeometry(self._before[0])
        window.setWindowState(self._before[1])
        self.switched.emit()

    def swap_screens(self) -> None:
        self._swapped = not self._swapped
        self._place()

    def toggle_curtain(self) -> None:
        self.curtain.setVisible(self.curtain.isHidden())
        self.curtain.raise_()

    def close_notes(self) -> None:
        if self.notes is not None:
            discard(self.notes)
            self.notes = None

    def _place(self) -> None:
        """The lecturer's is the primary screen, so the room gets another if there is one."""
        if not self.active:
            return
        window, own = self._window, QGuiApplication.primaryScreen()
        others = [s for s in QGuiApplication.screens() if s.geometry() != own.geometry()]
        if not others or not self._course.slides:
            self.close_notes()
            _fill(window, window.screen())
            return
        room = window.screen() if window.screen() in others else others[0]
        own, room = (room, own) if self._swapped else (own, room)
        if self.notes is None:
            self.notes = Notes(self._course)
            self.notes.addActions(window.actions())
        _fill(self.notes, own)
        _fill(window, room)
        window.activateWindow()
