"""Watches every torch call, to name the line at which a mistake was made, not where it showed."""

import inspect
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from jumpscope.engine.failure import Place, plugin_line

_DECISIONS = {"lt", "le", "gt", "ge", "searchsorted", "argmax", "argmin", "argsort", "topk"}


def _here() -> Place | None:
    return plugin_line(inspect.currentframe())


def _tensors(values: Any) -> Iterator[Tensor]:
    values = values if isinstance(values, list | tuple) else [values]
    return (value for value in values if isinstance(value, Tensor))


def has_nan(tensor: Tensor) -> bool:
    plain = tensor.is_floating_point() and not tensor.is_meta and tensor.layout == torch.strided
    return plain and bool(tensor.isnan().any())


class GlobalDraws(TorchFunctionMode):
    """`place` is the first line that moves torch's global generator."""

    place: Place | None = None

    def __init__(self) -> None:
        super().__init__()
        self._state = torch.get_rng_state()

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if self.place is None and not torch.equal(self._state, torch.get_rng_state()):
            self.place = _here()
        return result


class StrayTensors(TorchFunctionMode):
    """Where `meta` is the default device, `place` is the first line that makes a tensor on it."""

    place: Place | None = None

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if self.place is None and any(tensor.is_meta for tensor in _tensors(result)):
            self.place = _here()
        return result


class NotNumbers(TorchFunctionMode):
    """`born` is the latest line that made a NaN from numbers; `decided` the first to compare one.

    Every comparison with NaN is false, so a sampler that meets one just stands still.
    """

    born: Place | None = None
    decided: Place | None = None

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "").strip("_")
        if self.decided or name == "get" or "empty" in name:
            return func(*args, **(kwargs or {}))
        given = any(map(has_nan, _tensors(args)))
        result = func(*args, **(kwargs or {}))
        if given and name in _DECISIONS and self.born:
            self.decided = _here()
        elif not given and any(map(has_nan, _tensors(result))):
            self.born = _here()
        return result
