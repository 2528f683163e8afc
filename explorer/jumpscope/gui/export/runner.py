"""Carries out an export a little at a time, between the window's own frames."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from jumpscope.engine.export.tasks import Errand, Task
from jumpscope.engine.failure import Failure
from jumpscope.engine.worker import Worker

T = TypeVar("T")

POLL_MILLISECONDS = 3
TURN_SECONDS = 0.008


class Runner(QObject):
    progressed = Signal(float)
    failed = Signal(str)

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = worker
        self._task: Task[Any] | None = None
        self._then: Callable[[Any], object] = lambda result: None
        self._errand: Future[Any] | None = None
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._go_on)

    @property
    def busy(self) -> bool:
        return self._task is not None

    def start(self, task: Task[T], then: Callable[[T], object]) -> None:
        self.cancel()
        self._task, self._then = task, then
        self._timer.start()

    def cancel(self) -> None:
        """An errand that is under way finishes, and its result is dropped."""
        self._timer.stop()
        task, self._task, self._errand = self._task, None, None
        if task is not None:
            task.close()

    def _go_on(self) -> None:
        until = time.monotonic() + TURN_SECONDS
        while self._task and (not self._errand or self._errand.done()) and time.monotonic() < until:
            reply, self._errand = self._errand, None
            try:
                asked = self._task.send(reply)
            except StopIteration as end:
                self.cancel()
                self._then(end.value)
                return
            except Exception as error:
                self.cancel()
                self.failed.emit(Failure.of(error).summary)
                return
            if isinstance(asked, Errand):
                self._errand = self._submit(asked)
            else:
                self.progressed.emit(asked)

    def _submit(self, errand: Errand) -> Future[Any]:
        if errand.uses_torch:
            return self._worker.submit(lambda studio: errand.work())
        thread = ThreadPoolExecutor(1, "jumpscope export")
        done = thread.submit(errand.work)
        thread.shutdown(wait=False)
        return done
