"""A cut, a QUBO or an Ising model as an energy that keeps its own terms, and so its true values.

cut      Σ w [b_i ≠ b_j]    = Σ w (1 - s_i s_j) / 2
QUBO     Σ w b_i b_j        = Σ w (1 - s_i - s_j + s_i s_j) / 4
Ising    Σ w s_i s_j, and w s_i where i = j
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from jumpscope_ebm.energies.spins import SpinGlass

Kind = Literal["maxcut", "qubo", "ising"]
WHOLE_IN_FLOAT32 = 2**22
"""Whole weights whose sizes add up to less than this are never rounded, even in quarters."""


@dataclass(frozen=True)
class Objective:
    """`offset` plus a term for each of `pairs` [terms, 2], which are places among `variables`."""

    kind: Kind
    variables: Sequence[int | str]
    pairs: NDArray[np.int64]
    weights: NDArray[np.float64]
    offset: float = 0.0

    def value(self, bits: NDArray[np.bool_]) -> float:
        """Of one state [n], rounded only once."""
        left, right = bits[self.pairs.T]
        if self.kind == "ising":
            odd = np.where(self.pairs[:, 0] == self.pairs[:, 1], left, left != right)
            terms = np.where(odd, -self.weights, self.weights)
        else:
            terms = self.weights[left != right if self.kind == "maxcut" else left & right]
        return math.fsum([self.offset, *terms.tolist()])

    def in_spins(self) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
        """Each term's coupling [terms], which counts only where i ≠ j; h [n]; and the constant."""
        weights, (i, j), size = self.weights, self.pairs.T, len(self.variables)
        if self.kind == "maxcut":
            return -weights / 2, np.zeros(size), weights[i != j].sum() / 2
        if self.kind == "ising":
            return weights, np.bincount(i, weights * (i == j), size).astype(float), self.offset
        fields = -(np.bincount(i, weights, size) + np.bincount(j, weights, size)) / 4
        return weights / 4, fields, self.offset + (weights.sum() + weights[i == j].sum()) / 4


class Problem(SpinGlass):
    """The energy is `sign` times the objective. `understood` is what was made of its file.

    It is held in float32, which is quicker, only where that loses nothing.
    """

    problem = True

    def __init__(self, objective: Objective, sign: int, understood: Mapping[str, str]) -> None:
        couplings, fields, constant = objective.in_spins()
        apart = objective.pairs[:, 0] != objective.pairs[:, 1]
        sizes = abs(np.append(objective.weights, objective.offset))
        lossless = sizes.sum() < WHOLE_IN_FLOAT32 and not (sizes % 1).any()
        dtype = torch.float32 if lossless else torch.float64
        super().__init__(
            torch.from_numpy(objective.pairs[apart]),
            torch.from_numpy(sign * couplings[apart]).to(dtype),
            torch.from_numpy(sign * fields).to(dtype),
            sign * float(constant),
        )
        self.objective, self.sign, self.understood = objective, sign, understood
        self.figure = "cut" if objective.kind == "maxcut" else "value"

    def true_energy(self, bits: Tensor) -> float:
        return self.sign * self.objective.value(bits.numpy(force=True)) + 0.0
