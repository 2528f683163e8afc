"""The middle of the window: the title and equation, any warnings, the inspector and the panels."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QFontDatabase, QTextCursor
from PySide6.QtWidgets import QLayout, QPlainTextEdit, QWidget

from jumpscope.api import Formula
from jumpscope.engine.algorithm.listing import TITLE as ALGORITHM
from jumpscope.engine.failure import Failure
from jumpscope.engine.frames import Frame
from jumpscope.gui.board import Board
from jumpscope.gui.editor import Editor
from jumpscope.gui.inspector import Inspector
from jumpscope.gui.theme import Theme
from jumpscope.gui.training_bar import TrainingBar
from jumpscope.gui.veil import Veil
from jumpscope.gui.views.formula import FormulaWidget
from jumpscope.gui.whatif import WhatIf
from jumpscope.gui.widgets import button, change_role, column, label, row, show_text

NEWS_MILLISECONDS = 12_000


class Stage(QWidget):
    def __init__(
        self, title: str, editor: Editor, what_if: WhatIf, actions: dict[str, QAction], theme: Theme
    ) -> None:
        super().__init__()
        self._drawn: Frame | None = None
        self._formula_allowed = True
        self.title = label(title, "title", wrap=True)
        self.note = label(role="muted", wrap=True)
        self.formula = FormulaWidget(theme, align_right=True)
        self.formula.setFixedHeight(theme.px(70))
        self.training = TrainingBar(editor, actions, theme)
        self.notice = label(role="notice", wrap=True)
        self.to_cpu = button("Run on the CPU", "primary")
        self.to_cpu.clicked.connect(lambda: editor.set_device("cpu"))
        self.news = label(role="news", wrap=True)
        self.news.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.traceback = QPlainTextEdit(readOnly=True)
        self.traceback.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.inspector = Inspector(theme)
        self.inspector.forced.connect(what_if.fork_with)
        self.inspector.step_chosen.connect(editor.player.seek)
        self.inspector.dismiss.clicked.connect(what_if.toggle_inspector)
        self.board = Board(editor, what_if, theme)
        self.inspector.decision_chosen.connect(what_if.select_decision)
        self.inspector.sample_moved.connect(what_if.move_sample)
        self.inspector.code.clicked.connect(lambda: self.board.set_open(ALGORITHM, True))
        self.formula.pointed.connect(self.board.light)
        self.inspector.formula.pointed.connect(self.board.light)
        self._news_timer = QTimer(self, singleShot=True, interval=NEWS_MILLISECONDS)
        self._news_timer.timeout.connect(self.news.hide)

        heading = column(None, self.title, self.note, None, gap=1)
        header = row(heading, self.formula, self.training, gap=theme.px(12))
        header.setStretch(0, 5)
        header.setStretch(1, 5)
        occasional = self.notice, self.to_cpu, self.news, self.traceback, self.inspector
        self._column = column(header, *occasional, self.board, self.board.chips, gap=theme.px(7))
        self._column.setAlignment(self.to_cpu, Qt.AlignmentFlag.AlignLeft)
        self._column.setStretchFactor(self.board, 3)
        self._column.setStretchFactor(self.traceback, 1)
        self._column.setContentsMargins(theme.margins(16, 8, 16, 8))
        self.setLayout(self._column)
        self.veil = Veil(self.board)
        for widget in (self.note, self.formula, *occasional):
            widget.hide()
        self.training.setVisible(editor.player.training)

    def place_above_panels(self, widget: QWidget) -> None:
        self._column.insertWidget(1, widget)

    def place_around_panels(self, above: QLayout, below: QWidget) -> None:
        self._column.insertLayout(1, above)
        self._column.insertWidget(self._column.indexOf(self.board) + 1, below)

    def allow_formula(self, allowed: bool) -> None:
        if allowed != self._formula_allowed:
            self._formula_allowed = allowed
            if self._drawn is not None:
                self.draw(self._drawn)

    def draw(self, frame: Frame) -> None:
        """A run that has no pictures leaves the last ones up."""
        sheet = frame.sheet
        if not sheet.panels:
            return
        before, self._drawn = self._drawn, frame
        if before and _subject(before) != _subject(frame):
            self.board.forget()
        self.board.draw(sheet.panels, frame.scene.halted)
        self.inspector.draw(frame)
        formula = sheet.formula if self._formula_allowed and not sheet.inspection else None
        self.formula.draw(formula or Formula(()))
        self.formula.setVisible(formula is not None)
        show_text(self.note, formula.note if formula else "")

    def warn(self, notices: tuple[str, ...], failure: Failure | None) -> None:
        details = failure.details if failure else ""
        if failure:
            notices = (f"Stopped. {failure.summary}" if details else failure.summary, *notices)
        sheet = self._drawn.sheet if self._drawn else None
        calm = sheet is not None and sheet.calm and notices == sheet.notices
        change_role(self.notice, "news" if calm else "notice")
        show_text(self.notice, "\n".join(notices))
        self.to_cpu.setVisible(failure is not None and failure.device_full)
        if details != self.traceback.toPlainText():
            self.traceback.setPlainText(details)
            self.traceback.moveCursor(QTextCursor.MoveOperation.End)
        self.traceback.setVisible(bool(details))

    def announce(self, news: str, bad: bool = False) -> None:
        change_role(self.news, "notice" if bad else "news")
        show_text(self.news, news)
        self._news_timer.start()


def _subject(frame: Frame) -> object:
    """Axes hold still for as long as this stays the same."""
    return [recipe.params for recipe in frame.scene.recipes], frame.scene.sweep
