"""Coloured cells as shapes, for SVG and PDF, whose readers would blur a stretched image."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPainterPath

SEAM = 0.5
FINEST = 1.0
"""Cells smaller than this many pixels stay an image: as shapes they take tens of megabytes."""


def is_vector(painter: QPainter) -> bool:
    """SVG is painted by way of a `QPicture`."""
    return painter.paintEngine().type() in (QPaintEngine.Type.Picture, QPaintEngine.Type.Pdf)


def needs_shapes(painter: QPainter, place: QRectF, pixels: NDArray[Any]) -> bool:
    rows, columns, _ = pixels.shape
    cell = max(place.width() / columns, place.height() / rows)
    return is_vector(painter) and bool(cell >= FINEST)


def paint_shapes(painter: QPainter, place: QRectF, pixels: NDArray[Any]) -> None:
    """`pixels` [rows, columns, 3] as one path a colour, with equal neighbours in a row joined."""
    shades = pixels.astype(int) @ np.array([1 << 16, 1 << 8, 1])
    rows, columns = shades.shape
    width, height = place.width() / columns, place.height() / rows
    starts = np.flatnonzero(np.diff(shades, axis=1, prepend=-1))
    lengths = np.diff(starts, append=shades.size)
    runs: dict[int, list[QRectF]] = {}
    for start, length in zip(starts.tolist(), lengths.tolist(), strict=True):
        row, column = divmod(start, columns)
        box = QRectF(place.x() + column * width, place.y() + row * height, length * width, height)
        runs.setdefault(int(shades[row, column]), []).append(box)
    ground, *others = sorted(runs, key=lambda shade: -len(runs[shade]))
    painter.fillRect(place, QColor(ground))
    # Smoothing lets the ground show between shapes that touch, so each first gets a wider coat.
    coats = [(SEAM, others), (0, [ground, *others])] if len(others) > 1 else [(0, others)]
    for margin, order in coats:
        for shade in order:
            path = QPainterPath()
            path.setFillRule(Qt.FillRule.WindingFill)
            for box in runs[shade]:
                path.addRect(box.adjusted(-margin, -margin, margin, margin) & place)
            painter.fillPath(path, QColor(shade))
