"""Works out scenes that are about to be wanted, in time that is spare. Imports torch."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch

from jumpscope.engine.catalog import Catalog
from jumpscope.engine.composer import Composer
from jumpscope.engine.lane import Lane
from jumpscope.engine.scene import Scene
from jumpscope.engine.slow_panels import SlowPanel


@dataclass
class _Plan:
    scene: Scene
    lanes: list[Lane]
    work: Iterator[None] | None


class Prefetcher:
    def __init__(self, catalog: Catalog, composer: Composer) -> None:
        self._catalog, self._composer = catalog, composer
        self._plans: list[_Plan] = []

    @torch.no_grad()
    def work(self, scenes: Sequence[Scene], seconds: float) -> bool:
        """Spend about this long on `scenes`, forget all others, and say whether they are ready."""
        self._plans = [self._plan(scene) for scene in scenes]
        until = time.monotonic() + seconds
        for plan in self._plans:
            for _ in plan.work or ():
                if time.monotonic() > until:
                    return False
        return True

    def hand_over(self, scene: Scene) -> list[Lane]:
        """The lanes that were made for `scene`, which from now on only the caller moves."""
        for plan in self._plans:
            if (plan.scene.recipes, plan.scene.step) == (scene.recipes, scene.step):
                plan.work = None
                return [lane for lane in plan.lanes if lane.run]
        return []

    def _plan(self, scene: Scene) -> _Plan:
        for plan in self._plans:
            if plan.scene == scene:
                return plan
        lanes: list[Lane] = []
        return _Plan(scene, lanes, self._stages(scene, lanes))

    def _stages(self, scene: Scene, lanes: list[Lane]) -> Iterator[None]:
        if self._catalog.experiment(scene.experiment).kind == "training":
            # There is only one run of it, which may be the user's. This lane only warms the caches.
            self._compose(scene, [Lane(scene.recipe, self._catalog, None)])
            return
        for recipe in scene.recipes:
            lanes.append(lane := Lane(recipe, self._catalog, None))
            yield
            while not lane.approach(scene.step):
                yield
        for slow in self._compose(scene, lanes):
            while slow.progress is not None:
                slow.advance()
                yield

    def _compose(self, scene: Scene, lanes: list[Lane]) -> list[SlowPanel]:
        """Composing once fills the plugin's caches, typesets, and finds the slow panels."""
        slow_panels = self._composer.slow_panels
        on_screen = slow_panels.wanted
        self._composer.compose(scene, lanes, hurried=False)
        own, slow_panels.wanted = slow_panels.wanted, on_screen
        return own
