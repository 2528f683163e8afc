"""The files that a training run's settings name, as they were when it began. No torch."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jumpscope_assets
from jumpscope.api import InputError, Params
from jumpscope.api.params import controls_of
from jumpscope.kit.files import user_path

if TYPE_CHECKING:
    from jumpscope.kit.weights import Shelf

SEPARATOR = "|"
DESTINATION = {"out", "overwrite"}
"""The settings that say where a model goes, and have no part in what it learns."""
MOST_HELD, ALWAYS_HELD = 128 * 2**20, 16 * 2**20


def digest_of(path: Path) -> str | None:
    """The content's SHA-256; None if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


@dataclass(frozen=True)
class DataFile:
    path: Path
    digest: str | None
    content: bytes | None = None

    @classmethod
    def read(cls, path: Path, hold: bool) -> "DataFile":
        if os.access(path, os.R_OK) and path.stat().st_size <= (MOST_HELD if hold else ALWAYS_HELD):
            content = path.read_bytes()
            return cls(path, hashlib.sha256(content).hexdigest(), content)
        return cls(path, digest_of(path))

    @property
    def has_changed(self) -> bool:
        return digest_of(self.path) != self.digest


class DataFiles(dict[str, list[DataFile]]):
    """By setting. Built-in data and the models that ship are not among them."""

    @classmethod
    def of(cls, params: Params, shelf: "Shelf | None" = None, hold: bool = False) -> "DataFiles":
        """Small ones are held in memory, and with `hold` large ones too, for `as_they_were`."""
        found = cls()
        for name, control in controls_of(params).items():
            value = getattr(params, name)
            takes_file = name in ("data", "start_from") or (control.file and name != "out")
            if not (takes_file and value and isinstance(value, str)):
                continue
            if control.named and value in control.named():
                on_shelf = shelf and name != "data" and value in shelf.names()
                paths = [shelf.find(value)] if shelf and on_shelf else []
                paths = [path for path in paths if jumpscope_assets.MODELS not in path.parents]
            else:
                paths = _files([value]) or _files(value.split(SEPARATOR))
            if paths:
                found[name] = [DataFile.read(path, hold) for path in paths]
        return found

    def identity(self, params: Params) -> dict[str, Any]:
        """The settings that decide what is learned, with each file's digest for its path."""
        digests = {name: [file.digest for file in files] for name, files in self.items()}
        return params.model_dump(mode="json", exclude=DESTINATION) | digests

    def data_at(self, path: Path) -> DataFile | None:
        """The one that writing to `path` would destroy. A model may replace its starting point."""
        files = (file for name, each in self.items() if name != "start_from" for file in each)
        return next((file for file in files if _same_file(file.path, path)), None)

    def located(self) -> dict[str, str]:
        """The settings that find the files from any folder."""
        return {name: SEPARATOR.join(str(f.path) for f in files) for name, files in self.items()}

    @contextmanager
    def as_they_were(self) -> Iterator[dict[str, str]]:
        """Settings that name a passing copy of any file that has changed or gone."""
        changed = [name for name, files in self.items() if any(f.has_changed for f in files)]
        if not changed:
            yield {}
            return
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            yield {
                name: SEPARATOR.join(_copy(file, folder) for file in self[name]) for name in changed
            }


def _files(names: Iterable[str]) -> list[Path]:
    paths = (user_path(name).absolute() for name in names)
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (never raises)


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def _copy(file: DataFile, folder: str) -> str:
    if file.content is None:
        raise InputError(f"{file.path.name} has changed since the training began; put it back")
    copy = Path(tempfile.mkdtemp(dir=folder), file.path.name)
    copy.write_bytes(file.content)
    return str(copy)
