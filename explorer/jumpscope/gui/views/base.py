"""The base class of every widget that draws a view."""

from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from jumpscope.api import View
from jumpscope.gui.theme import Theme

V = TypeVar("V", bound=View)


class ViewWidget(QWidget, Generic[V]):
    """Draws one kind of view, again and again. A change of theme makes a new widget."""

    selected = Signal(dict)
    """The user clicked something: entries for the selection."""
    forced = Signal(dict)
    """The user imposed a choice, for `Experiment.force`."""
    dragged = Signal(str, int, float)
    """The user set one entry of a tuple-valued setting: its name, the index and the value."""
    entered = Signal(int)
    """The user clicked in this lane's part of the picture."""
    failed = Signal(str)
    """Painting raised."""

    view: V

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.held: dict[Any, Any] = {}
        """The scales so far, kept to hold the picture still. Lanes side by side share them."""

    def draw(self, view: V) -> None:
        self.view = view
        self.update()

    def forget(self) -> None:
        """A different run is coming."""
        self.held.clear()


def number(value: float, digits: int = 3) -> str:
    """For reading at a glance: few digits, a true minus sign, no exponent until it is needed."""
    if value != value:
        return "–"
    if 10**digits <= abs(value) < 1e6 or (abs(value) < 1e9 and value == int(value)):
        return f"{value + 0.0:,.0f}".replace("-", "−")
    text = f"{value:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.replace("-", "−").replace("inf", "∞")
