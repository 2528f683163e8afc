"""A trained model: one denoiser, and a classifier of each kind for each of its data's targets."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from jumpscope.api import InputError
from jumpscope.kit.modules import with_weights
from jumpscope.kit.weights import Shelf, kept_loaded, read_weights, reference_path, weights_as_bytes
from jumpscope_dna.alphabet import MAX_LENGTH, MIN_LENGTH
from jumpscope_dna.datasets import Dataset, built_in
from jumpscope_dna.diffusion.classifiers import CLASSIFIERS, Classifier
from jumpscope_dna.diffusion.denoiser import Denoiser
from jumpscope_dna.own_data import storage

SHELF = Shelf("dna")


class Network(nn.Module):
    def __init__(self, data: Dataset) -> None:
        super().__init__()
        self.targets = list(data.targets)
        self.denoiser = Denoiser(data.length, len(data.targets))
        self.classifiers = nn.ModuleDict(
            {
                f"{target}_{kind}": build(data.length)
                for target in data.targets
                for kind, build in CLASSIFIERS.items()
            }
        )

    def classifier(self, target: str, kind: str) -> Classifier:
        found = self.classifiers[f"{target}_{kind}"]
        assert isinstance(found, Classifier)
        return found


@dataclass(frozen=True, eq=False)
class Model:
    """If its data has no law, `lacks` says what became of the reference."""

    network: Network
    data: Dataset
    lacks: str = ""


@contextmanager
def _intact(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"{path.name} is a damaged DNA model: {reason}") from error


def _networks(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: t for name, t in tensors.items() if not name.startswith(storage.PREFIX)}


def _reference(path: Path, digest: str) -> tuple[Mapping[str, Tensor], str]:
    """The tensors of the file beside a model, or none and the reason."""
    try:
        tensors = read_weights(path, f"{SHELF.family} reference")[1]
    except InputError:
        return {}, f"{path.name} {'cannot be read' if path.exists() else 'is not beside it'}"
    if storage.digest(tensors) != digest:
        return {}, f"{path.name} holds another model's sequences"
    return tensors, ""


@partial(kept_loaded, beside=reference_path)
def _load(path: Path, device: torch.device) -> Model:
    config, tensors = read_weights(path, SHELF.family)
    with _intact(path):
        if not MIN_LENGTH <= config["length"] <= MAX_LENGTH:
            raise ValueError(f"its length is not from {MIN_LENGTH} to {MAX_LENGTH}")
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise ValueError("some weights are not finite")
        reference: Mapping[str, Tensor] = {}
        lacks = ""
        if "file" not in config:
            data = built_in(config["data"], config["length"])
        else:
            if storage.SEQUENCES not in tensors:
                reference, lacks = _reference(reference_path(path), config["reference"])
            data = storage.unpacked(config, {**tensors, **reference})
        return Model(with_weights(lambda: Network(data), _networks(tensors), device), data, lacks)


def without_sequences(path: Path) -> bytes:
    """A model's file as it is, unless it is of version 1 and holds its training sequences."""
    config, tensors = read_weights(path, SHELF.family)
    if storage.SEQUENCES not in tensors:
        return path.read_bytes()
    with _intact(path):
        kept = storage.packed(storage.unpacked(config, tensors))
    return weights_as_bytes(SHELF.family, config | kept.config, _networks(tensors) | kept.tensors)


def load_model(name: str, device: torch.device) -> Model:
    try:
        return _load(SHELF.find(name), device)
    except InputError as error:
        error.field = "model"
        raise
