"""Numbers as coloured cells."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from jumpscope.api import Heatmap
from jumpscope.gui.theme import HEADING, SMALL
from jumpscope.gui.views.base import number
from jumpscope.gui.views.colours import ColourScale
from jumpscope.gui.views.grid import Grid, readable_on


def _brief(value: float, leading_zero: bool) -> str:
    """At most four characters, but for a sign or an exponent."""
    if np.isnan(value):
        return ""
    if 0 < abs(value) < 0.0095:
        return "≈0"
    text = number(value, 1 if abs(value) < 0.0995 else 2)
    return text[1:] if text.startswith("0.") and not leading_zero else text


class HeatmapWidget(Grid[Heatmap]):
    colour_scale: ColourScale | None = None

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.view.values.shape
        return rows, columns

    def draw(self, view: Heatmap) -> None:
        self.colour_scale = ColourScale.fit(
            view.scale, view.limits, view.values, self.held.get("bar")
        )
        self.held["bar"] = self.colour_scale
        super().draw(view)

    def frame(self, room: QRectF) -> QRectF:
        above = bool(self.view.headings) * self.metrics.height()
        return super().frame(room.adjusted(0, above, -ColourScale.width(self, self.view.label), 0))

    def paint(self, painter: QPainter) -> None:
        view = self.view
        if self.colour_scale is None or not view.values.size:
            return
        colours = self.colour_scale.colours(view.values, self.theme, "hole")
        colours[:, [name == "" for name in self.across.names or ()]] = self.theme.rgb("paper")
        self.paint_cells(painter, colours)
        signed = np.any(view.values < 0)
        roomy = self.text_size("−8.8" if signed else "0.88 ", HEADING)
        if size := roomy or (None if signed else self.text_size(".88", HEADING)):
            texts = np.vectorize(_brief, otypes=[object])(view.values.astype(float), bool(roomy))
            long = np.vectorize(len, otypes=[int])(texts) > (4 if roomy else 3)
            self.paint_texts(painter, np.where(long, "", texts), readable_on(colours), size, False)
            if small := self.text_size(max(texts.flat, key=len), size):
                self.paint_texts(
                    painter, np.where(long, texts, ""), readable_on(colours), small, False
                )
        self.paint_marks(painter)
        self.colour_scale.paint_bar(painter, self, view.label)
        line = self.metrics.height()
        for place, heading in view.headings.items():
            above = QRectF(self.px(place), self.area.top() - line - 3, 0, line)
            self.write(painter, above, heading, "ink", size=SMALL + 1, bold=True)

    def describe(self, x: float, y: float) -> str:
        row, column = self.cell_at(x, y)
        if not self.view.values.size or np.isnan(value := float(self.view.values[row, column])):
            return ""
        return f"{self.cell_name(row, column)}\n{self.view.label} {number(value, 6)}".strip()
