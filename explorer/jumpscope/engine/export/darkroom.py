"""Works out the frames and samples that an export needs, apart from the run on screen."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from jumpscope.api import InputError
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.export.tasks import Task, on_worker, part
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure
from jumpscope.engine.frames import Frame, Shot
from jumpscope.engine.scene import END, Scene

if TYPE_CHECKING:
    from jumpscope.engine.run import Run
    from jumpscope.engine.studio import Studio

T = TypeVar("T")

TURN_SECONDS = 0.05
"""How long an export keeps the worker before the run on screen has it again."""
PREVIEW_SECONDS = 10
"""How much of a chain's playback an animation covers, at the least."""


class Darkroom:
    """`shown` is the window's frame, which stands in for its own scene."""

    def __init__(
        self,
        catalog: Catalog,
        open_studio: Callable[[], "Studio"] | None = None,
        shown: Frame | None = None,
    ) -> None:
        self.catalog = catalog
        self._open_studio, self._shown = open_studio, shown

    @cached_property
    def _studio(self) -> "Studio":
        from jumpscope.engine.studio import Studio

        return self._open_studio() if self._open_studio else Studio(self.catalog)

    def ends(self, scene: Scene) -> Task[Scene]:
        """The scene with a step that its runs can reach; a chain's end is its `steps`."""
        shots = yield from on_worker(partial(self.shots, scene))
        steps = max(shot.steps or 0 for shot in shots)
        goes_on = scene.step != END and any(shot.endless for shot in shots)
        return scene if goes_on else replace(scene, step=min(scene.step, steps))

    def span(self, scene: Scene) -> Task[int]:
        """The last step worth scrubbing to, from a scene that has been through `ends`."""
        shots = yield from on_worker(partial(self.shots, scene))
        return last_step(self.catalog, scene, shots)

    def frame(self, scene: Scene, panel: str | None = None) -> Task[Frame]:
        """The finished picture of the scene, or of one of its panels."""
        if self._shown and self._shown.scene == scene and _is_ready(self._shown, panel):
            return self._shown
        scene = replace(scene, maximised=panel or scene.maximised, halted=frozenset())
        yield from part(self._reach(scene), 0, 0.5)
        frame = yield from on_worker(partial(self._shoot, scene))
        while frame.busy:
            yield 0.5 + min(p.progress for p in frame.sheet.panels if p.progress is not None) / 2
            frame = yield from on_worker(partial(self._shoot, scene, after_slow_work=True))
        return frame

    def frames(self, scene: Scene, steps: Sequence[int], panel: str | None) -> Task[list[Frame]]:
        frames: list[Frame] = []
        for done, step in enumerate(steps):
            task = self.frame(replace(scene, step=step), panel)
            frames.append((yield from part(task, done / len(steps), (done + 1) / len(steps))))
        return frames

    def read(self, scene: Scene, question: Callable[["Run"], T]) -> Task[T]:
        """Ask something of the active lane's run, at the scene's step."""
        alone = replace(scene, recipes=(scene.recipe,), active=0)

        def ask() -> T:
            import torch

            run = self._studio.lanes(alone)[0].run
            assert run is not None
            try:
                with torch.no_grad():
                    return question(run)
            except PLUGIN_ERRORS as error:
                raise InputError(Failure.of(error).summary) from error

        yield from self._reach(alone)
        return (yield from on_worker(ask))

    def shots(self, scene: Scene) -> list[Shot]:
        """On the worker only."""
        return _unfailed([lane.shot for lane in self._studio.lanes(scene)])

    def _reach(self, scene: Scene) -> Task[None]:
        def turn() -> tuple[bool, int]:
            until = time.monotonic() + TURN_SECONDS
            while not (there := self._studio.approach(scene)) and time.monotonic() < until:
                pass
            return there, max(shot.step for shot in self.shots(scene))

        while True:
            there, step = yield from on_worker(turn)
            if there:
                return
            yield min(step / max(scene.step, 1), 1)

    def _shoot(self, scene: Scene, after_slow_work: bool = False) -> Frame:
        until = time.monotonic() + 2 * TURN_SECONDS
        while after_slow_work and self._studio.has_slow_work and time.monotonic() < until:
            self._studio.do_slow_work()
        frame = self._studio.shoot(scene)
        _unfailed(list(frame.shots))
        return frame


def last_step(catalog: Catalog, scene: Scene, shots: Sequence[Shot]) -> int:
    """Where an animation stops: a finite run's end, or as far as any other has come."""
    steps = max(shot.steps or 0 for shot in shots)
    if catalog.experiment(scene.experiment).kind == "finite":
        return steps
    return max(scene.step, min(steps, round(PREVIEW_SECONDS * shots[0].pace)))


def spread(last: int, most: int) -> list[int]:
    """At most `most` steps, evenly from 0 to `last`."""
    return sorted({round(last * place / (most - 1)) for place in range(most)})


def _is_ready(frame: Frame, panel: str | None) -> bool:
    if panel is None:
        return not frame.busy
    return any(
        p.title == panel and p.view and (p.progress is None or panel in frame.scene.halted)
        for p in frame.sheet.panels
    )


def _unfailed(shots: list[Shot]) -> list[Shot]:
    if failure := next((shot.failure for shot in shots if shot.failure), None):
        raise InputError(failure.summary, failure.field)
    return shots
