"""The thread that does all the torch work, from importing it on.

The window says which scene it wants and later collects the latest frame. Neither waits for the
other, and what has been overtaken is dropped, so nothing can queue up.
"""

import ctypes
import os
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar

from jumpscope.engine.catalog import Catalog, installed
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure, Interrupted, Place, plugin_line
from jumpscope.engine.frames import Frame
from jumpscope.engine.scene import END, Scene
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


@dataclass(frozen=True)
class Ready:
    catalog: Catalog
    devices: list[str]


class _Stopped(BaseException):
    """Raised inside a worker that does not stop when asked."""


def _between_pictures(scene: Scene, cost: float) -> float:
    seconds = max(FRAME_SECONDS, WORK_PER_PICTURE * cost)
    return seconds + FULL_SPEED_SECONDS if scene.step == END else seconds


class Worker:
    def __init__(self, load: Callable[[], Catalog] = installed) -> None:
        self.ready: Future[Ready] = Future()
        self._load = load
        self._wake = threading.Event()
        self._wanted: deque[tuple[Scene, bool]] = deque(maxlen=1)
        self._frames: deque[Frame] = deque(maxlen=1)
        self._jobs: deque[tuple[Callable[[Studio], Any], Future[Any]]] = deque()
        self._resting: tuple[Scene, bool] | None = None  # the last request, once it is met
        self._mishaps: deque[Failure] = deque(maxlen=1)
        self._catalog = self._studio_catalog = Catalog()
        self._busy_since: float | None = None  # when the present stride, picture or job began
        self._stopping = False
        self._thread = threading.Thread(target=self._main, name="jumpscope worker", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def want(self, scene: Scene, passing_frames: bool = False) -> None:
        """Work toward `scene`; with `passing_frames`, show the steps on the way there too."""
        self._wanted.append((scene, passing_frames))
        self._wake.set()

    def take_frame(self) -> Frame | None:
        return self._frames.pop() if self._frames else None

    def submit(self, job: Callable[["Studio"], T]) -> Future[T]:
        """Call `job` on the worker, between two strides."""
        future: Future[T] = Future()
        self._jobs.append((job, future))
        self._wake.set()
        return future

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
        return plugin_line(self._frame())

    def files_running(self) -> set[Path]:
        """The files that are on its stack."""
        stack = traceback.walk_stack(frame) if (frame := self._frame()) else ()
        return {Path(each.f_code.co_filename) for each, _ in stack}

    def _frame(self) -> FrameType | None:
        return sys._current_frames().get(self._thread.ident or 0)

    def interrupt(self) -> None:
        """Break out of the present work and drop what is wanted; `take_mishap` then says where.

        A call into native code has to end first.
        """
        if self._busy_since is not None:
            self._wanted.clear()
            self._note_busy()
            self._raise_inside(Interrupted)
            self._wake.set()

    def take_mishap(self) -> Failure | None:
        """Why work was dropped with no frame to show for it."""
        return self._mishaps.pop() if self._mishaps else None

    def stop(self) -> bool:
        """End the thread, by force if need be, and say whether it ended."""
        self._stopping = True
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join(STOP_SECONDS)
        if self._thread.is_alive():
            self._raise_inside(_Stopped)
            self._thread.join(STOP_SECONDS)
        return not self._thread.is_alive()

    def _raise_inside(self, error: type[BaseException]) -> None:
        thread = ctypes.c_ulong(self._thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(error))

    def _note_busy(self) -> None:
        self._busy_since = time.monotonic()

    def _main(self) -> None:
        try:
            self._studio = self._open()
            while not self._stopping:
                try:
                    self._take_turn()
                except (*PLUGIN_ERRORS, Interrupted) as error:
                    self._resting = None
                    self._frames.clear()
                    self._mishaps.append(Failure.of(error))
                    self._wake.set()
        except _Stopped:
            pass
        except (Exception, Interrupted) as error:
            if self.ready.done():
                raise
            self.ready.set_exception(error)

    def _take_turn(self) -> None:
        if not (self._resting and self._studio.has_slow_work):
            self._busy_since = None
            self._wake.wait()
        self._wake.clear()
        self._note_busy()
        # Taken first, so that a scene is never newer than the catalog that it meets.
        request = self._wanted.pop() if self._wanted else None
        if (catalog := self._catalog) is not self._studio_catalog:
            self._studio, self._studio_catalog = self._studio.successor(catalog), catalog
            self._resting = None
        self._do_jobs(self._studio)
        if request:
            self._work_toward(self._studio, *request)
        if self._resting and self._studio.has_slow_work:
            self._do_slow_work(self._studio, *self._resting)

    def _open(self) -> "Studio":
        # oneDNN keeps buffers for each shape that it has multiplied, by default for 1,024 of them.
        for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "96")
        import torch

        from jumpscope.engine import devices
        from jumpscope.engine.studio import Studio

        # Torch's threads spin while they wait, so the window needs a core that they leave alone.
        torch.set_num_threads(max(1, min(torch.get_num_threads(), (os.cpu_count() or 1) - 1)))
        self._note_busy()
        catalog = self._catalog = self._studio_catalog = self._load()
        self._busy_since = None
        self.ready.set_result(Ready(catalog, devices.available()))
        return Studio(catalog)

    def _do_jobs(self, studio: "Studio") -> None:
        while self._jobs:
            job, future = self._jobs.popleft()
            self._note_busy()
            try:
                future.set_result(job(studio))
            except PLUGIN_ERRORS as error:
                future.set_exception(error)
            except Interrupted:
                future.set_exception(InputError("It was stopped before it finished."))
                raise

    def _do_slow_work(self, studio: "Studio", scene: Scene, playing: bool) -> None:
        """Fill in slow panels, until something else is wanted or it is time to show them."""
        until = time.monotonic() + SLOW_WORK_SECONDS
        studio.do_slow_work()
        while studio.has_slow_work and not self._wake.is_set() and time.monotonic() < until:
            studio.do_slow_work()
        if not self._wanted:
            self._frames.append(studio.shoot(scene, hurried=playing))

    def _work_toward(self, studio: "Studio", scene: Scene, passing_frames: bool) -> None:
        began = time.monotonic()
        next_picture = began + _between_pictures(scene, 0)
        while not self._stopping and self._catalog is self._studio_catalog:
            self._note_busy()
            arrived = studio.approach(scene)
            self._resting = (scene, passing_frames) if arrived else None
            now = time.monotonic()
            if arrived or (passing_frames and now >= next_picture):
                self._frames.append(studio.shoot(scene, arrived, hurried=passing_frames))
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
            self._do_jobs(studio)
