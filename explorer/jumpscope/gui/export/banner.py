"""How an export is going, in a card that floats over the panels and moves none of them."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import button, change_role, column, label, row, with_role

WIDTH, ABOVE_TIMELINE = 400, 60
NEWS_MILLISECONDS = 6000
STEPS = 1000


class Banner(QFrame):
    """Good news fades. A failure stays until it is closed."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        with_role(self, "card").setProperty("lit", True)
        self._window, self._theme = window, Theme()
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.progress = QProgressBar(textVisible=False, maximum=STEPS)
        self.dismiss = button("Close")
        self.dismiss.clicked.connect(self.hide)
        self._fade = QTimer(self, singleShot=True, interval=NEWS_MILLISECONDS)
        self._fade.timeout.connect(self.hide)
        self._row = row(column(None, self.text, self.progress, None, gap=6), self.dismiss, gap=14)
        self._row.setStretch(0, 1)
        self._row.setContentsMargins(16, 12, 12, 12)
        self.setLayout(self._row)
        window.installEventFilter(self)
        self.hide()

    def begin(self, text: str, theme: Theme) -> None:
        self._theme = theme
        self.progress.setValue(0)
        self._show(text, "", working=True)

    def advance(self, share: float) -> None:
        self.progress.setValue(max(round(STEPS * share), self.progress.value()))

    def announce(self, text: str) -> None:
        self._show(text, "", working=False)
        self._fade.start()

    def show_failure(self, text: str) -> None:
        self._show(text[:1].upper() + text[1:], "error", working=False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _show(self, text: str, role: str, working: bool) -> None:
        self._fade.stop()
        change_role(self.text, role)
        self.text.setText(text)
        self.progress.setVisible(working)
        self.dismiss.setEnabled(True)
        self.dismiss.setText("Cancel" if working else "Close")
        self.show()
        self.raise_()
        self._place()

    def _place(self) -> None:
        px, room = self._theme.px, self._window.rect()
        self._row.activate()
        width = px(WIDTH)
        height = self.heightForWidth(width)
        left, top = room.width() - width - px(24), room.height() - height - px(ABOVE_TIMELINE)
        self.setGeometry(left, top, width, height)
