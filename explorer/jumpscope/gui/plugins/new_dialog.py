"""Asks for a name and a kind, and writes that plugin to the user's folder."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from jumpscope.api import InputError
from jumpscope.engine import scaffold
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.sources import user_folder
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import Dropdown, button, column, label, row, show_text


class NewPluginDialog(QDialog):
    created = Signal(Path)

    def __init__(self, catalog: Catalog, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("New plugin")
        self.setMinimumWidth(theme.px(460))
        self._catalog = catalog
        self.name = QLineEdit(placeholderText="my_idea")
        self.kind = Dropdown(theme)
        self.kind.addItem("A whole experiment", None)
        self.kind.addItem("A masked diffusion model", scaffold.MODEL)
        for slot, summary in scaffold.kinds(catalog).items():
            self.kind.addItem(f"{summary} ({slot})", slot)
        self.error = label(role="error", wrap=True)
        self.error.hide()
        self.write, cancel = button("Create", "primary"), button("Cancel")
        self.write.setDefault(True)
        self.write.clicked.connect(self._create)
        cancel.clicked.connect(self.reject)
        form = QFormLayout()
        form.setSpacing(theme.px(8))
        form.addRow("Name", self.name)
        form.addRow("Kind", self.kind)
        note = "A working file and its test go to your plugin folder."
        heading = column(label("New plugin", "title"), label(note, "muted", wrap=True), gap=2)
        buttons = row(None, cancel, self.write, gap=theme.px(8))
        self.setLayout(layout := column(heading, form, self.error, buttons, gap=theme.px(12)))
        layout.setContentsMargins(theme.margins(18, 18, 18, 18))

    def _create(self) -> None:
        name, slot = self.name.text().strip(), self.kind.currentData()
        try:
            files = scaffold.create(name, user_folder(), self._catalog, slot)
        except InputError as error:
            show_text(self.error, str(error))
            self.adjustSize()
        else:
            self.created.emit(files[0])
            self.accept()
