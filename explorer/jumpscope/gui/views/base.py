"""The base class of every widget that draws a view."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QWidget

from jumpscope.api import View
from jumpscope.engine.failure import Failure
from jumpscope.gui.theme import Theme

V = TypeVar("V", bound=View)


def _guarded(handler: Callable[..., None]) -> Callable[..., None]:
    """An exception that escapes from an event handler into Qt can crash the process."""

    @wraps(handler)
    def handle(widget: "ViewWidget[Any]", event: QEvent) -> None:
        try:
            handler(widget, event)
        except Exception as error:
            widget.failed.emit(Failure.of(error).summary)

    return handle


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
    """Painting, or answering the mouse, raised."""

    view: V

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, handler in list(vars(cls).items()):
            if name.endswith("Event") and inspect.isfunction(handler):
                setattr(cls, name, _guarded(handler))

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.held: dict[Any, Any] = {}
        """The scales so far, kept to hold the picture still. Lanes side by side share them."""

    def draw(self, view: V) -> None:
        self.view = view
        self.update()

    def forget(self) -> None:
        """Drop the held scales, since the next view is of a different run."""
        self.held.clear()


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if share < 0.0995 else f"{share:.0%}"


def number(value: float, digits: int = 3) -> str:
    """For reading at a glance: few digits, a true minus sign, no exponent until it is needed."""
    if value != value:
        return "–"
    if 10**digits <= abs(value) < 1e6 or (abs(value) < 1e9 and value == int(value)):
        return f"{value + 0.0:,.0f}".replace("-", "−")
    text = f"{value:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.replace("-", "−").replace("inf", "∞")
