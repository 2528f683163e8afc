"""Draws views off screen, for `jumpscope check`."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from jumpscope.api import View
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.failure import Failure
from jumpscope.gui.app import start_without_display
from jumpscope.gui.custom import register_widgets
from jumpscope.gui.theme import Theme
from jumpscope.gui.views import widget_class

SIZE = 420, 260


class Proofs:
    def __init__(self, catalog: Catalog) -> None:
        self._application = start_without_display()
        self._unregistered = register_widgets(catalog)

    def fault(self, view: View) -> str | None:
        """Why the view cannot be drawn, if it cannot."""
        try:
            widget = widget_class(view)(Theme())
        except Exception as error:
            return next(iter(self._unregistered.values()), Failure.of(error)).summary
        faults: list[str] = []
        widget.failed.connect(faults.append)
        try:
            widget.resize(*SIZE)
            widget.draw(view)
            widget.grab()
        except Exception as error:
            faults.append(Failure.of(error).summary)
        widget.deleteLater()
        QApplication.sendPostedEvents(widget, QEvent.Type.DeferredDelete)
        return faults[0] if faults else None
