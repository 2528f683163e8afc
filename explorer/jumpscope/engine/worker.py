"""The thread that does all the torch work, from importing it on.

The window says which scene it wants and later collects the latest frame. Neither waits for the
other, and what has been overtaken is dropped, so nothing can queue up.
"""

import ctypes
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from jumpscope.engine.catalog import Catalog, installed
from jumpscope.engine.frames import Frame
from jumpscope.engine.scene import Scene

if TYPE_CHECKING:
    from jumpscope.engine.studio import Studio

T = TypeVar("T")

FRAME_SECONDS = 1 / 60
WORK_PER_PICTURE = 5
"""A run that is behind works this many times as long as it spends on pictures."""
PATIENCE_SECONDS = 0.15
"""How long a scene is still worked on once overtaken, so that a dragged slider shows something."""
CHORE_SECONDS = 0.1
STOP_SECONDS = 1.0


@dataclass(frozen=True)
class Ready:
    catalog: Catalog
    devices: list[str]


class _Stopped(BaseException):
    """Raised inside a worker that does not stop when asked."""


class Worker:
    def __init__(self, load: Callable[[], Catalog] = installed) -> None:
        self.ready: Future[Ready] = Future()
        self._load = load
        self._wake = threading.Event()
        self._wanted: deque[tuple[Scene, bool]] = deque(maxlen=1)
        self._frames: deque[Frame] = deque(maxlen=1)
        self._jobs: deque[tuple[Callable[[Studio], Any], Future[Any]]] = deque()
        self._resting: tuple[Scene, bool] | None = None  # the last wish, once it is met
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

    def stop(self) -> bool:
        """End the thread, by force if need be, and say whether it ended."""
        self._stopping = True
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join(STOP_SECONDS)
        if self._thread.is_alive():
            thread = ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Stopped))
            self._thread.join(STOP_SECONDS)
        return not self._thread.is_alive()

    def _main(self) -> None:
        try:
            studio = self._open()
            while not self._stopping:
                if not (self._resting and studio.has_chores):
                    self._wake.wait()
                self._wake.clear()
                self._do_jobs(studio)
                if self._wanted:
                    self._pursue(studio, *self._wanted.pop())
                if self._resting and studio.has_chores:
                    self._do_chores(studio, *self._resting)
        except _Stopped:
            pass
        except Exception as error:
            if self.ready.done():
                raise
            self.ready.set_exception(error)

    def _open(self) -> "Studio":
        # oneDNN keeps buffers for each shape that it has multiplied, by default for 1,024 of them.
        for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(cache, "96")
        import torch

        from jumpscope.engine import devices
        from jumpscope.engine.studio import Studio

        # Torch's threads spin while they wait, so the window needs a core that they leave alone.
        torch.set_num_threads(max(1, min(torch.get_num_threads(), (os.cpu_count() or 1) - 1)))
        catalog = self._load()
        self.ready.set_result(Ready(catalog, devices.available()))
        return Studio(catalog)

    def _do_jobs(self, studio: "Studio") -> None:
        while self._jobs:
            job, future = self._jobs.popleft()
            try:
                future.set_result(job(studio))
            except Exception as error:
                future.set_exception(error)

    def _do_chores(self, studio: "Studio", scene: Scene, playing: bool) -> None:
        """Fill in slow panels, until something else is wanted or it is time to show them."""
        until = time.monotonic() + CHORE_SECONDS
        studio.do_chore()
        while studio.has_chores and not self._wake.is_set() and time.monotonic() < until:
            studio.do_chore()
        if not self._wanted:
            self._frames.append(studio.shoot(scene, hurried=playing))

    def _pursue(self, studio: "Studio", scene: Scene, passing_frames: bool) -> None:
        began = time.monotonic()
        next_picture = began + FRAME_SECONDS
        while not self._stopping:
            arrived = studio.approach(scene)
            self._resting = (scene, passing_frames) if arrived else None
            now = time.monotonic()
            if arrived or (passing_frames and now >= next_picture):
                self._frames.append(studio.shoot(scene, arrived, hurried=passing_frames))
                cost = time.monotonic() - now
                next_picture = now + cost + max(FRAME_SECONDS, WORK_PER_PICTURE * cost)
                if arrived or self._wanted:
                    return
            elif self._wanted and now - began > PATIENCE_SECONDS:
                if passing_frames and self._wanted[-1][1]:  # still playing: the picture is due
                    scene = self._wanted.pop()[0]
                else:
                    return
            self._do_jobs(studio)
