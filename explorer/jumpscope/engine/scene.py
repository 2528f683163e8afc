"""What is on screen, as plain data."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

from jumpscope.api import Panel, Selection
from jumpscope.engine.recipe import Recipe

END = sys.maxsize
"""As a step: wherever the run ends."""


@dataclass(frozen=True)
class Scene:
    """`opened` overrides which panels are open, by title; a `maximised` one hides the rest."""

    recipes: tuple[Recipe, ...]
    step: int = 0
    selection: Selection = field(default_factory=dict)
    opened: Mapping[str, bool] = field(default_factory=dict)
    maximised: str | None = None

    @property
    def experiment(self) -> str:
        return self.recipes[0].experiment

    def is_open(self, panel: Panel) -> bool:
        return self.opened.get(panel.title, not panel.extra)

    def on_screen(self, panels: list[Panel]) -> list[Panel]:
        alone = [panel for panel in panels if panel.title == self.maximised]
        return alone or [panel for panel in panels if self.is_open(panel)]
