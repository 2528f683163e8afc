"""What is on screen, as plain data."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

from jumpscope.api import Panel, Selection, Sweep
from jumpscope.engine.recipe import Recipe

END = sys.maxsize
"""As a step: wherever the run ends."""
MAX_LANES = 4


@dataclass(frozen=True)
class Scene:
    """One recipe a lane. The form, the equation and the inspector follow the `active` one.

    Panels go by title: `opened` overrides which are open, a `maximised` one hides the rest, and
    work on those that are `halted` waits. In a `curated` scene, those not in `opened` are closed.
    Training that is done only for a scene `from_lesson` is not kept on disk.
    """

    recipes: tuple[Recipe, ...]
    step: int = 0
    selection: Selection = field(default_factory=dict)
    opened: Mapping[str, bool] = field(default_factory=dict)
    maximised: str | None = None
    active: int = 0
    inspecting: bool = False
    sweep: Sweep | None = None
    halted: frozenset[str] = frozenset()
    curated: bool = False
    from_lesson: bool = field(default=False, compare=False)

    @property
    def experiment(self) -> str:
        return self.recipes[0].experiment

    @property
    def recipe(self) -> Recipe:
        return self.recipes[self.active]

    def is_open(self, panel: Panel) -> bool:
        return self.opened.get(panel.title, not (panel.extra or self.curated))

    def on_screen(self, panels: list[Panel]) -> list[Panel]:
        alone = [panel for panel in panels if panel.title == self.maximised]
        return alone or [panel for panel in panels if self.is_open(panel)]
