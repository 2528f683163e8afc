"""What only the lecturer sees, on a screen of its own."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from jumpscope.gui.captions import Caption
from jumpscope.gui.lessons.course import Course
from jumpscope.gui.style import style_sheet
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import column, label, row, rule, show_text

THEME = Theme(dark=True, zoom=1.5)


class Notes(QWidget):
    def __init__(self, course: Course) -> None:
        super().__init__()
        self._course, self._began = course, time.monotonic()
        self.setWindowTitle("Jumpscope: notes")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setPalette(THEME.palette())
        self.setStyleSheet(style_sheet(THEME))
        self.place, self.clock = label(role="muted"), label(role="title")
        self.title, self.coming = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.notes = Caption(THEME, 24, most_lines=6)
        self.question = Caption(THEME, 16, "accent", most_lines=3)
        self.answer = Caption(THEME, 16, "muted", most_lines=3)
        top = row(self.place, None, self.clock)
        foot = row(self.coming, label("W swaps the screens", "caption"))
        foot.setStretch(0, 1)
        words = self.title, self.notes, None, self.question, self.answer
        layout = column(top, *words, rule(), foot, gap=THEME.px(10))
        layout.setContentsMargins(THEME.margins(28, 28, 28, 28))
        self.setLayout(layout)
        timer = QTimer(self, interval=1000)
        timer.timeout.connect(self._refresh)
        timer.start()
        course.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        course = self._course
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        self.clock.setText(f"{minutes}:{seconds:02}")
        if course.index is None:
            return
        slide, *later = course.slides[course.index :]
        self.place.setText(f"Scene {course.index + 1} of {len(course.slides)}")
        show_text(self.title, slide.title)
        self.notes.set_text(slide.notes)
        self.question.set_text(slide.question)
        self.answer.set_text(slide.answer)
        if slide.answer and not course.uncovered:
            self.coming.setText("Next: the answer")
        else:
            self.coming.setText(f"Next: {later[0].title}" if later else "This is the last scene.")
