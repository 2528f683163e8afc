"""Opens model files: Jumpscope's safetensors, and DiffuThink's own `.pt` checkpoints."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import safetensors
import torch
from torch import Tensor

from jumpscope.api import InputError
from jumpscope.kit.modules import with_weights
from jumpscope.kit.precision import has_fast_bfloat16
from jumpscope.kit.weights import Shelf, kept_loaded, read_weights
from jumpscope_diffuthink.fused import FusedDenoiser
from jumpscope_diffuthink.network import MASK, Config, Denoiser

SHELF = Shelf("text")
TYPICAL_AT_MOST = 56
BFLOAT16_FROM = 2**19
"""Tokens times the square of the width."""


@dataclass(frozen=True)
class Model:
    """`knows_grammar` if it was trained on the built-in grammar, whose posterior is known."""

    network: Denoiser
    knows_grammar: bool

    @cached_property
    def _in_float32(self) -> FusedDenoiser:
        return FusedDenoiser(self.network)

    @cached_property
    def _in_bfloat16(self) -> FusedDenoiser:
        return FusedDenoiser(self.network, torch.bfloat16)

    def predictor(self, tokens: int) -> FusedDenoiser:
        """The faster form for batches of this many tokens."""
        weight = self.network.head.weight
        large = tokens * weight.shape[1] ** 2 >= BFLOAT16_FROM
        return self._in_bfloat16 if large and has_fast_bfloat16(weight.device) else self._in_float32


def find(name: str, device: torch.device, field: str = "model") -> Model:
    """The model with this name on the shelf, or at this path. Errors blame `field`."""
    path = SHELF.find(name, field)
    try:
        return _load(path, device)
    except ValueError as error:
        raise InputError(f"{path.name} is not a DiffuThink checkpoint: {error}", field) from error


def typical_length(name: str) -> int:
    """Of the texts that a model learned from; 0 if its file does not say, or cannot be read."""
    try:
        with safetensors.safe_open(SHELF.find(name), "np") as file:
            config = json.loads(file.metadata()["config"])
        return min(int(config["typical_length"]), TYPICAL_AT_MOST)
    except Exception:  # `find` will say what is wrong with it.
        return 0


@kept_loaded
def _load(path: Path, device: torch.device) -> Model:
    stored, weights = _read(path)
    config = _config(stored, weights)
    try:
        network = with_weights(lambda: Denoiser(config), weights, device)
    except RuntimeError:
        raise ValueError("its tensors are those of another architecture") from None
    if not all(tensor.isfinite().all() for tensor in network.parameters()):
        raise ValueError("some of its weights are not finite numbers")
    return Model(network, stored.get("grammar") is True)


def _read(path: Path) -> tuple[Mapping[str, Any], Mapping[str, Tensor]]:
    try:
        with path.open("rb") as file:
            is_safetensors = file.read(9).endswith(b"{")  # an 8-byte size, then JSON
    except OSError as error:
        raise ValueError(error.strerror) from error
    config: Any
    weights: Any
    if is_safetensors:
        try:
            config, weights = read_weights(path, SHELF.family)
        except InputError as error:
            raise ValueError(str(error).replace(path.name, "it", 1)) from error
    else:
        try:
            with warnings.catch_warnings(action="ignore"):
                saved = torch.load(path, map_location="cpu", weights_only=True)
        except Exception as error:  # Unpickling a stray file can raise anything.
            raise ValueError(
                "it is neither safetensors nor a torch file of plain weights"
            ) from error
        entries = saved if isinstance(saved, dict) else {}
        config, weights = entries.get("config"), entries.get("model")
    if not (isinstance(config, dict) and isinstance(weights, dict)):
        raise ValueError("it does not hold both a config and a model")
    if not all(isinstance(k, str) and isinstance(v, Tensor) for k, v in weights.items()):
        raise ValueError("its model is not a state dict")
    return config, weights


def _config(stored: Mapping[str, Any], weights: Mapping[str, Tensor]) -> Config:
    embedding = weights.get("embedding.weight")
    if embedding is None or embedding.shape[:1] != (MASK + 1,):
        raise ValueError("it does not read bytes (a Story 512 bundle, say, reads BPE tokens)")
    values: dict[str, Any] = {field.name: stored.get(field.name) for field in fields(Config)}
    config = Config(**values)
    if config.layers > len(weights) or embedding.shape[1:] != (config.width,):
        raise ValueError("its tensors do not have the sizes in its config")
    return config
