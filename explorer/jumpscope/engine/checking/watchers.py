"""Watches every torch call, to name the line at which a mistake was made, not where it showed."""

import inspect
import traceback
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from jumpscope.engine.failure import Place, plugin_line

_DECISIONS = {"lt", "le", "gt", "ge", "searchsorted", "argmax", "argmin", "argsort", "topk"}


def _here() -> Place | None:
    return plugin_line(inspect.currentframe())


def _builds_a_module() -> bool:
    """Whether a module is being made, or its weights read. Those are replaced, or moved, later."""
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__", "").startswith(("safetensors", "torch.serialization")):
            return True
        if frame.f_code.co_name == "__init__" and isinstance(frame.f_locals.get("self"), nn.Module):
            return True
    return False


def _tensors(values: Any) -> Iterator[Tensor]:
    values = values if isinstance(values, list | tuple) else [values]
    return (value for value in values if isinstance(value, Tensor))


def has_nan(tensor: Tensor) -> bool:
    plain = tensor.is_floating_point() and not tensor.is_meta and tensor.layout == torch.strided
    return plain and bool(tensor.isnan().any())


class GlobalDraws(TorchFunctionMode):
    """`place` is the first line that moves torch's global generator, but for a module's weights."""

    place: Place | None = None

    def __init__(self) -> None:
        super().__init__()
        self._state = torch.get_rng_state()

    def moved(self) -> bool:
        return not torch.equal(self._state, torch.get_rng_state())

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if self.place is None and self.moved():
            self.place, self._state = None if _builds_a_module() else _here(), torch.get_rng_state()
        return result


class StrayTensors(TorchFunctionMode):
    """Where `meta` is the default device, `place` is the first line that makes a tensor on it."""

    place: Place | None = None

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if self.place is None and any(tensor.is_meta for tensor in _tensors(result)):
            if not _builds_a_module():
                self.place = _here()
            elif not any(tensor.is_meta for tensor in _tensors(args)):
                return func(*args, **(kwargs or {}) | {"device": "cpu"})
        return result


class NaNs(TorchFunctionMode):
    """`compared` is the first line that compares a NaN. If `tracing`, which is slow, `made` is the
    latest before it that made a NaN out of numbers.

    Every comparison with NaN is false, so a sampler that meets one just stands still.
    """

    made: Place | None = None
    compared: Place | None = None

    def __init__(self, tracing: bool) -> None:
        super().__init__()
        self._tracing = tracing

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "").strip("_")
        watched = name in _DECISIONS or (self._tracing and name != "get" and "empty" not in name)
        if self.compared or not watched:
            return func(*args, **(kwargs or {}))
        given = any(map(has_nan, _tensors(args)))
        result = func(*args, **(kwargs or {}))
        if given and name in _DECISIONS:
            self.compared = _here()
        elif not given and any(map(has_nan, _tensors(result))):
            self.made = _here()
        return result
