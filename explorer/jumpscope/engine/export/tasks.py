"""An export is a generator that hands out its slow work, so one version serves every caller.

The command line does each errand on the spot. The window sends it to a thread and keeps drawing.
Closing the generator cancels the export.
"""

from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Errand:
    """Work that touches no widget. The task is sent its finished `Future`."""

    work: Callable[[], Any]
    uses_torch: bool


Task: TypeAlias = Generator[Errand | float, Any, T]
"""A float that it yields is the share done."""


def on_worker(work: Callable[[], T]) -> Task[T]:
    """For torch work, which must be brief: the run on screen waits for it."""
    done: Future[T] = yield Errand(work, uses_torch=True)
    return done.result()


def in_background(work: Callable[[], T]) -> Task[T]:
    done: Future[T] = yield Errand(work, uses_torch=False)
    return done.result()


def part(task: Task[T], start: float, stop: float) -> Task[T]:
    """`task` as the stretch of a longer one from share `start` to share `stop`."""
    reply = None
    with closing(task):
        while True:
            try:
                asked = task.send(reply)
            except StopIteration as end:
                result: T = end.value
                break
            reply = yield asked if isinstance(asked, Errand) else start + (stop - start) * asked
    yield stop
    return result


def carry_out(task: Task[T], report: Callable[[float], object] = lambda share: None) -> T:
    """The whole task on this thread."""
    reply: Future[Any] | None = None
    with closing(task):
        while True:
            try:
                asked = task.send(reply)
            except StopIteration as end:
                result: T = end.value
                return result
            if not isinstance(asked, Errand):
                report(asked)
                continue
            reply = Future()
            try:
                reply.set_result(asked.work())
            except Exception as error:
                reply.set_exception(error)
