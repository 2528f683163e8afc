"""Why this jump: its equation with its own numbers, the alternatives, and the draw."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QSizePolicy

from jumpscope.api import Explanation, Formula
from jumpscope.engine.frames import Inspection
from jumpscope.gui.theme import Theme
from jumpscope.gui.views.base import percent
from jumpscope.gui.views.formula import FormulaWidget
from jumpscope.gui.views.roulette import Roulette
from jumpscope.gui.whatif import WhatIf
from jumpscope.gui.widgets import button, column, elided, icon_button, label, row, with_role

HEIGHT = 126
LISTED, MENU_ENTRIES = 5, 16


def _ranked(found: Explanation) -> list[int]:
    return sorted(range(len(found.alternatives)), key=lambda n: -found.probabilities[n])


def _entry(found: Explanation, place: int) -> tuple[str, str]:
    return found.alternatives[place].replace("\t", " "), percent(found.probabilities[place])


class Inspector(QFrame):
    def __init__(self, what_if: WhatIf | None, theme: Theme) -> None:
        """With no `what_if` it is only a picture."""
        super().__init__()
        with_role(self, "card").setFixedHeight(theme.px(HEIGHT))
        self._what_if = what_if
        self.inspection = Inspection(0)
        self.event_title = elided("muted")
        self.note = elided("caption")
        self.likeliest = elided("caption")
        self.formula = FormulaWidget(theme)
        self.roulette = Roulette(theme)
        self.roulette.chosen.connect(self._force)
        self.others: QPushButton = button("What if…", "chip", "Fork, with another outcome here")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._list_alternatives)
        self.others.setMenu(self.menu)
        self.dismiss = icon_button(theme, "x", "Close the inspector (I)", "tiny")
        if what_if is not None:
            self.dismiss.clicked.connect(what_if.toggle_inspector)
        heading = label("Why this jump?", "heading")
        top = row(heading, self.event_title, self.others, self.dismiss, gap=theme.px(10))
        top.setStretchFactor(self.event_title, 1)
        top.setAlignment(self.dismiss, Qt.AlignmentFlag.AlignTop)
        for widget in (self.formula, self.roulette):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        halves = column(self.formula, self.note), column(self.roulette, self.likeliest)
        for half in halves:
            half.setStretch(0, 1)
        body = row(*halves, gap=theme.px(18))
        body.setStretch(0, 9)
        body.setStretch(1, 11)
        layout = column(top, body)
        layout.setStretchFactor(body, 1)
        layout.setContentsMargins(theme.px(12), theme.px(7), theme.px(9), theme.px(5))
        self.setLayout(layout)

    def draw(self, inspection: Inspection) -> None:
        if inspection is self.inspection:
            return
        self.inspection, found = inspection, inspection.explanation
        step = f"Step {inspection.index + 1:,}. "
        self.event_title.setText(step + found.title if found else inspection.reason)
        self.note.setText(found.formula.note if found else "")
        self.formula.draw(found.formula if found else Formula(()))
        self.roulette.draw(found)
        best = (
            ("{} ({})".format(*_entry(found, n)) for n in _ranked(found)[:LISTED]) if found else ()
        )
        self.likeliest.setText("Likeliest:  " + "  ·  ".join(best) if found else "")
        self.others.setVisible(bool(found and found.forces))

    def _list_alternatives(self) -> None:
        self.menu.clear()
        for submenu in self.menu.findChildren(QMenu):
            submenu.deleteLater()
        inspection, found = self.inspection, self.inspection.explanation
        if found is None or not found.forces:
            return
        menu, others = (
            self.menu,
            [n for n in _ranked(found) if n != found.taken and found.forces[n]],
        )
        for rank, place in enumerate(others):
            if rank and rank % MENU_ENTRIES == 0:
                menu = menu.addMenu("Less likely")
            action = menu.addAction("\t".join(_entry(found, place)).replace("&", "&&"))
            # Bound to this event, since playback may move on while the menu is open.
            action.triggered.connect(partial(self._fork, inspection.index, found, place))

    def _force(self, place: int) -> None:
        if self.inspection.explanation is not None:
            self._fork(self.inspection.index, self.inspection.explanation, place)

    def _fork(self, index: int, found: Explanation, place: int) -> None:
        if self._what_if is not None:
            self._what_if.fork_with(index, found.forces[place])
