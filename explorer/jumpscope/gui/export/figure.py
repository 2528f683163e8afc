"""A frame laid out for a slide: the window's cards and equation, with none of its controls."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath

from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QGraphicsView,
    QProgressBar,
    QScrollBar,
    QWidget,
)

from jumpscope.api import Formula, InputError, Message
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.export.data import view_of
from jumpscope.engine.export.order import Order
from jumpscope.engine.frames import Drawn, Failed, Frame
from jumpscope.engine.names import differing
from jumpscope.engine.settings import settings_of, spell
from jumpscope.gui.board import tile
from jumpscope.gui.card import Card
from jumpscope.gui.inspector import Inspector
from jumpscope.gui.style import style_sheet
from jumpscope.gui.theme import Theme
from jumpscope.gui.views.formula import FormulaWidget
from jumpscope.gui.views.listing import ListingWidget
from jumpscope.gui.views.table import MessageWidget, TableWidget
from jumpscope.gui.widgets import column, discard, elided, label, row, show_text

VIEW_ROOM, LESSON_ROOM, PANEL_ROOM = (1080, 640), (940, 480), (570, 380)
"""The least room, in the window's pixels, that is laid out and then magnified to the size asked."""
_MOUSE_HINT = re.compile(r"(?:^|(?<=\.) )(?:Click|Drag|Hover|Ask why,) [^.]*\.")


