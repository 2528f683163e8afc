"""A trained model: one denoiser, and a classifier of each kind for each of its data's targets."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn

from jumpscope.api import InputError
from jumpscope.kit.modules import with_weights
from jumpscope.kit.weights import Shelf, kept_loaded, read_weights
from jumpscope_dna.alphabet import MAX_LENGTH, MIN_LENGTH
from jumpscope_dna.datasets import Dataset, built_in
from jumpscope_dna.diffusion.classifiers import CLASSIFIERS, Classifier
from jumpscope_dna.diffusion.denoiser import Denoiser
from jumpscope_dna.own_data import storage

SHELF = Shelf("dna")


class Network(nn.Module):
    def __init__(self, data: Dataset) -> None:
        super().__init__()
        self.data = data
        self.denoiser = Denoiser(data.law.length, len(data.targets))
        self.classifiers = nn.ModuleDict(
            {
                f"{target}_{kind}": build(data.law.length)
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
    network: Network
    data: Dataset


@kept_loaded
def _load(path: Path, device: torch.device) -> Model:
    config, weights = read_weights(path, SHELF.family)
    try:
        if not MIN_LENGTH <= config["length"] <= MAX_LENGTH:
            raise ValueError(f"its length is not from {MIN_LENGTH} to {MAX_LENGTH}")
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise ValueError("some weights are not finite")
        if "file" in config:
            data = storage.unpacked(config, weights)
            weights = {n: t for n, t in weights.items() if not n.startswith(storage.PREFIX)}
        else:
            data = built_in(config["data"], config["length"])
        return Model(with_weights(lambda: Network(data), weights, device), data)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"{path.name} is a damaged DNA model: {reason}") from error


def load_model(name: str, device: torch.device) -> Model:
    try:
        return _load(SHELF.find(name), device)
    except InputError as error:
        error.field = "model"
        raise
