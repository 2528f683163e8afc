"""Unsaved training in the user's data folder: a folder for each run. No torch.

A run's folder holds a checkpoint, a note that names it, a lock that its process holds, and copies
of its small data files.
"""

import atexit
import shutil
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import platformdirs
from filelock import FileLock
from pydantic import BaseModel

from jumpscope.engine.catalog import Catalog
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.settings import validate
from jumpscope.kit.data_files import ALWAYS_HELD, SEPARATOR, DataFile
from jumpscope.kit.files import write_atomically

NOTE = "note.json"
CLAIM_SECONDS = 0.3
"""Another process may hold a lock for a moment, only to see whether it is free."""
DEBRIS_SECONDS = 3600


class Identity(BaseModel, frozen=True):
    """All that decides the weights. Digests stand for the plugin's code, and for each file."""

    experiment: str
    seed: int
    device: str
    code: str
    settings: dict[str, Any]


class Note(BaseModel, frozen=True):
    """`settings` start the run again from any folder. It is `tuned` if they changed on the way."""

    format: Literal[1] = 1
    identity: Identity
    settings: dict[str, Any]
    tuned: bool
    step: int
    steps: int
    checkpoint: str


def folder() -> Path:
    return platformdirs.user_data_path("jumpscope", appauthor=False) / "training"


class Entry:
    """One run's folder. Only whoever has claimed it may change it."""

    def __init__(self, name: str | None = None) -> None:
        self.name = name or uuid.uuid4().hex
        self.folder = folder() / self.name
        self._lock = FileLock(self.folder / "lock", thread_local=False)

    def claim(self, seconds: float = CLAIM_SECONDS) -> bool:
        with suppress(OSError):  # which a timeout is
            if self.folder.is_dir():
                self._lock.acquire(seconds)
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release(force=True)

    def note(self) -> Note | None:
        try:
            return Note.model_validate_json((self.folder / NOTE).read_bytes())
        except (OSError, ValueError):
            return None

    def copy_of(self, file: DataFile) -> Path:
        return self.folder / "data" / str(file.digest)

    def keep_copy(self, file: DataFile) -> None:
        copy = self.copy_of(file)
        if file.content is not None and len(file.content) <= ALWAYS_HELD and not copy.exists():
            copy.parent.mkdir(exist_ok=True)
            write_atomically(copy, file.content)

    def commit(self, note: Note) -> None:
        """Make the note's checkpoint the present one. A kill at any moment leaves a whole pair."""
        write_atomically(self.folder / NOTE, note.model_dump_json().encode())
        for file in self.folder.iterdir():
            if file.name not in (NOTE, "lock", note.checkpoint):
                with suppress(OSError):
                    file.unlink()

    def remove(self) -> None:
        with suppress(OSError):
            (self.folder / NOTE).unlink()
        self.release()  # First, since Windows does not delete a file that is open.
        shutil.rmtree(self.folder, ignore_errors=True)


@dataclass(frozen=True)
class KeptRun:
    name: str
    note: Note
    bytes: int
    time: float

    def __str__(self) -> str:
        note, data = self.note, str(self.note.settings.get("data") or "")
        files = ", ".join(Path(part).name for part in data.split(SEPARATOR))
        subject = " on ".join(filter(None, (note.identity.experiment, files)))
        when = time.strftime("%d %b, %H:%M", time.localtime(self.time)).lstrip("0")
        return f"{subject}, at step {note.step:,} of {note.steps:,} ({when})"

    def with_its_data(self, look_for: Callable[[DataFile], Path]) -> "KeptRun":
        """Naming a copy of each file that has changed or gone: its own, or else one looked for."""
        settings = dict(self.note.settings)
        for name, digests in self.note.identity.settings.items():
            if isinstance(digests, list) and isinstance(given := settings.get(name), str):
                paths = given.split(SEPARATOR) if len(digests) > 1 else [given]
                files = map(DataFile, map(Path, paths), digests)
                found = (self._copy(f) or look_for(f) if f.has_changed else f.path for f in files)
                settings[name] = SEPARATOR.join(map(str, found))
        return replace(self, note=self.note.model_copy(update={"settings": settings}))

    def _copy(self, file: DataFile) -> Path | None:
        """Under the file's name, and outside the run's folder, which goes when it is saved."""
        kept = replace(file, path=Entry(self.name).copy_of(file))
        if kept.has_changed:
            return None
        passing = tempfile.mkdtemp()
        atexit.register(shutil.rmtree, passing, ignore_errors=True)
        return shutil.copyfile(kept.path, Path(passing, file.path.name))

    def recipe(self, catalog: Catalog) -> Recipe:
        run = self.note.identity
        params = validate(catalog.experiment(run.experiment), self.note.settings, catalog)
        return Recipe(run.experiment, params, run.seed, run.device, resumes=self.name)

    def discard(self) -> None:
        if (entry := Entry(self.name)).claim():
            entry.remove()


def kept_runs() -> list[KeptRun]:
    """Those that no live process holds, the latest first."""
    return sorted(_unclaimed(), key=lambda run: -run.time)


def _unclaimed() -> Iterator[KeptRun]:
    for path in folder().glob("[0-9a-f]" * 32):
        if not (entry := Entry(path.name)).claim(0):
            continue
        try:
            with suppress(OSError):
                if note := entry.note():
                    size = sum(file.stat().st_size for file in path.rglob("*"))
                    yield KeptRun(path.name, note, size, (path / NOTE).stat().st_mtime)
                elif not (path / NOTE).exists() and _age(path) > DEBRIS_SECONDS:
                    entry.remove()  # Its process was killed in the first write.
        finally:
            entry.release()


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def size_of(runs: list[KeptRun]) -> str:
    return f"{max(sum(run.bytes for run in runs) / 1e6, 0.1):,.1f} MB"
