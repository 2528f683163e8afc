"""The thread that does all the torch work, from importing it on.

The window says which scene it wants and later collects the latest frame. Neither waits for the
other, and what has been overtaken is dropped, so nothing can queue up. A thread that is stuck in a
plugin is left behind, and another takes over its training.
"""

import os
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from jumpscope.engine import stuck
from jumpscope.engine.catalog import Catalog, installed
from jumpscope.engine.failure import (
    Dismissed,
    Failure,
    Interrupted,
    Place,
    plugin_frames,
    plugin_line,
)
from jumpscope.engine.frames import Frame
from jumpscope.engine.scene import END, Scene
from jumpscope.engine.sources import BUILT_IN
from jumpscope.engine.training.keeper import Keeper
from jumpscope.errors import InputError

if TYPE_CHECKING:
    from jumpscope.engine.studio import Studio

T = TypeVar("T")

FRAME_SECONDS = 1 / 60
WORK_PER_PICTURE = 5
"""A run that is behind works this many times as long as it spends on pictures."""
FULL_SPEED_SECONDS = 0.18
"""At full speed pictures come this much later still, since painting holds the interpreter too."""
PATIENCE_SECONDS = 0.15
"""How long a scene is still worked on once overtaken, so that a dragged slider shows something."""
SLOW_WORK_SECONDS = 0.1
STOP_SECONDS = 1.0
GRACE_SECONDS = 0.3
"""A thread that has not come out this long after it was interrupted is left behind."""
STUCK_SECONDS, PRECIOUS_SECONDS = 1.5, 5.0
"""How long an add-on may hold up other work: in a sampler; in training, a job or an import."""
STOPPED = "It was stopped before it finished."


@dataclass(frozen=True)
class Ready:
    catalog: Catalog
    devices: list[str]


class _Job(NamedTuple):
    work: Callable[["Studio"], Any]
    future: Future[Any]
    urgent: bool

    def fail(self, error: BaseException) -> None:
        with suppress(InvalidStateError):  # Two threads may answer for one that was left behind.
            self.future.set_exception(error)


def _between_pictures(scene: Scene, cost: float) -> float:
    seconds = max(FRAME_SECONDS, WORK_PER_PICTURE * cost)
    return seconds + FULL_SPEED_SECONDS if scene.step == END else seconds


