"""The panels: tiled to fill the room, with a chip for each one that is closed."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from jumpscope.engine import sweep
from jumpscope.engine.algorithm.listing import TITLE as ALGORITHM
from jumpscope.engine.frames import Drawn
from jumpscope.gui.card import Card
from jumpscope.gui.editor import Editor
from jumpscope.gui.theme import Theme
from jumpscope.gui.whatif import WhatIf
from jumpscope.gui.widgets import button, discard, flow, holder

GAP = 10
BESIDE_SOURCE = 0.34
"""The share of the width that the Algorithm panel leaves to the others."""


def split_into_rows(widths: Sequence[float], aspect: float = 1.0) -> list[range]:
    """Consecutive rows, as nearly equal in total width as can be. Wide rooms get fewer."""
    count, total = len(widths), sum(widths)
    abreast = count <= 1 or (count == 2 and total <= 3) or (count <= 4 and total <= 1.4 * aspect)
    rows = 1 if abreast else 2 if count <= 8 else 3
    # Every way to cut is tried, and the least sum of squares is the most even.
    cuts = itertools.combinations(range(1, count), rows - 1)
    ways = ([range(*ends) for ends in itertools.pairwise((0, *cut, count))] for cut in cuts)
    return min(ways, key=lambda way: sum(sum(widths[n] for n in row) ** 2 for row in way))


def tile(
    room: QWidget, cards: Mapping[str, Card], shares: Mapping[str, float], theme: Theme
) -> None:
    """Fill `room` with the cards that have a share of a row. Source code takes a tall column."""
    gap, titles = theme.px(GAP), [title for title in shares if title != ALGORITHM]
    widths, across = [shares[title] for title in titles], room.width() + gap
    rows = split_into_rows(widths, room.width() / max(room.height(), 1))
    if ALGORITHM in shares:
        across = round(across * BESIDE_SOURCE) if titles else 0
        cards[ALGORITHM].setGeometry(across, 0, room.width() - across, room.height())
        rows = [range(n, n + 1) for n in range(len(titles))] if 0 < len(titles) <= 3 else rows
    height = (room.height() + gap) / len(rows)
    for depth, members in enumerate(rows):
        left, unit = 0.0, across / (sum(widths[n] for n in members) or 1)
        for n in members:
            place = QRectF(left, depth * height, unit * widths[n] - gap, height - gap)
            cards[titles[n]].setGeometry(place.toRect())
            left += unit * widths[n]


class Board(QWidget):
    """`chips` is a widget of its own, for the window to place."""

    copy_asked = Signal(str)
    file_asked = Signal(object)

    def __init__(self, editor: Editor, what_if: WhatIf, theme: Theme) -> None:
        super().__init__()
        self._editor, self._player, self._theme = editor, editor.player, theme
        self._what_if = what_if
        self.cards: dict[str, Card] = {}
        self.closed: dict[str, QPushButton] = {}
        self._widths: dict[str, float] = {}
        self._flow = flow(theme.px(6), theme.px(4))
        self.chips = holder(self._flow)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def draw(self, panels: Sequence[Drawn], halted: Collection[str] = ()) -> None:
        showing = {panel.title: panel for panel in panels if panel.view is not None}
        for title in self.cards.keys() - showing.keys():
            discard(self.cards.pop(title))
        for title in showing:
            if title not in self.cards:
                self.cards[title] = self._new_card(title)
        widths = {title: panel.width for title, panel in showing.items()}
        if list(widths.items()) != list(self._widths.items()):
            self._widths = widths
            self._tile()
        for title, panel in showing.items():
            self.cards[title].draw(panel, title in halted)
            self.cards[title].show()
        self._show_chips([panel for panel in panels if panel.view is None])

    def forget(self) -> None:
        for card in self.cards.values():
            card.forget()

    def light(self, title: str) -> None:
        for name, card in self.cards.items():
            card.light(name == title)
        for name, chip in self.closed.items():
            chip.setDown(name == title)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._tile()

    def _tile(self) -> None:
        tile(self, self.cards, self._widths, self._theme)

    def _new_card(self, title: str) -> Card:
        card = Card(title, self._theme, self)
        card.entered.connect(self._what_if.activate)
        card.selected.connect(self._what_if.select)
        card.forced.connect(self._what_if.force)
        card.copy_asked.connect(self.copy_asked)
        card.file_asked.connect(self.file_asked)
        card.halt.clicked.connect(partial(self._toggle_halt, title))
        card.dragged.connect(self._editor.change_entry)
        card.maximise.clicked.connect(partial(self._maximise, title))
        card.dismiss.clicked.connect(partial(self.set_open, title, False))
        return card

    def _show_chips(self, panels: Sequence[Drawn]) -> None:
        if [panel.title for panel in panels] == list(self.closed):
            return
        for chip in self.closed.values():
            self._flow.removeWidget(chip)
            discard(chip)
        self.closed = {p.title: button(f"+ {p.title}", "chip", p.caption) for p in panels}
        for title, chip in self.closed.items():
            chip.clicked.connect(partial(self.set_open, title, True))
            self._flow.addWidget(chip)

    def _toggle_halt(self, title: str) -> None:
        self._player.amend(halted=self._editor.scene.halted ^ {title})

    def _maximise(self, title: str) -> None:
        self._player.amend(maximised=None if self._editor.scene.maximised == title else title)

    def set_open(self, title: str, is_open: bool) -> None:
        scene = self._editor.scene
        if is_open and scene.maximised:
            self._player.amend(maximised=title)
        elif title == sweep.TITLE and not is_open:
            self._editor.commit(sweep=None, maximised=None)
        else:
            self._editor.commit(opened={**scene.opened, title: is_open}, maximised=None)