class _Cards(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.cards: dict[str, Card] = {}
        self.panels: Sequence[Drawn] = ()

    def draw(self, panels: Sequence[Drawn]) -> None:
        self.panels, titles = panels, [panel.title for panel in panels]
        for title in set(titles) - self.cards.keys():
            self.cards[title] = Card(title, self._theme, self)
        for title, card in self.cards.items():
            card.setVisible(title in titles)
        self._tile()
        for panel in panels:
            if isinstance(panel.view, Failed):
                raise InputError(f"{panel.title}: {panel.view.text}")
            caption = _MOUSE_HINT.sub("", panel.caption).strip()
            self.cards[panel.title].draw(replace(panel, caption=caption))

    def mention_cuts(self) -> None:
        for card in self.cards.values():
            widget, caption, cut = card.widget, card.caption.text(), False
            if isinstance(widget, TableWidget):
                note = f"Not all {len(widget.view.rows):,} rows fit."
                cut = widget.grid.verticalHeader().length() > widget.grid.viewport().height()
            elif isinstance(widget, ListingWidget):
                widget.shrink_for_print()
                note, cut = f"Not all {len(widget.view.lines):,} lines fit.", widget.is_cut
            if cut and not caption.endswith(note):
                show_text(card.caption, f"{caption} {note}".strip())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._tile()

    def _tile(self) -> None:
        tile(self, self.cards, {panel.title: panel.width for panel in self.panels}, self._theme)


class Figure(QWidget):
    """Never on screen. Its scales only widen, so frames that it has drawn before hold still.

    `in_lesson`, the page around it has the title, the margins and any scrub bar.
    """

    def __init__(self, catalog: Catalog, order: Order, in_lesson: bool = False) -> None:
        super().__init__()
        self._catalog, self.order, self._in_lesson = catalog, order, in_lesson
        self._backdrop = "paper" if order.panel or in_lesson else "page"
        self.theme = theme = Theme(order.dark)
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setPalette(theme.palette())
        alone = "[role=card] { border-color: transparent; }" if order.panel else ""
        self.setStyleSheet(style_sheet(theme) + alone)
        self.title, self._note = label(role="title", wrap=True), label(role="muted", wrap=True)
        self._formula = FormulaWidget(theme, align_right=True)
        self._formula.setFixedHeight(70)
        self._notice = label(role="notice", wrap=True)
        self._inspector, self._board = Inspector(theme), _Cards(theme)
        self._origin, self._step = elided("caption"), label(role="caption")
        header = row(column(None, self.title, self._note, None, gap=1), self._formula, gap=12)
        header.setStretch(0, 1)
        header.setStretch(1, 1)
        footer = row(self._origin, self._step, gap=12)
        footer.setStretch(0, 1)
        footer.setContentsMargins(*((13, 0, 13, 4) if order.panel else (2, 0, 2, 0)))
        layout = column(header, self._notice, self._inspector, self._board, footer, gap=7)
        layout.setStretchFactor(self._board, 1)
        margins = (4, 4, 6, 4) if order.panel else (0, 0, 0, 0) if in_lesson else (16, 10, 16, 8)
        layout.setContentsMargins(*margins)
        self.setLayout(layout)
        for widget in (self.title, self._note, self._formula, self._notice, self._inspector):
            widget.hide()
        self._origin.setVisible(order.panel is None)
        self._step.setVisible(order.kind == "gif" or not (order.panel or order.kind == "html"))
        room = PANEL_ROOM if order.panel else LESSON_ROOM if in_lesson else VIEW_ROOM
        width, height = order.pixels
        scale = order.zoom * min(width / room[0], height / room[1])
        self.setFixedSize(round(width / scale), round(height / scale))
        self.show()

    def draw(self, frame: Frame) -> None:
        sheet, panel = frame.sheet, self.order.panel
        usual = self._catalog.experiment(frame.scene.experiment).title
        self.setWindowTitle(panel or self.order.title or usual)
        if panel:
            view_of(frame, panel)
        else:
            self._draw_header(frame)
        self._step.setText(step_text(frame))
        self._board.draw([p for p in sheet.panels if p.view and panel in (None, p.title)])

    def paint(self, painter: QPainter, place: QRectF) -> None:
        """Stretch it over `place`, on any paint device, less whatever is there to be clicked."""
        for kind in (QAbstractButton, QProgressBar):
            for control in self.findChildren(kind):
                control.hide()
        for bar in self.findChildren(QScrollBar):
            bar.setStyleSheet("QScrollBar { width: 0; height: 0; }")
        for surface in self.findChildren(QGraphicsView):
            # The cache would be a bitmap, and an opaque part would leave a seam around itself.
            surface.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
            surface.viewport().setAutoFillBackground(False)
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self._board.mention_cuts()
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        painter.save()
        painter.fillRect(place, self.theme.colour(self._backdrop))
        painter.translate(place.topLeft())
        painter.scale(place.width() / self.width(), place.height() / self.height())
        self.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        painter.restore()
        self._raise_if_undrawn()

    def image(self, top: int = 0, rows: int | None = None) -> QImage:
        """The picture at the size ordered, or a band of it."""
        width, height = self.order.pixels
        image = QImage(width, rows or height, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            self.paint(painter, QRectF(0, -top, width, height))
        return image

    def _draw_header(self, frame: Frame) -> None:
        sheet = frame.sheet
        show_text(self.title, "" if self._in_lesson else self.windowTitle())
        formula = None if sheet.inspection else sheet.formula
        self._formula.draw(formula or Formula(()))
        if formula is not None:  # Once there it stays, or an animation's panels would jump.
            self._formula.show()
        show_text(self._note, formula.note if formula else "")
        show_text(self._notice, "\n".join(sheet.notices))
        self._inspector.draw(frame)
        self._origin.setText(_origin_text(frame, self._catalog))

    def _raise_if_undrawn(self) -> None:
        for panel in self._board.panels:
            card = self._board.cards[panel.title]
            QApplication.sendPostedEvents(card, QEvent.Type.MetaCall)
            if isinstance(card.widget, MessageWidget) and not isinstance(panel.view, Message):
                raise InputError(f"{panel.title}: {card.widget.view.text}")


@contextmanager
def new_figure(catalog: Catalog, order: Order, in_lesson: bool = False) -> Iterator[Figure]:
    figure = Figure(catalog, order, in_lesson)
    try:
        yield figure
    finally:
        discard(figure)


def step_text(frame: Frame) -> str:
    step, steps = max(s.step for s in frame.shots), max(s.steps or 0 for s in frame.shots)
    return f"step {step:,}" + ("" if step > steps else f" of {steps:,}")


def _origin_text(frame: Frame, catalog: Catalog) -> str:
    """The seed, and the settings that all the lanes share and that are not the defaults."""
    scene = frame.scene
    params, varied = scene.recipe.params_at(scene.step), differing(scene.recipes)
    parts = [scene.experiment, f"seed {scene.recipe.seed}"]
    for name, setting in settings_of(catalog.experiment(scene.experiment), catalog).items():
        value = getattr(params, name)
        if value != setting.default and name not in varied and setting.applies(params):
            # A folder's name is nobody else's business.
            text = PurePath(spell(value)).name if setting.control.file else spell(value)
            parts.append(f"{name} = {' '.join(text.split())}")
    return "  ·  ".join(parts)
