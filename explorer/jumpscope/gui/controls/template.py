"""Text with holes: type it, drag across it to punch them, or hide bytes at random."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QMouseEvent

from jumpscope.api import InputError
from jumpscope.engine.settings import Setting
from jumpscope.gui.controls.ruler import ByteRuler
from jumpscope.gui.controls.text import TypedControl
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import Dropdown, Slider, column, icon_button, label, plain_tip, row
from jumpscope.kit.template import Piece, bracketed, join, masked, punched, retyped, split


def _utf16_length(text: str) -> int:
    """Its length as Qt counts."""
    return len(text.encode("utf-16-le")) // 2


def _counted(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


class TemplateControl(TypedControl):
    """It remembers what each hole hid, so that the text can be shown again.

    A text without holes is not ready to run: it waits here, and the ruler says what to do.
    """

    def __init__(self, setting: Setting, theme: Theme) -> None:
        super().__init__(setting, theme)
        self.pieces: list[Piece] = []
        self._seed, self._dragging = 0, False
        self._value: str | None = None
        self._known = {join(pieces): pieces for pieces in map(bracketed, setting.control.examples)}
        self.box.setPlaceholderText("Type a sentence, then drag across it to punch holes")
        self.box.textEdited.connect(self._follow)
        self.box.installEventFilter(self)
        self.ruler = ByteRuler(theme)
        self.ruler.dragged.connect(self._punch)
        self.count = label(role="caption")
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
        self.count.setFixedWidth(theme.px(62))

        self.noise = Slider()
        self.noise.setRange(0, 100)
        self.noise.setFixedWidth(theme.px(100))
        self.noise.setAccessibleName("Noise")
        self.noise.setToolTip(plain_tip("Hide this share of the text, at random."))
        self.noise.valueChanged.connect(self._mask)
        self.shuffle = icon_button(theme, "shuffle", "Hide as much, somewhere else", "tiny")
        self.shuffle.clicked.connect(self._shuffle)

        self.examples = Dropdown(theme, "Sentences to try")
        self.examples.setAccessibleName("Examples")
        self.examples.setPlaceholderText("Examples")
        self.examples.setFixedWidth(theme.px(104))
        for template, example in zip(self._known, setting.control.examples, strict=False):
            if template != setting.default:
                self.examples.addItem(example, template)
        if not self.examples.count():
            self.examples.hide()
        self.examples.activated.connect(self._load_example)

        tools = self.box, label("Noise", "muted"), self.noise, self.shuffle, self.examples
        top = row(*tools, gap=theme.px(8))
        self.setLayout(column(top, row(self.ruler, self.count), gap=theme.px(5)))

    def set_value(self, value: Any) -> None:
        if self.ruler.hint and value == self._value:  # A text is waiting for its holes.
            return
        self._value = value
        if not self.box.isModified() and (value != self.box.text() or not self.pieces):
            super().set_value(value)
            if value in self._known:
                self._show(self._known[value])
            else:
                self._follow(value)

    def _take(self) -> None:
        if self.ruler.hint:
            self.box.setModified(False)
        super()._take()

    def _follow(self, template: str) -> None:
        try:
            self._show(retyped(self.pieces, template))
        except InputError:  # The run says what is wrong with it.
            self._show([])

    def _show(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        self.ruler.set_pieces(pieces)
        size, holes = sum(p.size for p in pieces), sum(p.size for p in pieces if p.hidden)
        self.count.setText(f"{_counted(size, 'byte')}\n{_counted(holes, 'hole')}")
        if not self.noise.isSliderDown() and self.sender() is not self.noise:
            with QSignalBlocker(self.noise):
                hidden = sum(piece.hidden for piece in pieces)
                self.noise.setValue(round(100 * hidden / max(len(pieces), 1)))

    def _submit(self, pieces: list[Piece]) -> None:
        self._show(pieces)
        self.box.setText(join(pieces))
        self.box.setCursorPosition(0)
        if not self.ruler.hint:
            self.changed.emit(join(pieces))

    def _punch(self, chosen: range) -> None:
        self._submit(punched(self.pieces, chosen))
        self.box.clearFocus()

    def _mask(self) -> None:
        self._submit(masked(self.pieces, self.noise.value() / 100, self._seed))

    def _shuffle(self) -> None:
        self._seed += 1
        self._mask()

    def _load_example(self, index: int) -> None:
        self._submit(self._known[self.examples.itemData(index)])
        self.examples.setCurrentIndex(-1)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A drag in the box punches holes too; a double click selects, as anywhere."""
        if isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton:
            released = event.type() == QEvent.Type.MouseButtonRelease
            if released and self._dragging and self.box.hasSelectedText() and self.pieces:
                self._punch_selection()
            self._dragging = event.type() == QEvent.Type.MouseButtonPress
        return False

    def _punch_selection(self) -> None:
        """The holes stay selected, so that typing replaces them as it would have the text."""
        raw = self.box.text().encode("utf-16-le")
        ends = self.box.selectionStart(), self.box.selectionEnd()
        first, stop = (len(split(raw[: 2 * end].decode("utf-16-le", "ignore"))) for end in ends)
        # The box has a ~ for each byte of a hidden character.
        owners = [n for n, p in enumerate(self.pieces) for _ in range(p.size if p.hidden else 1)]
        if touched := owners[first:stop]:
            chosen = range(touched[0], touched[-1] + 1)
            self._submit(punched(self.pieces, chosen))
            start, end = (_utf16_length(join(self.pieces[:n])) for n in (chosen.start, chosen.stop))
            self.box.setSelection(start, end - start)
