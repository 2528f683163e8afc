"""A slide's words on the stage: the caption above the panels, and the question below them."""

from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedLayout

from jumpscope.gui.captions import Caption
from jumpscope.gui.lessons.course import Course
from jumpscope.gui.stage import Stage
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import button, column, label, row, show_text, with_role

SIZE = 15.5


class Question(QFrame):
    """The cover is as large as the answer, so that nothing moves when it comes off."""

    def __init__(self, course: Course, theme: Theme) -> None:
        super().__init__()
        with_role(self, "question")
        self.question = Caption(theme, SIZE, "accent", most_lines=4)
        self.answer = Caption(theme, SIZE, most_lines=4)
        self.cover = button("Show the answer", "cover", "Page Down, or a click")
        self.cover.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.cover.clicked.connect(lambda: course.uncover())
        self.flap = QStackedLayout()
        layout = row(self.question, self.flap, gap=theme.px(18))
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        layout.setContentsMargins(theme.margins(12, 6, 8, 6))
        self.setLayout(layout)
        # Only now, or the layout would show the cover as a window of its own.
        self.flap.addWidget(self.cover)
        self.flap.addWidget(self.answer)


class Words:
    def __init__(self, course: Course, stage: Stage, theme: Theme) -> None:
        self._course, self._stage, self._usual_title = course, stage, stage.title.text()
        self.caption = Caption(theme, SIZE)
        self.problem = label(role="notice", wrap=True)
        self.box = Question(course, theme)
        stage.place_around_panels(column(self.caption, self.problem, gap=theme.px(7)), self.box)

    def refresh(self) -> None:
        course, slide, box = self._course, self._course.slide, self.box
        self._stage.title.setText(slide.title if slide and slide.title else self._usual_title)
        self._stage.allow_formula(slide is None or slide.equation)
        show_text(self.problem, course.problem if slide else "")
        self.caption.setVisible(bool(slide and slide.caption))
        box.setVisible(bool(slide and (slide.question or slide.answer)))
        if slide is not None:
            self.caption.set_text(slide.caption)
            box.question.set_text(slide.question)
            box.answer.set_text(slide.answer)
            covered = slide.answer and not course.uncovered
            box.flap.setCurrentWidget(box.cover if covered else box.answer)
