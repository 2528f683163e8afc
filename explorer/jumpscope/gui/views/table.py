"""Rows of text and numbers, and plain messages."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPointF,
    QRect,
    Qt,
)
from PySide6.QtGui import QFontMetrics, QPainter, QPainterPath, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from jumpscope.api import Message, Table
from jumpscope.engine.overlay import Unrounded
from jumpscope.gui.theme import SMALL, Theme
from jumpscope.gui.views.base import ViewWidget, number
from jumpscope.gui.views.canvas import LEFT, RIGHT
from jumpscope.gui.widgets import column, label, plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROWS_MEASURED = 50
DESK_ZOOM = 1.25
SMALLEST_TYPE, LARGEST_TYPE = 0.7, 1.4
TIGHT_ROW, EASY_ROW, LOOSE_ROW = 17, 24, 28


def _text(cell: str | float, digits: int = 4) -> str:
    if isinstance(cell, Unrounded) and math.isfinite(cell):
        return f"{cell:,}".removesuffix(".0").replace("-", "−")
    return cell if isinstance(cell, str) else number(cell, digits)


class _Model(QAbstractTableModel):
    def __init__(self, theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self.theme, self.table = theme, Table((), ())

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.columns)

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        numeric = any(not isinstance(row[column], str) for row in self.table.rows[:ROWS_MEASURED])
        return RIGHT if numeric else LEFT

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return self.alignment(index.column())
        cell = self.table.rows[index.row()][index.column()]
        if role == Role.ToolTipRole:
            return plain_tip(_text(cell, 8))
        return _text(cell) if role == Role.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole:
            return self.alignment(section)
        return self.table.columns[section] if role == Role.DisplayRole else None


class _Header(QHeaderView):
    """Puts a column's colour beside its heading, as a shape, so that exports stay vector."""

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.save()
        super().paintSection(painter, rect, section)
        painter.restore()
        model = self.model()
        assert isinstance(model, _Model)
        table, theme = model.table, model.theme
        if table.colours and (colour := table.colours[section]):
            text = QFontMetrics(theme.font(SMALL)).size(0, table.columns[section]).width()
            inset, radius = min(text + theme.px(15), rect.width() - theme.px(4)), 3.5 * theme.zoom
            x = rect.right() - inset if model.alignment(section) == RIGHT else rect.left() + inset
            dot = QPainterPath()
            dot.addEllipse(QPointF(x, rect.center().y()), radius, radius)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(dot, theme.colour(colour))


class TableWidget(ViewWidget[Table]):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._model = _Model(theme, self)
        self._needs: list[int] = []
        self.grid = QTableView()
        self.grid.setHorizontalHeader(_Header(Qt.Orientation.Horizontal, self.grid))
        self.grid.setModel(self._model)
        self.grid.setShowGrid(False)
        self.grid.setWordWrap(False)
        self.grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.grid.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.grid.horizontalHeader().setHighlightSections(False)
        self.grid.verticalHeader().hide()
        self.grid.verticalHeader().setMinimumSectionSize(1)
        self.grid.clicked.connect(self._click)
        self.setLayout(column(self.grid))

    def draw(self, view: Table) -> None:
        if any(len(row) != len(view.columns) for row in view.rows):
            raise ValueError(f"every row of the table needs {len(view.columns)} cells")
        old, self.view = self._model.table, view
        if (list(old.columns), len(old.rows)) == (list(view.columns), len(view.rows)):
            self._model.table = view
            self.grid.viewport().update()
        else:
            self._model.beginResetModel()
            self._model.table, self._needs = view, [0] * len(view.columns)
            self._model.endResetModel()
        self._measure(view)
        self._share_room()
        if view.selected is None:
            self.grid.clearSelection()
        elif view.selected != old.selected or not self.grid.selectionModel().hasSelection():
            self.grid.selectRow(view.selected)

    def _measure(self, view: Table) -> None:
        """A column only ever widens, so that the table holds still as its numbers change."""
        px = self.theme.px
        header, body = (QFontMetrics(self.theme.font(size)) for size in (SMALL, SMALL + 1))
        columns = zip(view.columns, *view.rows[:ROWS_MEASURED], strict=True)
        for place, (name, *cells) in enumerate(columns):
            has_dot = view.colours and view.colours[place]
            heading = header.size(0, name).width() + px(21 if has_dot else 14)
            widths = (body.size(0, _text(cell)).width() + px(14) for cell in cells)
            self._needs[place] = max(self._needs[place], heading, *widths)

    def _share_room(self) -> None:
        px, room = self.theme.px, self.width() - self.theme.px(10)
        for place, need in enumerate(self._needs):
            self.grid.setColumnWidth(place, max(need * room // sum(self._needs), need))
        rows, header = max(self._model.rowCount(), 1), self.grid.horizontalHeader()
        px = self._scale_type(self._type_factor(rows, room)).px
        height = max(self.height() - header.sizeHint().height() - 2, 1)
        whole_rows = min(rows, max(height // px(TIGHT_ROW), 1))
        self.grid.verticalHeader().setDefaultSectionSize(min(height // whole_rows, px(LOOSE_ROW)))

    def _type_factor(self, rows: int, width: int) -> float:
        """Smaller, if that shows every row; larger, given room and a zoom for a hall."""
        heading = max((name.count("\n") + 1 for name in self._model.table.columns), default=1)
        pitch = self.height() / (rows + heading + 0.6) / self.theme.zoom
        if SMALLEST_TYPE <= pitch / TIGHT_ROW < 1:
            return pitch / TIGHT_ROW
        spare = min(width / max(sum(self._needs), 1), pitch / EASY_ROW)
        return max(min(spare, self.theme.zoom / DESK_ZOOM, LARGEST_TYPE), 1)

    def _scale_type(self, factor: float) -> Theme:
        theme = replace(self.theme, zoom=self.theme.zoom * (math.floor(20 * factor) / 20))
        if theme != self._model.theme:
            self._model.theme = theme
            self.grid.setStyleSheet(
                f"QTableView {{ font-size: {theme.px(SMALL + 1)}px; }}"
                f"QHeaderView, QHeaderView::section {{ font-size: {theme.px(SMALL)}px; }}"
            )
        return theme

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def _click(self, index: QModelIndex) -> None:
        if self.view.selects:
            self.selected.emit({self.view.selects: index.row()})


class MessageWidget(ViewWidget[Message]):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._label = label(role="muted", wrap=True)
        self._label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self._label))

    def draw(self, view: Message) -> None:
        self.view = view
        self._label.setText(view.text)
