"""What `Experiment.show` returns."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from jumpscope.api.views import Formula, View


@dataclass(frozen=True)
class Panel:
    """A view under a title, which identifies it, and a one-line caption on what to look for.

    Give a function for `view` and it is called only while the panel is on screen. `width` is its
    share of a row. An `extra` panel starts closed; leave at most six open.
    """

    title: str
    view: View | Callable[[], View]
    caption: str = ""
    _: KW_ONLY
    width: float = 1.0
    extra: bool = False


@dataclass(frozen=True)
class Notice:
    """A warning across the top of the panels, as that the chains disagree.

    A `calm` one is only something to bear in mind.
    """

    text: str
    calm: bool = False


Shown = Panel | Formula | Notice
