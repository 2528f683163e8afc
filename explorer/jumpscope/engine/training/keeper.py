"""Keeps one run of training in the store as it goes, and takes it up again."""

import threading
import time
import uuid
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from jumpscope.api import Experiment, InputError
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure
from jumpscope.engine.stuck import end_if_left_behind, unless_stuck_in
from jumpscope.engine.training.store import Entry, Identity, Note
from jumpscope.kit.data_files import DESTINATION, DataFiles
from jumpscope.kit.files import user_path

LEAST_SECONDS = 3.0
WORK_PER_CHECKPOINT = 50
"""Training goes on for this many times as long as a checkpoint took, before the next."""


def files_of(experiment: Experiment[Any, Any]) -> DataFiles:
    """Noted on the experiment when first asked for; `kit.Training` does so as it is made."""
    if "data_files" not in vars(experiment):
        vars(experiment)["data_files"] = DataFiles.of(experiment.params, hold=True)
    files: DataFiles = vars(experiment)["data_files"]
    return files


def require_destination(experiment: Experiment[Any, Any], state: Any) -> None:
    """Refuse now, and not after the work, a model that could not be saved."""
    from jumpscope.kit.training import Training

    if isinstance(experiment, Training) and hasattr(experiment, "shelf"):
        experiment.destination(state)


class Keeper:
    """`code` is the digest of the plugin's source. With a `file`, that stands in for the store.

    Any thread may `release` or `discard`, also while the one that trains is stuck.
    """

    def __init__(self, code: str, file: Path | None = None) -> None:
        self.step: int | None = None
        """The step that is on disk, if one is."""
        self.trouble = ""
        """Why the latest checkpoint could not be written."""
        self.tuned = self._closed = False
        self._code, self._file = code, file
        self._entry: Entry | None = None
        self._kept: object = None
        self._next = time.monotonic() + LEAST_SECONDS
        self._changing = threading.Lock()

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._next

    @staticmethod
    def can_keep(experiment: Experiment[Any, Any]) -> bool:
        return type(experiment).write_checkpoint is not Experiment.write_checkpoint

    def identity(self, experiment: Experiment[Any, Any]) -> Identity:
        return Identity(
            experiment=experiment.id,
            seed=experiment.draws.seed,
            device=str(experiment.device),
            code=self._code,
            settings=files_of(experiment).identity(experiment.params),
        )

    def resume(self, name: str, experiment: Experiment[Any, Any]) -> tuple[int, Any]:
        """The step and the state of a kept run, which is this keeper's from now on."""
        entry = Entry(name)
        try:
            if not (entry.claim() and (note := entry.note())):
                raise InputError("The kept training has gone, or is running elsewhere.")
            if fault := _difference(note.identity, self.identity(experiment)):
                raise InputError(f"The kept training cannot go on, since {fault} has changed.")
            step, state = experiment.read_checkpoint(entry.folder / note.checkpoint)
        except BaseException:
            entry.release()
            raise
        self._entry, self.step, self.tuned = entry, step, note.tuned
        self._kept = step, experiment.params
        return step, state

    def keep(
        self, experiment: Experiment[Any, Any], state: Any, step: int, anew: bool = False
    ) -> None:
        """Write a checkpoint, if there is anything new. A failure is only noted, in `trouble`."""
        known = self._kept == (step, experiment.params) and not anew
        if known or self._closed or not self.can_keep(experiment):
            return
        began = time.monotonic()
        try:
            with unless_stuck_in(self):
                if self._file:
                    experiment.write_checkpoint(state, self._file)
                else:
                    self._store(experiment, state, step)
            self.step, self.trouble = step, ""
        except OSError as error:
            self.trouble = f"cannot write {error.filename}: {error.strerror}"
        except PLUGIN_ERRORS as error:
            self.trouble = Failure.of(error).summary
        self._kept, now = (step, experiment.params), time.monotonic()
        self._next = now + max(LEAST_SECONDS, WORK_PER_CHECKPOINT * (now - began))

    def _store(self, experiment: Experiment[Any, Any], state: Any, step: int) -> None:
        if (entry := self._entry) is None:
            entry = Entry()
            entry.folder.mkdir(parents=True)
            entry.claim()
            self._entry = entry
        for file in chain(*files_of(experiment).values()):
            entry.keep_copy(file)
        settings = experiment.params.model_dump(mode="json") | files_of(experiment).located()
        if isinstance(out := settings.get("out"), str):
            settings["out"] = str(user_path(out).absolute())
        note = Note(
            identity=self.identity(experiment),
            settings=settings,
            tuned=self.tuned,
            step=step,
            steps=experiment.steps,
            checkpoint=f"{uuid.uuid4().hex}.checkpoint",
        )
        try:
            experiment.write_checkpoint(state, entry.folder / note.checkpoint)
            (entry.folder / note.checkpoint).stat()
        except BaseException:
            with suppress(OSError):
                (entry.folder / note.checkpoint).unlink()
            raise
        end_if_left_behind()
        with self._changing:
            if self._closed and self._entry is None:  # It was discarded meanwhile.
                entry.remove()
            else:
                entry.commit(note)

    def saved(self) -> None:
        """The model is saved, so nothing need be kept until the run goes on."""
        with self._changing:
            if self._entry:
                self._entry.remove()
            self._entry, self.step, self.trouble = None, None, ""

    def discard(self) -> None:
        self._closed = True
        self.saved()

    def release(self) -> None:
        """Leave what is kept for whoever takes it up."""
        self._closed = True
        if entry := self._entry:
            entry.release() if self.step is not None else entry.remove()


def learns_alike(one: Any, other: Any) -> bool:
    """Whether two sets of settings differ at most in where the model goes."""
    return bool(one.model_dump(exclude=DESTINATION) == other.model_dump(exclude=DESTINATION))


def _difference(kept: Identity, present: Identity) -> str:
    """Other code is none: whoever asks to go on after an update would lose the weights."""
    kept = kept.model_copy(update={"code": present.code})
    names = (n for n, value in present.settings.items() if kept.settings.get(n) != value)
    return next((f"its {name}" for name in names), "" if kept == present else "its seed or device")
