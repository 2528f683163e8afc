"""Sends CPU tensors down the code paths meant for a GPU, and notes what would stall one."""

import inspect
from collections import Counter
from pathlib import Path

import torch
from torch.overrides import TorchFunctionMode

READS = {"item", "tolist", "numpy", "cpu", "array", "bool", "int", "float", "index", "equal"}
SIZED_BY_VALUES = {"nonzero", "unique", "masked_select", "bincount"}


def _is_mask(index):
    parts = index if isinstance(index, tuple) else (index,)
    return any(torch.is_tensor(part) and part.dtype == torch.bool for part in parts)


def _caller():
    frame = inspect.currentframe().f_back.f_back
    while "jumpscope" not in frame.f_globals["__name__"] and frame.f_back:
        frame = frame.f_back
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}"


class PretendGpu(TorchFunctionMode):
    """`waits` counts, by line, the calls that need a value from the device.

    What `cpu()` gives, and whatever is made from that, is on the host.
    """

    def __init__(self):
        super().__init__()
        self.waits = Counter()

    def __torch_function__(self, func, types, args=(), kwargs=None):
        flat = [x for arg in args for x in (arg if isinstance(arg, list | tuple) else [arg])]
        tensors = [x for x in flat if torch.is_tensor(x)]
        on_host = any(hasattr(tensor, "on_host") for tensor in tensors)
        if getattr(func, "__self__", None) is torch.Tensor.is_cpu:
            return on_host
        name, result = func.__name__, func(*args, **(kwargs or {}))
        casts = name in ("bool", "int", "float")
        if not (on_host or casts) and (
            name.strip("_") in READS | SIZED_BY_VALUES
            or (name in ("__getitem__", "__setitem__") and _is_mask(args[1]))
        ):
            self.waits[_caller()] += 1
        if name == "cpu" and not on_host:
            result = result.clone()
        if on_host or name == "cpu":
            for tensor in result if isinstance(result, tuple) else [result]:
                if torch.is_tensor(tensor):
                    tensor.on_host = True
        return result
