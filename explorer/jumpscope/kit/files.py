"""Paths that users give, and writing so that a failure leaves the old file whole. No torch."""

import os
import shutil
import uuid
from pathlib import Path

from jumpscope.errors import InputError


def user_path(given: str | Path) -> Path:
    """With `~` expanded. As in a shell, an unknown `~name` stays; `Path.expanduser` would raise."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def require_writable(path: Path, field: str | None = None) -> None:
    """Refuse, before any slow work, a path that `write_atomically` would fail on."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file", field)
        folder = next(each for each in path.absolute().parents if each.exists())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}", field) from error
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {path}: {folder} is not a writable folder", field)


def write_atomically(path: Path, content: bytes) -> None:
    """Missing folders are made, and a file that is replaced keeps its permissions."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            if path.is_file():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
