"""What the worker hands to the window. Nothing in it is a tensor."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from jumpscope.api import Explanation, Formula, Message, View
from jumpscope.engine.failure import Failure
from jumpscope.engine.scene import Scene


@dataclass(frozen=True)
class Failed(Message):
    """In place of a picture that could not be made."""


@dataclass(frozen=True)
class Drawn:
    """A panel, whose `view` is None unless it is on screen. `progress` is of unfinished work."""

    title: str
    caption: str
    width: float
    is_open: bool
    view: View | None
    progress: float | None = None


@dataclass(frozen=True)
class Inspection:
    """The active lane's step from `index`, with its `explanation` or the `reason` for none.

    If that is of a recorded choice, the step made one on each of `streams`, and the explained one
    for `rows` samples. `failure` is set if it was the explaining that went wrong.
    """

    index: int
    explanation: Explanation | None = None
    reason: str = ""
    streams: tuple[str, ...] = ()
    rows: int = 0
    failure: Failure | None = None


@dataclass(frozen=True)
class Sheet:
    """All the pictures of one moment. `has_event` if the selection names a jump to inspect."""

    panels: tuple[Drawn, ...] = ()
    formula: Formula | None = None
    notices: tuple[str, ...] = ()
    inspection: Inspection | None = None
    has_event: bool = False
    calm: bool = False
    """Whether none of the notices is a warning."""


@dataclass(frozen=True)
class Shot:
    """Where one lane stands. With no `steps`, it never started, and `failure` says why."""

    step: int = 0
    steps: int | None = None
    endless: bool = False
    pace: float = 1.0
    failure: Failure | None = None
    resolved: Mapping[str, float] = field(default_factory=dict)
    differs_at: int | None = None
    """The first step at which a fork's samples are not its parent's."""


@dataclass(frozen=True)
class Frame:
    """A shot for each of the scene's recipes. `arrived` is false while they are on their way."""

    scene: Scene
    shots: tuple[Shot, ...]
    sheet: Sheet
    arrived: bool

    @property
    def busy(self) -> bool:
        """Whether some panel is still filling in."""
        unfinished = {panel.title for panel in self.sheet.panels if panel.progress is not None}
        return bool(unfinished - self.scene.halted)