class Worker:
    def __init__(self, load: Callable[[], Catalog] = installed) -> None:
        self.ready: Future[Ready] = Future()
        self.keepers: dict[str, Keeper] = {}
        """Of each experiment's latest training."""
        self._load = load
        self._wake = threading.Event()
        self._wanted: deque[tuple[Scene, bool]] = deque(maxlen=1)
        self._frames: deque[Frame] = deque(maxlen=1)
        self._jobs: deque[_Job] = deque()
        self._job: _Job | None = None  # the one under way
        self._experiment: str | None = None  # that of the last request that was taken
        self._resting: tuple[Scene, bool] | None = None  # the last request, once it is met
        self._mishaps: deque[tuple[str | None, Failure]] = deque(maxlen=1)
        self._catalog = self._studio_catalog = Catalog()
        self._studio: Studio | None = None
        self._busy_since: float | None = None  # when the present stride, picture or job began
        self._interrupted: tuple[FrameType, float] | None = None  # the plugin's call, and when
        self._stopping = False
        self._threads = [self._new_thread()]

    def start(self) -> None:
        self._thread.start()

    def want(self, scene: Scene, passing_frames: bool = False) -> None:
        """Work toward `scene`; with `passing_frames`, show the steps on the way there too."""
        self._wanted.append((scene, passing_frames))
        self._wake.set()

    def take_frame(self) -> Frame | None:
        return self._frames.pop() if self._frames else None

    def submit(self, job: Callable[["Studio"], T], urgent: bool = False) -> Future[T]:
        """Call `job` on the worker, between two strides. No add-on holds an `urgent` one up."""
        future: Future[T] = Future()
        self._jobs.append(_Job(job, future, urgent))
        self._wake.set()
        return future

    def wait_for(self, job: Future[Any], seconds: float) -> bool:
        """Block until a job is done, and say whether it is. Gives up early if it is stuck."""
        until = time.monotonic() + seconds
        while not futures.wait([job], 0.02).done and time.monotonic() < until:
            self.watch()
            if (own := self._job) and own.future is job and self._is_stuck_in_an_add_on():
                break
        return job.done()

    def use(self, catalog: Catalog) -> None:
        """Drop what is wanted, and work out all later scenes afresh with these plugins."""
        self._wanted.clear()
        self._catalog = catalog
        self._wake.set()

    def stalled(self, seconds: float) -> Place | None:
        """Where it is, if in a plugin's code and one piece of work has lasted this long."""
        since = self._busy_since
        if since is None or time.monotonic() - since < seconds:
            return None
        return plugin_line(stuck.frame_of(self._thread))

    def interrupt(self) -> None:
        """Break out of a plugin's code, and drop its scene; `take_mishap` then says where.

        If the thread does not come out, `watch` soon leaves it behind.
        """
        calls = plugin_frames(stuck.frame_of(self._thread))
        if calls and self._interrupted is None:
            if not self._another_experiment_waits():
                self._wanted.clear()
            self._interrupted = calls[-1], time.monotonic()
            self._busy_since = time.monotonic()
            stuck.raise_inside(self._thread, Interrupted)
            self._wake.set()

    def watch(self) -> None:
        """Call this often. It frees the worker from an add-on that holds up other work."""
        if self._stopping:
            return
        if self._interrupted is None:
            waits = self._another_experiment_waits() or any(job.urgent for job in self._jobs.copy())
            if waits and self._is_stuck_in_an_add_on():
                self.interrupt()
            return
        call, when = self._interrupted
        if call not in plugin_frames(stuck.frame_of(self._thread)):
            self._interrupted = None
        elif time.monotonic() - when > GRACE_SECONDS:
            self._interrupted = self._busy_since = None
            self._drop_work(stuck.leave_behind(self._thread))
            self._threads.append(self._new_thread())
            self._thread.start()

    def take_mishap(self, experiment: str | None) -> Failure | None:
        """Why work on this experiment was dropped with no frame to show for it."""
        whose, failure = self._mishaps.pop() if self._mishaps else (None, None)
        return failure if whose == experiment else None

    def stop(self) -> bool:
        """End the thread, by force if need be, and say whether every thread has ended."""
        self._stopping, thread = True, self._thread
        self._wake.set()
        if thread.is_alive() and not self.stalled(STOP_SECONDS):
            thread.join(STOP_SECONDS)
        if thread.is_alive():
            stuck.leave_behind(thread)
            thread.join(STOP_SECONDS)
        for keeper in list(self.keepers.values()):
            keeper.release()
        return not any(each.is_alive() for each in self._threads)

    @property
    def _thread(self) -> threading.Thread:
        return self._threads[-1]

    def _new_thread(self) -> threading.Thread:
        return threading.Thread(target=self._main, name="jumpscope worker", daemon=True)

    def _another_experiment_waits(self) -> bool:
        return any(scene.experiment != self._experiment for scene, _ in self._wanted.copy())

    def _is_stuck_in_an_add_on(self) -> bool:
        """A built-in plugin that is merely slow is left to finish."""
        if not (self.ready.done() and self.stalled(STUCK_SECONDS)):
            return False
        catalog, key = self._studio_catalog, self._experiment or ""
        stack = traceback.walk_stack(frame) if (frame := stuck.frame_of(self._thread)) else ()
        files = {each.f_code.co_filename for each, _ in stack}
        own = None if self._job else catalog.experiments.get(key)
        precious = not own or own.kind == "training" or "<frozen importlib._bootstrap>" in files
        if precious and not self.stalled(PRECIOUS_SECONDS):
            return False
        plugin = catalog.plugins.get(catalog.owners.get(key, "")) if own else None
        added = plugin and plugin.source.origin != BUILT_IN
        return bool(added or set(map(Path, files)) & catalog.stamps().keys())

    def _drop_work(self, failure: Failure) -> None:
        job, self._job, self._resting = self._job, None, None
        self._frames.clear()
        if self.ready.done():
            self._mishaps.append((self._experiment, failure))
        if job:
            job.fail(InputError(STOPPED))
        self._wake.set()

    # The rest runs on the thread.

    def _note_busy(self) -> None:
        stuck.end_if_left_behind()
        self._busy_since = time.monotonic()

    def _show(self, frame: Frame) -> None:
        stuck.end_if_left_behind()
        self._frames.append(frame)

    def _main(self) -> None:
        with suppress(Dismissed):
            try:
                self._open()
            except BaseException as error:
                stuck.end_if_left_behind()
                if self.ready.done():
                    raise
                self.ready.set_exception(error)
                return
            while not self._stopping:
                try:
                    self._take_turn()
                except BaseException as error:
                    stuck.end_if_left_behind()
                    self._drop_work(Failure.of(error))

    def _take_turn(self) -> None:
        studio = self._studio
        assert studio is not None
        if not (self._resting and studio.has_slow_work):
            if not self._wake.is_set():
                self._note_busy()
                studio.keep_training()  # It has paused, if it was running.
            stuck.end_if_left_behind()
            self._busy_since = None
            self._wake.wait()
        self._note_busy()
        self._wake.clear()
        # Taken first, so that a scene is never newer than the catalog that it meets.
        request = self._wanted.pop() if self._wanted else None
        if (catalog := self._catalog) is not self._studio_catalog:
            studio = self._studio = studio.successor(catalog)
            self._studio_catalog, self._resting = catalog, None
        if request:
            self._experiment = request[0].experiment
        self._do_jobs(studio)
        if request:
            self._work_toward(studio, *request)
        if self._resting and studio.has_slow_work:
            self._do_slow_work(studio, *self._resting)

    def _open(self) -> None:
        # oneDNN keeps buffers for each shape that it has multiplied, by default for 1,024 of them.
        for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "96")
        import torch

        from jumpscope.engine import devices
        from jumpscope.engine.studio import Studio

        # Torch's threads spin while they wait, so the window needs a core that they leave alone.
        torch.set_num_threads(max(1, min(torch.get_num_threads(), (os.cpu_count() or 1) - 1)))
        if self._studio is not None:
            self._studio = self._studio.successor(self._studio_catalog)
            return
        self._note_busy()
        catalog = self._load()
        self._note_busy()
        self._catalog = self._studio_catalog = catalog
        self._studio = Studio(catalog, self.keepers)
        self.ready.set_result(Ready(catalog, devices.available()))

    def _do_jobs(self, studio: "Studio") -> None:
        stuck.end_if_left_behind()
        while self._jobs:
            job = self._job = self._jobs.popleft()
            self._note_busy()
            try:
                result = job.work(studio)
                stuck.end_if_left_behind()
                job.future.set_result(result)
            except (Interrupted, Dismissed):
                raise
            except BaseException as error:
                job.fail(error)
            stuck.end_if_left_behind()
            self._job = None

    def _do_slow_work(self, studio: "Studio", scene: Scene, playing: bool) -> None:
        """Fill in slow panels, until something else is wanted or it is time to show them."""
        until = time.monotonic() + SLOW_WORK_SECONDS
        studio.do_slow_work()
        while studio.has_slow_work and not self._wake.is_set() and time.monotonic() < until:
            studio.do_slow_work()
        if not self._wanted:
            self._show(studio.shoot(scene, hurried=playing))

    def _work_toward(self, studio: "Studio", scene: Scene, passing_frames: bool) -> None:
        began = time.monotonic()
        next_picture = began + _between_pictures(scene, 0)
        while not self._stopping and self._catalog is self._studio_catalog:
            self._note_busy()
            self._experiment = scene.experiment
            arrived = studio.approach(scene)
            stuck.end_if_left_behind()
            self._resting = (scene, passing_frames) if arrived else None
            now = time.monotonic()
            if arrived or (passing_frames and now >= next_picture):
                self._show(studio.shoot(scene, arrived, hurried=passing_frames))
                cost = time.monotonic() - now
                next_picture = now + cost + _between_pictures(scene, cost)
                if arrived or self._wanted:
                    return
            elif self._wanted and now - began > PATIENCE_SECONDS:
                # If it is still playing, the picture is due.
                same_plugins = self._catalog is self._studio_catalog
                if passing_frames and self._wanted[-1][1] and same_plugins:
                    scene = self._wanted.pop()[0]
                else:
                    return
            if self._jobs and not self._wanted:  # A save must not overtake the pause before it.
                self._do_jobs(studio)
