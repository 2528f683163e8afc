"""Keeps a bookmark up to date on disk, so that neither quitting nor a crash loses anything."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs
from PySide6.QtCore import QLockFile, QObject, QTimer

from jumpscope.api import InputError
from jumpscope.engine.lessons.bookmark import Bookmark, read_bookmark, write_bookmark

PERIOD_MILLISECONDS = 1000


def _locked(file: Path) -> QLockFile | None:
    """None while a window that is still running holds the file."""
    lock = QLockFile(str(file.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


class Bookmarks(QObject):
    """Each window has a file of its own, which a later window takes over."""

    def __init__(self, describe: Callable[[], Bookmark], parent: QObject) -> None:
        super().__init__(parent)
        self._describe = describe
        self._folder = platformdirs.user_data_path("jumpscope", appauthor=False) / "bookmarks"
        self._file = self._folder / f"{uuid.uuid4().hex}.json"
        self._lock: QLockFile | None = None
        self._written: Bookmark | None = None
        self._timer = QTimer(self, interval=PERIOD_MILLISECONDS)
        self._timer.timeout.connect(self.save)

    def take_over(self, lesson: Path | None) -> Bookmark | None:
        """Start saving, and take over the latest that no window holds, unsaved work first.

        Given a `lesson`, only that of a window that crashed with it open.
        """
        self._timer.start()
        left: dict[Path, tuple[Bookmark, QLockFile]] = {}
        with suppress(OSError):  # Without its folder the window works, and only forgets.
            self._folder.mkdir(parents=True, exist_ok=True)
            for file in sorted(self._folder.glob("*.json"), key=lambda f: -f.stat().st_mtime_ns):
                if (lock := _locked(file)) and (mark := read_bookmark(file)):
                    left[file] = mark, lock
        crashed = [file for file, (m, _) in left.items() if m.path == lesson and not m.closed]
        suited = crashed if lesson else left
        chosen = max(suited, key=lambda file: left[file][0].draft is not None, default=None)
        for file, (mark, lock) in left.items():
            if file != chosen:
                if mark.draft is None:
                    with suppress(OSError):
                        file.unlink()
                lock.unlock()
        if chosen is None:
            self._lock = _locked(self._file)
            return None
        self._file, (mark, self._lock) = chosen, left[chosen]
        # If that very scene was what crashed, the launch after this one does without it.
        self._write(mark.model_copy(update={"view": None, "index": None, "presenting": False}))
        return mark

    def save(self) -> None:
        if self._timer.isActive():
            self._write(self._describe())

    def close(self) -> None:
        """The user has been asked about unsaved work, so no draft is kept."""
        if self._timer.isActive():
            self._timer.stop()
            mark = self._describe()
            index = None if mark.draft else mark.index
            self._write(mark.model_copy(update={"draft": None, "index": index, "closed": True}))
        if self._lock is not None:
            self._lock.unlock()

    def _write(self, bookmark: Bookmark) -> None:
        if bookmark != self._written:
            with suppress(InputError):
                write_bookmark(bookmark, self._file)
                self._written = bookmark
