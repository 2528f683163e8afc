"""Edits the present slide's words, in the sidebar's place. The stage follows the typing."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QPlainTextEdit, QSizePolicy

from jumpscope.engine.lessons import Slide
from jumpscope.engine.lessons.model import MAX_TITLE, MAX_WORDS
from jumpscope.gui.editor import Editor
from jumpscope.gui.lessons.course import Course
from jumpscope.gui.sidebar import WIDTH
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import (
    button,
    column,
    discard,
    flow,
    label,
    plain_label,
    row,
    scroller,
    show_text,
    with_role,
)

TEXTS = {
    "caption": ("Markdown, with $formulas$", 96),
    "question": ("Something to ask the room", 48),
    "answer": ("Covered until the next click", 48),
    "notes": ("Only on your own screen", 64),
}
"""Each one's hint, and its least height."""
SWITCHES = {"play": "Play on arrival", "equation": "Show the equation"}


class Pane(QFrame):
    def __init__(self, course: Course, editor: Editor, done: QAction, theme: Theme) -> None:
        super().__init__()
        with_role(self, "sidebar").setFixedWidth(theme.px(WIDTH))
        self._course, self._editor = course, editor
        self.title = QLineEdit(maxLength=MAX_TITLE, placeholderText="Title")
        self.title.setAccessibleName("Title")
        self.title.textEdited.connect(lambda title: course.reword(title=title))
        self.texts: dict[str, QPlainTextEdit] = {}
        body = column(self.title, gap=theme.px(3))
        for name, (hint, height) in TEXTS.items():
            box = self.texts[name] = QPlainTextEdit(placeholderText=hint, tabChangesFocus=True)
            box.setAccessibleName(name.capitalize())
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            box.setMinimumHeight(theme.px(height))
            box.textChanged.connect(partial(self._type, name))
            body.addWidget(label(name.capitalize(), "caption"))
            body.addWidget(box, height)
        self.error = label(role="error", wrap=True)
        self.switches = {name: QCheckBox(text) for name, text in SWITCHES.items()}
        for name, switch in self.switches.items():
            switch.clicked.connect(lambda on, name=name: course.reword(**{name: on}))
        self.controls: dict[str, QCheckBox] = {}
        self._flow = flow(theme.px(10), theme.px(2))
        heading = label("Controls to keep when presenting", "caption")
        body.addSpacing(theme.px(4))
        body.addLayout(column(self.error, *self.switches.values(), heading, gap=theme.px(4)))
        body.addLayout(self._flow)
        self.error.hide()

        self.heading, self.done = label(role="heading"), button("Done", "lead", "Esc")
        self.done.clicked.connect(done.trigger)
        layout = column(row(self.heading, None, self.done), scroller(body), gap=theme.px(8))
        layout.setContentsMargins(theme.margins(16, 10, 12, 10))
        self.setLayout(layout)

    def refresh(self) -> None:
        if (index := self._course.index) is None:
            return
        slide = self._course.slides[index]
        self.heading.setText(f"Scene {index + 1}")
        if self.title.text() != slide.title:
            self.title.setText(slide.title)
        for name, box in self.texts.items():
            if box.toPlainText()[:MAX_WORDS].strip() != getattr(slide, name):
                with QSignalBlocker(box):
                    box.setPlainText(getattr(slide, name))
        for name, switch in self.switches.items():
            switch.setChecked(getattr(slide, name))
        self._offer_controls(slide)

    def _offer_controls(self, slide: Slide) -> None:
        editor = self._editor
        settings = editor.settings if self._course.slide and editor.player.scene else {}
        names = [n for n, s in settings.items() if s.applies(editor.params) or n in slide.controls]
        if names != list(self.controls):
            for box in self.controls.values():
                self._flow.removeWidget(box)
                discard(box)
            self.controls = {n: QCheckBox(plain_label(settings[n].label)) for n in names}
            for box in self.controls.values():
                box.clicked.connect(self._pick_controls)
                self._flow.addWidget(box)
        for name, box in self.controls.items():
            box.setChecked(name in slide.controls)

    def _pick_controls(self) -> None:
        self._course.reword(controls=[n for n, box in self.controls.items() if box.isChecked()])

    def _type(self, name: str) -> None:
        text = self.texts[name].toPlainText()
        excess = f"Only the first {MAX_WORDS:,} characters of the {name} are kept."
        show_text(self.error, excess if len(text) > MAX_WORDS else "")
        self._course.reword(**{name: text[:MAX_WORDS]})
