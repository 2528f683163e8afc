"""The public base class for a plugin's own kind of view."""

from PySide6.QtGui import QPainter, QPaintEvent

from jumpscope.engine.catalog import Catalog
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure
from jumpscope.gui.views import WIDGETS
from jumpscope.gui.views.base import V, ViewWidget

_BUILT_IN = frozenset(WIDGETS)


class CustomWidget(ViewWidget[V]):
    """Write `paint`, which draws `self.view` in the colours of `self.theme`.

    A widget made of other widgets updates them in `draw` instead. Emit `selected` with a dict to
    add to the selection. An exception shows in the panel, and harms nothing else.
    """

    def paint(self, painter: QPainter) -> None:
        """The painter is antialiased, and starts with the theme's ink and font."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.theme.colour("ink"))
            painter.setFont(self.theme.font())
            self.paint(painter)


def register_widgets(catalog: Catalog) -> dict[str, Failure]:
    """Ask each plugin for its widgets, and give the failures by plugin."""
    failures = {}
    for name, plugin in catalog.plugins.items():
        try:
            for answer in plugin.offer.widgets() if plugin.offer else ():
                for view, widget in answer.items():
                    if view in _BUILT_IN or not issubclass(widget, CustomWidget):
                        raise TypeError(
                            "jumpscope_widgets must map new kinds of View to subclasses of "
                            f"CustomWidget; got {view.__name__}: {widget.__name__}"
                        )
                    WIDGETS[view] = widget
        except PLUGIN_ERRORS as error:
            failures[name] = Failure.of(error)
    return failures
