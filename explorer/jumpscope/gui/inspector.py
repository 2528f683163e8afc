"""Why this jump: its equation with its own numbers, the alternatives, and the draw."""

from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy

from jumpscope.api import Explanation, Formula
from jumpscope.engine.algorithm.listing import TITLE as ALGORITHM
from jumpscope.engine.frames import Frame, Inspection
from jumpscope.gui.theme import Theme
from jumpscope.gui.views.base import percent
from jumpscope.gui.views.formula import FormulaWidget
from jumpscope.gui.views.roulette import Roulette
from jumpscope.gui.widgets import (
    add_action,
    button,
    change_role,
    column,
    elided,
    holder,
    icon_button,
    label,
    plain_label,
    row,
    show_text,
    with_role,
)

HEIGHT = 126
LISTED, MENU_ENTRIES, CHIPS, LONGEST_CHIP = 5, 16, 4, 14


def _ranked(found: Explanation) -> list[int]:
    return sorted(range(len(found.alternatives)), key=lambda n: -found.probabilities[n])


def _likeliest(found: Explanation) -> str:
    best = _ranked(found)[:LISTED]
    entries = (f"{found.alternatives[n]} ({percent(found.probabilities[n])})" for n in best)
    return "Likeliest:  " + "  ·  ".join(entries)


def _chips(inspection: Inspection) -> dict[int, str]:
    """The step's decisions, if it made several; of many, those around the explained one."""
    streams, found = inspection.streams, inspection.explanation
    first = max(min(((found and found.decision) or 0) - 1, len(streams) - CHIPS), 0)
    names = {}
    for number in range(len(streams))[first : first + CHIPS] if len(streams) > 1 else ():
        stream = streams[number]
        turn = f" {streams[: number + 1].count(stream)}" if streams.count(stream) > 1 else ""
        names[number] = stream[:LONGEST_CHIP] + turn
    return names


class Inspector(QFrame):
    forced = Signal(int, dict)
    """The user wants another outcome: the index of the step, and the choice."""
    step_chosen = Signal(int)
    decision_chosen = Signal(int)
    sample_moved = Signal(int, int)
    """By how many, and among how many."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        with_role(self, "card").setFixedHeight(theme.px(HEIGHT))
        self.inspection = Inspection(0)
        self.event_title = elided("muted")
        self.earlier = label("The panels show a later step.", "error")
        self.go_back = button("", "chip", "Show this step in the panels too")
        self.go_back.clicked.connect(lambda: self.step_chosen.emit(self.inspection.index + 1))
        self.chips = [button("", "chip", "Explain this choice of the step") for _ in range(CHIPS)]
        for place, chip in enumerate(self.chips):
            chip.setCheckable(True)
            chip.clicked.connect(partial(self._choose_decision, place))
        self.previous = icon_button(theme, "caret-left", "The previous sample", "tiny")
        self.next = icon_button(theme, "caret-right", "The next sample", "tiny")
        self.previous.clicked.connect(lambda: self.sample_moved.emit(-1, self.inspection.rows))
        self.next.clicked.connect(lambda: self.sample_moved.emit(1, self.inspection.rows))
        self.code = button("Code", "chip", "Open the Algorithm panel")
        self.reason = label(role="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.note = elided("caption")
        self.likeliest = elided("caption")
        self.formula = FormulaWidget(theme)
        self.roulette = Roulette(theme)
        self.roulette.chosen.connect(lambda place: self._force(self.inspection, place))
        self.others = button("What if…", "chip", "Fork, with another outcome here")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._list_alternatives)
        self.others.setMenu(self.menu)
        self.dismiss = icon_button(theme, "x", "Close the inspector (I)", "tiny")
        heading = label("Why this jump?", "heading")
        samples, chips = row(self.previous, self.next), row(*self.chips, gap=theme.px(3))
        buttons = self.go_back, chips, self.others, self.code, self.dismiss
        top = row(heading, samples, self.event_title, *buttons, gap=theme.px(10))
        top.setStretchFactor(self.event_title, 1)
        top.setAlignment(self.dismiss, Qt.AlignmentFlag.AlignTop)
        for widget in (self.formula, self.roulette):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        foot = row(self.likeliest, self.earlier, gap=theme.px(10))
        foot.setStretch(0, 1)
        halves = column(self.formula, self.note), column(self.roulette, foot)
        for half in halves:
            half.setStretch(0, 1)
        body = row(*halves, gap=theme.px(18))
        body.setStretch(0, 9)
        body.setStretch(1, 11)
        self._body = holder(body)
        layout = column(top, self._body, self.reason)
        for part in (self._body, self.reason):
            layout.setStretchFactor(part, 1)
        layout.setContentsMargins(theme.margins(12, 7, 9, 5))
        self.setLayout(layout)

    def draw(self, frame: Frame) -> None:
        """It hides itself when the frame has no inspection."""
        inspection = frame.sheet.inspection
        self.setVisible(inspection is not None)
        if inspection is None:
            return
        shown = frame.shots[frame.scene.active].step
        for widget in (self.earlier, self.go_back):
            widget.setVisible(inspection.explanation is not None and inspection.index + 1 < shown)
        self.code.setVisible(any(p.title == ALGORITHM and not p.view for p in frame.sheet.panels))
        if inspection is not self.inspection:
            self._explain(inspection)

    def _explain(self, inspection: Inspection) -> None:
        self.inspection, found, step = inspection, inspection.explanation, inspection.index + 1
        self.event_title.setText(f"Step {step:,}. {found.title}" if found else "")
        self._body.setVisible(found is not None)
        change_role(self.reason, "error" if inspection.failure else "muted")
        show_text(self.reason, inspection.reason)
        for arrow in (self.previous, self.next):
            arrow.setVisible(inspection.rows > 1)
        self._draw_chips()
        self.go_back.setText(f"Go to step {step:,}")
        self.note.setText(found.formula.note if found else "")
        self.formula.draw(found.formula if found else Formula(()))
        self.roulette.draw(found)
        self.likeliest.setText(_likeliest(found) if found else "")
        self.others.setVisible(bool(found and found.forces))

    def _draw_chips(self) -> None:
        found, names = self.inspection.explanation, _chips(self.inspection)
        for chip, number in zip_longest(self.chips, names):
            chip.setVisible(number is not None)
            chip.setText(plain_label(names.get(number, "")))
            chip.setChecked(found is not None and number == found.decision)

    def _choose_decision(self, place: int) -> None:
        self._draw_chips()  # A click has toggled it, and the answer may be the same as before.
        self.decision_chosen.emit(list(_chips(self.inspection))[place])

    def _list_alternatives(self) -> None:
        self.menu.clear()
        for submenu in self.menu.findChildren(QMenu):
            submenu.deleteLater()
        menu, found = self.menu, self.inspection.explanation
        if found is None or not found.forces:
            return
        others = [n for n in _ranked(found) if n != found.taken and found.forces[n]]
        for rank, place in enumerate(others):
            if rank and rank % MENU_ENTRIES == 0:
                menu = menu.addMenu("Less likely")
            name = found.alternatives[place].replace("\t", " ")
            text = f"{name}\t{percent(found.probabilities[place])}"
            # Bound to this inspection, since playback may move on while the menu is open.
            add_action(menu, text, partial(self._force, self.inspection, place))

    def _force(self, inspection: Inspection, place: int) -> None:
        assert inspection.explanation is not None
        self.forced.emit(inspection.index, dict(inspection.explanation.forces[place]))
