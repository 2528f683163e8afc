"""Letters and bytes in cells."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from jumpscope.api import Ink, Selection, TokenGrid
from jumpscope.gui.views.colours import Swatch, paint_legend, under_legend
from jumpscope.gui.views.grid import Grid, readable_on

LARGEST_TEXT = 30
TINT = 0.22


class TokenGridWidget(Grid[TokenGrid]):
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
        self.paint_cells(painter, shades[:, :, 0])
        lengths = np.strings.str_len(view.text.astype(str))
        # Single letters keep their size beside longer labels.
        for chosen, widest in (
            (lengths == 1, "G"),
            (lengths > 1, view.text.flat[lengths.argmax()]),
        ):
            if chosen.any() and (size := self.text_size(widest, LARGEST_TEXT)):
                texts = np.where(chosen, view.text, "")
                self.paint_texts(painter, texts, shades[:, :, 1], size, bold=True)
        for row, column in np.argwhere(view.inks == Ink.STRUCK).tolist():
            self._strike(painter, self.cell(row, column), view.palette[view.colours[row, column]])
        self.paint_marks(painter)
        swatches: dict[str, Swatch] = {
            name: partial(self._swatch, ink, colour) for name, (ink, colour) in view.legend.items()
        }
        paint_legend(painter, self, swatches)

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
        return f"{self.whereabouts(*cell)}: {view.text[cell] or 'masked'}"
