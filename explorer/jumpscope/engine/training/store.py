"""Unsaved training in the user's data folder: a folder for each run. No torch.

A run's folder holds a checkpoint, a note that names it, and a lock that its process holds.
"""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import platformdirs
from filelock import FileLock
from pydantic import BaseModel

from jumpscope.engine.catalog import Catalog
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.settings import validate
from jumpscope.kit.data_files import SEPARATOR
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
                    size = sum(file.stat().st_size for file in path.iterdir())
                    yield KeptRun(path.name, note, size, (path / NOTE).stat().st_mtime)
                elif not (path / NOTE).exists() and _age(path) > DEBRIS_SECONDS:
                    entry.remove()  # Its process was killed in the first write.
        finally:
            entry.release()


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def size_of(runs: list[KeptRun]) -> str:
    return f"{max(sum(run.bytes for run in runs) / 1e6, 0.1):,.1f} MB"
