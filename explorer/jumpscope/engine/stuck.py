"""Threads that are stuck in a plugin: breaking them out, or leaving them behind.

Python can raise an exception inside another thread, but only between two bytecodes. A thread that
sleeps, or is in a C call, is left where it is, and ends as soon as it wakes.
"""

import ctypes
import sys
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from types import FrameType

from jumpscope.engine.failure import Dismissed, Failure
from jumpscope.errors import InputError

LEFT_BEHIND = "jumpscope worker, left behind"
"""The name that such a thread is given."""

_left: dict[threading.Thread, Failure] = {}
_doing: dict[threading.Thread, Hashable] = {}


def frame_of(thread: threading.Thread) -> FrameType | None:
    return sys._current_frames().get(thread.ident or 0) if thread.is_alive() else None


def raise_inside(thread: threading.Thread, error: type[BaseException]) -> None:
    if thread.is_alive():
        ident = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(error))


def leave_behind(thread: threading.Thread) -> Failure:
    """Says where it was."""
    thread.name = LEFT_BEHIND
    failure = _left[thread] = Failure.of_running(frame_of(thread))
    raise_inside(thread, Dismissed)
    return failure


def end_if_left_behind() -> None:
    """Call this before touching what threads share, since a plugin may have caught `Dismissed`."""
    if threading.current_thread() in _left:
        raise Dismissed


@contextmanager
def unless_stuck_in(work: Hashable) -> Iterator[None]:
    """An `InputError` if a thread was left behind in this very work, and is still there."""
    for other, doing in list(_doing.items()):
        if doing == work and other in _left:
            raise InputError(_left[other].summary)
    _doing[threading.current_thread()] = work
    try:
        yield
    finally:
        _doing.pop(threading.current_thread(), None)
