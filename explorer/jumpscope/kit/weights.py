"""Weight files: safetensors, with a JSON configuration and a format version in the metadata."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
import safetensors.torch
import torch
from torch import Tensor

import jumpscope_assets
from jumpscope.errors import InputError
from jumpscope.kit.files import user_path, write_atomically

FORMAT_VERSION, READABLE_VERSIONS = 2, ("1", "2")
"""Version 1 differs only in that a DNA model may hold its training sequences."""
SUFFIX = ".safetensors"

T = TypeVar("T")


def weights_as_bytes(
    family: str, config: Mapping[str, Any], tensors: Mapping[str, Tensor]
) -> bytes:
    metadata = {"format_version": str(FORMAT_VERSION), "family": family}
    stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return safetensors.torch.save(stored, metadata | {"config": json.dumps(config)})


def write_weights(
    path: Path, family: str, config: Mapping[str, Any], tensors: Mapping[str, Tensor]
) -> None:
    write_atomically(path, weights_as_bytes(family, config, tensors))


def read_weights(path: Path, family: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The configuration and the tensors, on the CPU."""
    try:
        with safetensors.safe_open(path, "pt", device="cpu") as file, torch.device("cpu"):
            metadata = file.metadata() or {}
            if metadata.get("family") != family:
                found = (
                    f"a {metadata['family']} file" if "family" in metadata else "not Jumpscope's"
                )
                raise InputError(f"{path.name} is not a {family} file: it is {found}")
            if metadata.get("format_version") not in READABLE_VERSIONS:
                raise InputError(
                    f"{path.name} has format version {metadata.get('format_version')}; "
                    f"this Jumpscope reads up to version {FORMAT_VERSION}"
                )
            # Cloned, so that the file is not kept mapped and can be replaced.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            return json.loads(metadata["config"]), tensors
    except (safetensors.SafetensorError, OSError, KeyError, json.JSONDecodeError) as error:
        raise InputError(f"{path.name} is not a readable safetensors file: {error}") from error


def reference_path(model: Path) -> Path:
    """Where the data that a model is judged against is kept, apart from what is handed out."""
    return model.with_name(f"{model.stem}.reference")


def family_of(path: Path) -> str | None:
    """The family that a weights file names; None if it is not one of Jumpscope's."""
    try:
        with safetensors.safe_open(path, "np") as file:
            return (file.metadata() or {}).get("family")
    except (safetensors.SafetensorError, OSError):
        return None


def kept_loaded(
    load: Callable[[Path, torch.device], T], beside: Callable[[Path], Path] = Path
) -> Callable[[Path, torch.device], T]:
    """Keep what `load` returns until its file changes, or another that lies `beside` it."""

    @lru_cache(maxsize=8)
    def load_version(path: Path, device: torch.device, *versions: tuple[int, int]) -> T:
        return load(path, device)  # The versions only key the cache.

    @wraps(load)
    def load_current(path: Path, device: torch.device) -> T:
        found = [each.stat() for each in (path, beside(path)) if each.exists()]
        return load_version(path.absolute(), device, *((s.st_mtime_ns, s.st_size) for s in found))

    return load_current


@dataclass(frozen=True)
class Shelf:
    """One family's models by name: those that ship, then those that the user trained."""

    family: str

    @property
    def user_folder(self) -> Path:
        return platformdirs.user_data_path("jumpscope", appauthor=False) / "models" / self.family

    def _paths(self) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for folder in (jumpscope_assets.MODELS / self.family, self.user_folder):
            for path in sorted(folder.glob(f"*{SUFFIX}")):
                found.setdefault(path.stem, path)
        return found

    def names(self) -> list[str]:
        return list(self._paths())

    def find(self, name: str, field: str = "model") -> Path:
        """The file for a model's name or path."""
        path = user_path(name)
        if not path.is_absolute():
            path = self._paths().get(name, path)
        if os.path.isfile(path):  # noqa: PTH113 (never raises)
            return path
        allowed = ", ".join(self._paths())
        raise InputError(f"{field} must be one of {allowed}, or a file; got {name!r}", field)

    def unused_path(self, stem: str) -> Path:
        """A place in the user's folder whose name hides no other model."""
        taken = self._paths()
        numbered = (f"{stem}-{number}" for number in range(2, len(taken) + 3))
        name = next(name for name in (stem, *numbered) if name not in taken)
        return self.user_folder / f"{name}{SUFFIX}"
