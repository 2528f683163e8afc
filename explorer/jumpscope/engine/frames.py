"""What the worker hands to the window. Nothing in it is a tensor."""

from dataclasses import dataclass

from jumpscope.api import Formula, View
from jumpscope.engine.catalog import Failure
from jumpscope.engine.scene import Scene


@dataclass(frozen=True)
class Drawn:
    """A panel, whose `view` is None unless it is on screen."""

    title: str
    caption: str
    width: float
    is_open: bool
    view: View | None


@dataclass(frozen=True)
class Shot:
    """One run at one step. With no `steps`, it never started, and `failure` says why."""

    step: int = 0
    steps: int | None = None
    endless: bool = False
    pace: float = 1.0
    panels: tuple[Drawn, ...] = ()
    formula: Formula | None = None
    notices: tuple[str, ...] = ()
    failure: Failure | None = None


@dataclass(frozen=True)
class Frame:
    """A shot for each of the scene's recipes. `arrived` is false while the runs are on their way."""

    scene: Scene
    shots: tuple[Shot, ...]
    arrived: bool
