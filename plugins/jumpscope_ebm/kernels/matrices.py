"""Exact transition matrices, [from, to] over every bitstring, and what they say about mixing."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from jumpscope_ebm.energies.base import CPU, precise
from jumpscope_ebm.enumeration import bitstrings, place_values
from jumpscope_ebm.kernels.base import Kernel

MATRIX_BITS = 9


def every_state(kernel: Kernel) -> tuple[Tensor, Tensor, Tensor]:
    """The bitstrings [2^n, n], their energies [2^n], and the state that each flip leads to."""
    size = kernel.energy.bits
    bits = bitstrings(torch.arange(2**size, device=kernel.draws.device), size)
    bits = bits.to(kernel.energy.dtype)
    flipped = torch.arange(2**size, device=CPU)[:, None] ^ place_values(size, CPU)
    return bits, precise(kernel.energy(bits).detach()), flipped


def flip_matrix(moves: Tensor, flipped: Tensor) -> Tensor:
    """The matrix of a kernel that flips bit i of each state with chance `moves` [2^n, n]."""
    return staying(moves.new_zeros(len(moves), len(moves)).scatter_(1, flipped, moves))


def staying(matrix: Tensor) -> Tensor:
    """With whatever is missing from each row put on the diagonal."""
    return matrix + (1 - matrix.sum(1)).clamp(min=0).diag()


class Mixing(NamedTuple):
    """`gap` is 1 - |second eigenvalue|; the chain forgets its start in about 1 / gap steps."""

    gap: float
    stationary: Tensor


def _second_eigenvalue(matrix: Tensor) -> float:
    """Its size, as the growth rate of the powers of the matrix with its eigenvalue 1 taken out.

    An eigensolver can fail to converge on the many repeated eigenvalues that kernels have.
    """
    # Each squaring is rescaled, and its tiniest entries dropped, since denormals are slow.
    power, log_rate = matrix - matrix.mean(0), 0.0
    for squarings in range(44):
        if (size := float(power.abs().max())) == 0:
            return 0.0
        log_rate += math.log(size) / 2**squarings
        power = torch.nn.functional.hardshrink(power / size, 1e-100)
        power = power @ power
    return math.exp(log_rate)


def mixing(matrix: Tensor) -> Mixing:
    # Squaring a lazy copy converges even where the chain is periodic or nearly falls apart.
    power = (matrix + torch.eye(len(matrix), device=CPU)) / 2
    for _ in range(32):
        power = power @ power
        power = (power / power.sum(1, keepdim=True)).clamp(min=1e-100)
    return Mixing(max(1 - _second_eigenvalue(matrix), 0.0), power.mean(0))
