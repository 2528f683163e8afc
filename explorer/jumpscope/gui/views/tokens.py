"""Letters and bytes in cells."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent

from jumpscope.api import Ink, Selection, TokenGrid
from jumpscope.gui.views.abridge import abridged, folded
from jumpscope.gui.views.canvas import CENTRE
from jumpscope.gui.views.colours import Swatch, paint_legend, under_legend
from jumpscope.gui.views.grid import SMALLEST_TEXT, Grid, readable_on

LARGEST_TEXT = 30
TINT = 0.22
LEGIBLE_CELL = 11
MOST_SQUEEZED = 600
"""Cells, in a grid whose letters may touch their edges."""
RAISED_A_COLUMN = 2
"""Only solid cells as sparse as this may be drawn taller than their rows."""
HANGING = 0.68
"""The share of its row that a struck cell takes in running text, which ties it to the row above."""


class TokenGridWidget(Grid[TokenGrid]):
    _lines: TokenGrid | None = None
    """The view as it was given, if it is lanes' lines stacked."""

    def draw(self, view: TokenGrid) -> None:
        stacked = view.columns.ticks == () and bool(view.rows.ticks)
        self._lines = view if stacked else None
        super().draw(self._fitted(view) if stacked else view)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._lines is None:
            super().resizeEvent(event)
        else:
            self.draw(self._lines)

    def _fitted(self, lines: TokenGrid) -> TokenGrid:
        cell, names = self.theme.px(LEGIBLE_CELL), lines.rows.ticks or ()
        margin = min(self._widest(names), self.width() / 3) + 1.5 * cell
        most = max(int((self.width() - margin) / cell), 1)
        height = under_legend(self, list(lines.legend), QRectF(self.rect())).height()
        short = abridged(lines, most)
        bands = min(math.ceil(short.text.shape[1] / most), int(height / cell / len(names)))
        return folded(abridged(lines, most * bands), bands) if bands > 1 else short

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.view.text.shape
        return rows, columns

    def frame(self, room: QRectF) -> QRectF:
        return super().frame(under_legend(self, list(self.view.legend), room))

    def _shades(self, colour: str) -> NDArray[Any]:
        """The cell's colour and the text's, for each ink: [ink, 2, 3]."""
        paper, ink, own = (self.theme.rgb(name) for name in ("paper", "ink", colour))
        tint, deep = TINT * own + (1 - TINT) * paper, 0.7 * own + 0.3 * ink
        shades = {
            Ink.NONE: (paper, paper),
            Ink.HOLE: (self.theme.rgb("hole"), self.theme.rgb("muted")),
            Ink.PLAIN: (paper, ink),
            Ink.SOFT: (tint, deep),
            Ink.SOLID: (own, readable_on(own)),
            Ink.STRUCK: (tint, deep),
        }
        return np.array([shades[each] for each in Ink])

    def paint(self, painter: QPainter) -> None:
        view = self.view
        if not view.text.size:
            return
        table = np.array([self._shades(colour) for colour in view.palette])
        shades = table[view.colours.astype(int), view.inks]
        struck = view.inks == Ink.STRUCK
        hanging = struck & (view.columns.ticks == ())
        paper = self.theme.rgb("paper")
        self.paint_cells(painter, np.where(hanging[..., None], paper, shades[:, :, 0]))
        lengths = np.strings.str_len(view.text.astype(str)) * ~hanging
        letter_size = self.letter_size
        # Single letters keep their size beside longer labels.
        for chosen, size in (
            (lengths == 1, letter_size),
            (lengths > 1, self.text_size(view.text.flat[lengths.argmax()], LARGEST_TEXT)),
        ):
            if chosen.any() and size:
                texts = np.where(chosen, view.text, "")
                self.paint_texts(painter, texts, shades[:, :, 1], size, bold=True)
        for row, column in np.argwhere(struck).tolist():
            cell = self.cell(row, column)
            if hanging[row, column]:
                cell.adjust(1, 1, -1, (HANGING - 1) * cell.height())
                self._hang(painter, cell, view.text[row, column], shades[row, column])
            self._strike(painter, cell, view.palette[view.colours[row, column]])
        self.paint_marks(painter)
        if not letter_size:
            self._paint_raised(painter, shades)
        swatches: dict[str, Swatch] = {
            name: partial(self._swatch, ink, colour) for name, (ink, colour) in view.legend.items()
        }
        paint_legend(painter, self, swatches)

    @property
    def letter_size(self) -> float | None:
        """Letters give up their margins before they give way to bare colour."""
        cell = self.cell(0, 0)
        squeezed = min(1.15 * cell.width(), 0.85 * cell.height(), self.theme.px(12))
        fits = squeezed >= SMALLEST_TEXT and self.view.text.size <= MOST_SQUEEZED
        roomy = self.text_size("G", LARGEST_TEXT) or 0
        return max(roomy, squeezed / self.theme.zoom if fits else 0) or None

    def raised_cells(self) -> NDArray[np.intp]:
        """The solid cells [n, 2] to draw taller than their rows, which are too low for letters."""
        solid, cell = self.view.inks == Ink.SOLID, self.cell(0, 0)
        fits = cell.width() >= SMALLEST_TEXT and cell.height() >= LEGIBLE_CELL / 3
        if self.letter_size or not fits or solid.sum() > RAISED_A_COLUMN * solid.shape[1]:
            return np.empty((0, 2), np.intp)
        raised = solid & (np.strings.str_len(self.view.text.astype(str)) == 1)
        for gap in range(1, math.ceil(LEGIBLE_CELL / cell.height())):
            raised[:-gap] &= ~solid[gap:]  # Of two that would overlap, the lower is raised.
        return np.argwhere(raised)

    def _paint_raised(self, painter: QPainter, shades: NDArray[Any]) -> None:
        view, first = self.view, self.cell(0, 0)
        spare = (LEGIBLE_CELL - first.height()) / 2
        painter.setFont(
            self.theme.font(min(first.width(), LEGIBLE_CELL - 1) / self.theme.zoom, True)
        )
        for row, column in self.raised_cells().tolist():
            box = first.translated(column * first.width(), row * first.height())
            box.adjust(0.5, -spare, -0.5, spare)
            ground, ink = (QColor(*shade) for shade in shades[row, column].astype(int).tolist())
            painter.fillRect(box, ground)
            if view.ringed is not None and view.ringed[row, column]:
                painter.setPen(self.pen("ink", 1.3))
                painter.drawRoundedRect(box.adjusted(-0.5, -0.5, 0.5, 0.5), 2, 2)
            painter.setPen(ink)
            painter.drawText(box, CENTRE | Qt.TextFlag.TextDontClip, view.text[row, column])

    def _hang(self, painter: QPainter, cell: QRectF, text: str, shades: NDArray[Any]) -> None:
        ground, ink = (QColor(*shade) for shade in shades.astype(int).tolist())
        painter.fillRect(cell, ground)
        size = self.letter_size if len(text) == 1 else self.text_size(text, LARGEST_TEXT)
        if size:
            painter.setFont(self.theme.font(min(0.85 * size, cell.height() / self.theme.zoom)))
            painter.setPen(ink)
            painter.drawText(cell, CENTRE | Qt.TextFlag.TextDontClip, text)

    def _strike(self, painter: QPainter, cell: QRectF, colour: str) -> None:
        inner = cell.adjusted(2, cell.height() / 5, -2, -cell.height() / 5)
        painter.setPen(self.pen(colour, 1.4))
        painter.drawLine(inner.bottomLeft(), inner.topRight())

    def _swatch(self, ink: Ink, colour: str, painter: QPainter, place: QRectF) -> None:
        painter.fillRect(place, QColor(*self._shades(colour)[ink, 0].astype(int).tolist()))
        if ink == Ink.STRUCK:
            self._strike(painter, place, colour)
        elif ink == Ink.PLAIN:
            self.write(painter, place, "Aa", "ink", bold=True)

    def pick(self, x: float, y: float) -> Selection:
        picked, view = dict(super().pick(x, y)), self.view
        if view.selects and view.ids is not None and view.ids[self.cell_at(x, y)] >= 0:
            picked[view.selects] = int(view.ids[self.cell_at(x, y)])
        return picked

    def describe(self, x: float, y: float) -> str:
        cell, view = self.cell_at(x, y), self.view
        if not view.text.size or view.inks[cell] == Ink.NONE:
            return ""
        if view.tips is not None:
            return str(view.tips[cell])
        return f"{self.cell_name(*cell)}: {view.text[cell] or 'masked'}"
