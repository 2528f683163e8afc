"""The window's model: the scene that is wanted, the frame that has arrived, and the clock."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from jumpscope.engine.catalog import Catalog, ExperimentType
from jumpscope.engine.failure import Failure
from jumpscope.engine.frames import Frame, Sheet, Shot
from jumpscope.engine.scene import END, Scene
from jumpscope.engine.worker import Worker

T = TypeVar("T")

TICK_MILLISECONDS = 16
LEAD_SECONDS = 0.25
"""How far the clock may run ahead of a worker that cannot keep up."""
SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 16.0, math.inf)


class Player(QObject):
    loaded = Signal()
    """The plugins are in, or `fatal` says why not."""
    opened = Signal()
    """The scene is of another experiment."""
    changed = Signal()
    """The scene, the speed or whether it plays has changed."""
    framed = Signal()
    ticked = Signal()

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = worker
        self.catalog = Catalog()
        self.devices: list[str] = []
        self.fatal: Failure | None = None
        self.scene: Scene | None = None
        self.frame: Frame | None = None
        self.playing = False
        self.speed = 1.0
        self.furthest = 0
        """The latest step that has been on screen since the runs began."""
        self._position = 0.0
        self._last_tick = self._asked_at = time.monotonic()
        self._awaited: list[tuple[Future[Any], Callable[[Future[Any]], None]]] = []
        self.when_done(worker.ready, self._take_catalog)
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start(TICK_MILLISECONDS)

    @property
    def experiment(self) -> ExperimentType:
        assert self.scene is not None
        return self.catalog.experiments[self.scene.experiment]

    @property
    def training(self) -> bool:
        return self.scene is not None and self.experiment.kind == "training"

    @property
    def shots(self) -> tuple[Shot, ...]:
        """Of the runs that started."""
        return tuple(s for s in self.frame.shots if s.steps is not None) if self.frame else ()

    @property
    def step(self) -> int:
        """The step on screen."""
        return max((shot.step for shot in self.shots), default=0)

    @property
    def steps(self) -> int:
        return max((shot.steps or 0 for shot in self.shots), default=0)

    @property
    def endless(self) -> bool:
        return any(shot.endless for shot in self.shots)

    @property
    def at_end(self) -> bool:
        return bool(self.shots) and not self.endless and self.step >= self.steps

    @property
    def settled(self) -> bool:
        """Whether the frame is of the scene that is wanted."""
        return self.frame is not None and self.frame.scene is self.scene and self.frame.arrived

    @property
    def has_errands(self) -> bool:
        """Whether the worker still owes the answer to a job, such as saving."""
        return bool(self._awaited)

    @property
    def waited(self) -> float:
        """For how many seconds a picture has been overdue."""
        return 0.0 if self.settled or self.scene is None else time.monotonic() - self._asked_at

    def show(self, scene: Scene | None) -> None:
        before, was_settled = self.scene, self.settled
        self.scene = scene
        if was_settled or before is None:
            self._asked_at = time.monotonic()
        if scene is not None:
            self.worker.want(scene, self.playing or self.training)
        if scene is None or before is None or scene.experiment != before.experiment:
            self.frame, self._position, self.furthest = None, 0.0, 0
            self.opened.emit()
        self.changed.emit()

    def amend(self, **changes: Any) -> None:
        """With no changes it sends the scene again, with whether it now plays."""
        if self.scene is not None:
            self.show(replace(self.scene, **changes))

    def play(self) -> None:
        self.playing, self._position = True, 0.0
        if self.at_end and self.settled and not self.training:
            self.amend(step=0)
        else:
            self.amend()

    def pause(self) -> None:
        """Stop on the step that is on screen, though the clock may have asked for a later one."""
        was_playing, self.playing = self.playing, False
        if was_playing and self.shots and self.scene and self.scene.step > self.step:
            self.amend(step=self.step)
        else:
            self.amend()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def seek(self, step: int) -> None:
        self.playing = False
        self.amend(step=max(step if self.endless or not self.shots else min(step, self.steps), 0))

    def step_by(self, count: int) -> None:
        if self.scene is not None and self.shots:
            here = self.step if self.playing or self.scene.step == END else self.scene.step
            self.seek((here if self.endless else min(here, self.steps)) + count)

    def leap(self, direction: int) -> None:
        """Go a tenth of the run forward (1) or back (-1)."""
        self.step_by(direction * max(math.ceil(self.steps / 10), 1))

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        if self.playing and self.shots:
            self.amend(step=self.step)
        else:
            self.amend()

    def shift_speed(self, by: int) -> None:
        self.set_speed(SPEEDS[max(min(SPEEDS.index(self.speed) + by, len(SPEEDS) - 1), 0)])

    def when_done(self, future: Future[T], then: Callable[[Future[T]], None]) -> None:
        """Call `then` on the GUI thread once the worker has finished `future`."""
        self._awaited.append((future, then))

    def stop(self) -> bool:
        self._timer.stop()
        return self.worker.stop()

    def _take_catalog(self, ready: Future[Any]) -> None:
        if error := ready.exception():
            self.fatal = Failure.of(error)
        else:
            self.catalog, self.devices = ready.result().catalog, ready.result().devices
        self.loaded.emit()

    def _tick(self) -> None:
        now = time.monotonic()
        elapsed, self._last_tick = min(now - self._last_tick, LEAD_SECONDS), now
        self.worker.watch()
        while entry := next((entry for entry in self._awaited if entry[0].done()), None):
            self._awaited.remove(entry)
            future, then = entry
            self._take_worker_failure()  # It came first, and must not undo what `then` asks for.
            then(future)
        self._take_worker_failure()
        frame = self.worker.take_frame()
        if frame and self.scene and frame.scene.experiment == self.scene.experiment:
            same = self.frame and self.frame.scene.recipes[0].begins_as(frame.scene.recipes[0])
            self.frame, self._asked_at = frame, now
            self.furthest = max(self.step, self.furthest if same else 0)
            self.framed.emit()
        if self.playing and self.scene and self.frame:
            self._advance(self.scene, self.frame, elapsed)
        self.ticked.emit()

    def _take_worker_failure(self) -> None:
        """Stay on the last picture, and ask for no scene: the same one would only hang again."""
        failure = self.worker.take_mishap(self.scene.experiment if self.scene else None)
        if failure is None or self.scene is None:
            return
        scene = self.scene = replace(self.scene, step=self.step)
        shots, sheet = (self.frame.shots, self.frame.sheet) if self.frame else ((), Sheet())
        if len(shots) != len(scene.recipes):
            shots = (Shot(),) * len(scene.recipes)
        self.playing = False
        self.frame = Frame(scene, tuple(replace(s, failure=failure) for s in shots), sheet, True)
        self.framed.emit()
        self.changed.emit()

    def _advance(self, scene: Scene, frame: Frame, elapsed: float) -> None:
        if frame.scene.recipes != scene.recipes and not self.endless:
            return
        if self.settled and self.shots and all(shot.failure for shot in self.shots):
            self.playing = False  # Pausing would go back to the last good step, and hide why.
            self.changed.emit()
        elif self.settled and self.at_end:
            self.pause()
        elif self.shots and not (self.at_end and scene.step < self.step):
            rate = self.shots[0].pace * self.speed
            if rate == math.inf:
                target = END
            else:
                whole, self._position = divmod(self._position + rate * elapsed, 1)
                lead = self.step + math.ceil(rate * LEAD_SECONDS)
                target = max(scene.step, min(scene.step + int(whole), lead))
            if target != scene.step:
                self.amend(step=target)
