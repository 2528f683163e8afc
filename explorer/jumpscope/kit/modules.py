"""Build networks without touching torch's global generator."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

M = TypeVar("M", bound=nn.Module)


class _SkipInitialisers(TorchFunctionMode):
    """Makes `nn.init` do nothing: on the meta device it would import torch's compiler."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__module__", None) == "torch.nn.init":
            return kwargs["tensor"]
        return func(*args, **(kwargs or {}))


def _without_weights(build: Callable[[], M]) -> M:
    with torch.device("meta"), _SkipInitialisers():
        return build()


def with_weights(build: Callable[[], M], weights: Mapping[str, Tensor], device: torch.device) -> M:
    """`build()` holding `weights` in float32, frozen for sampling."""
    network = _without_weights(build)
    placed = {name: tensor.to(device, torch.float32) for name, tensor in weights.items()}
    network.load_state_dict(placed, assign=True)
    return network.requires_grad_(False).eval()


def with_random_weights(build: Callable[[], M], generator: torch.Generator) -> M:
    """`build()` on the generator's device: biases 0, gains 1, the rest normal over sqrt(fan-in)."""
    network, device = _without_weights(build), generator.device

    def fresh(name: str, like: Tensor) -> Tensor:
        if like.ndim > 1:
            drawn = torch.randn(like.shape, generator=generator, device=device)
            return drawn / math.sqrt(like.shape[1:].numel())
        return torch.full(like.shape, float(not name.endswith("bias")), device=device)

    weights = {name: fresh(name, like) for name, like in network.state_dict().items()}
    network.load_state_dict(weights, assign=True)
    return network
