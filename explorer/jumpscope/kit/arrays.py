"""Small-array code that runs as NumPy on the CPU, and as torch on a GPU without stalling it.

On small arrays a NumPy call costs a third of a torch call. Indexing, operators, `where` and
`argsort` read the same in both, so code that keeps to those can take either.
"""

from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Array: TypeAlias = Any
"""A NumPy array on the CPU, and a tensor elsewhere."""


def as_array(tensor: Tensor) -> Array:
    """The same memory, so a change to one shows in the other."""
    return tensor.numpy() if tensor.is_cpu else tensor


def on_device(table: NDArray[Any], device: torch.device) -> Array:
    """A NumPy table, as the kind of array that `device` takes."""
    return as_array(torch.from_numpy(table).to(device))


def as_tensor(array: Array) -> Tensor:
    return torch.from_numpy(array) if isinstance(array, np.ndarray) else array


def library(array: Array) -> ModuleType:
    """`numpy` or `torch`, whichever has the functions for this array."""
    return np if isinstance(array, np.ndarray) else torch


def row_numbers(array: Array) -> Array:
    """[B, 1], so that `array[row_numbers(array), columns]` takes each row's own columns."""
    return library(array).arange(len(array), device=array.device)[:, None]


def rows_as_columns(table: Array, index: Array) -> Array:
    """`table[index].T` for a flat `index`."""
    if not isinstance(table, np.ndarray):
        return table[index].T
    columns = table.take(index, 0).T
    # NumPy loops along memory, and a short loop costs more than the copy.
    return columns.copy() if len(columns) < 16 else columns


def first_true(flags: Array) -> Array:
    """[B]: the first column that is set in each row of `flags` [B, K]."""
    ranked = flags if isinstance(flags, np.ndarray) else flags.byte()
    return ranked.argmax(1)


def perhaps_any(flags: Array) -> bool:
    """Whether any is set. On a GPU the answer is always yes, since looking would stall it."""
    return not isinstance(flags, np.ndarray) or bool(flags.any())


def distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The index of each distinct row's first copy, and for every row, its place among those."""
    keys = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}")[:, 0]
    _, first, copies = np.unique(keys, return_index=True, return_inverse=True)
    return first, copies


def to_host(*tensors: Tensor) -> list[Tensor]:
    """The tensors on the CPU, in one transfer whatever their types."""
    if all(tensor.is_cpu for tensor in tensors):
        return list(tensors)
    parts = [tensor.detach().flatten().contiguous().view(torch.uint8) for tensor in tensors]
    arrived = torch.cat(parts).cpu().split([len(part) for part in parts])
    # Cloned, since a wider type must start at an aligned address.
    return [
        part.clone().view(like.dtype).view(like.shape)
        for part, like in zip(arrived, tensors, strict=True)
    ]
