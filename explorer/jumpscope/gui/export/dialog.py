"""Choosing a picture's subject, kind and size, beside a preview of it."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QSpinBox, QWidget

from jumpscope.api import InputError
from jumpscope.engine.export.order import Order, read_size
from jumpscope.engine.scene import Scene
from jumpscope.gui.export.figure import new_figure
from jumpscope.gui.export.snapshot import Snapshot
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import Dropdown, button, column, label, row, show_text

KINDS = {
    "png": "PNG picture",
    "svg": "SVG drawing",
    "pdf": "PDF drawing",
    "gif": "GIF animation",
    "html": "Web page, to scrub",
}
ZOOMS = {"Small": 0.8, "Normal": 1.0, "Large": 1.25, "Very large": 1.5}
PREVIEW = QSize(560, 350)
TYPING_MILLISECONDS = 200


class PictureDialog(QDialog):
    saving = Signal(Scene, Order)
    copying = Signal(Scene, Order)

    def __init__(
        self, snapshot: Snapshot, kind: str, panel: str | None, theme: Theme, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._snapshot, self._theme = snapshot, theme
        kinds = {name: k for k, name in KINDS.items() if k != "html" or not snapshot.training}
        subjects = [("The whole view", None), *((title, title) for title in snapshot.panels)]
        self.subject = self._menu(subjects, panel)
        self.kind = self._menu(list(kinds.items()), kind)
        self.zoom = self._menu(list(ZOOMS.items()), 1.0)
        self.shade = self._menu([("Light", False), ("Dark", True)], theme.dark)
        self.pixels = QLineEdit()
        self.pixels.setToolTip("Width and height in pixels")
        self.last = QSpinBox(maximum=snapshot.most)
        self.last.setValue(snapshot.last)
        self.last.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.preview, self.error = label(), label(role="error", wrap=True)
        self.preview.setFixedSize(PREVIEW * theme.zoom)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.save, cancel = button("Save…", "primary"), button("Cancel")
        self.copy = button("Copy", tip="Put the picture on the clipboard")
        self.save.setDefault(True)
        self._form = QFormLayout()
        self._form.setSpacing(theme.px(9))
        self._form.addRow("What", self.subject)
        self._form.addRow("As", self.kind)
        self._form.addRow("Size", self.pixels)
        self._form.addRow("Lettering", self.zoom)
        self._form.addRow("Theme", self.shade)
        self._form.addRow("To step", self.last)
        self.subject.setFixedWidth(theme.px(200))
        buttons = row(self.copy, None, cancel, self.save, gap=theme.px(8))
        side = column(self._form, self.error, None, buttons, gap=theme.px(12))
        layout = row(self.preview, side, gap=theme.px(20))
        layout.setContentsMargins(theme.margins(18, 18, 18, 18))
        self.setLayout(layout)
        typing = QTimer(self, singleShot=True, interval=TYPING_MILLISECONDS)
        typing.timeout.connect(self._refresh)
        self.pixels.textEdited.connect(lambda: typing.start())
        self.save.clicked.connect(lambda: self._submit(copy=False))
        self.copy.clicked.connect(lambda: self._submit(copy=True))
        cancel.clicked.connect(self.reject)
        self._refresh()

    def _menu(self, entries: Sequence[tuple[str, object]], chosen: object) -> Dropdown:
        menu = Dropdown(self._theme)
        for text, value in entries:
            menu.addItem(text, value)
        values = [value for _, value in entries]
        menu.setCurrentIndex(values.index(chosen) if chosen in values else 0)
        menu.activated.connect(self._refresh)
        return menu

    def _order(self) -> Order | None:
        """None if it is refused, and then the dialog says why."""
        menus = self.kind, self.subject, self.shade, self.zoom
        kind, panel, dark, zoom = (menu.currentData() for menu in menus)
        order = Order(kind, panel, dark=dark, zoom=zoom, title=self._snapshot.title)
        if not self.pixels.isModified():  # Until one is typed, the size suits the other choices.
            self.pixels.setText("{} × {}".format(*order.pixels))
        try:
            order = replace(order, size=read_size(self.pixels.text()))
        except InputError as error:
            show_text(self.error, str(error))
            return None
        show_text(self.error, "")
        return order

    def _refresh(self) -> None:
        self._form.setRowVisible(self.last, self.kind.currentData() == "gif")
        self.copy.setEnabled(self.kind.currentData() in ("png", "svg"))
        if (order := self._order()) is None:
            return
        size = QSize(*order.pixels).scaled(self.preview.size(), Qt.AspectRatioMode.KeepAspectRatio)
        place = QRectF(0, 0, size.width(), size.height())
        picture = QPixmap(size * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        catalog = self._snapshot.darkroom.catalog
        try:
            with new_figure(catalog, order) as figure, QPainter(picture) as painter:
                figure.draw(self._snapshot.frame)
                figure.paint(painter, place)
                painter.setPen(self._theme.colour("data"))
                painter.drawRect(place.adjusted(0.5, 0.5, -0.5, -0.5))
        except InputError as error:
            show_text(self.error, str(error))
        self.preview.setPixmap(picture)

    def _submit(self, copy: bool) -> None:
        if order := self._order():
            scene = self._snapshot.scene
            if order.kind == "gif":
                scene = replace(scene, step=self.last.value())
            self.accept()
            (self.copying if copy else self.saving).emit(scene, order)
