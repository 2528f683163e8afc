"""Kaufman's exact partition function of the finite periodic Ising lattice, without a field.

    Z = ½ (2 sinh 2K)^(L²/2) (Π 2cosh x_odd + Π 2sinh x_odd + Π 2cosh x_even + Π 2sinh x_even)

with K = beta × coupling and x_l = L γ_l / 2 for l < 2L, where γ_0 = 2K + log tanh K and otherwise
cosh γ_l = cosh 2K coth 2K - cos(π l / L).
"""

import math

import numpy as np

DELTA = 1e-5
"""The step in K of the central difference."""
FROZEN = 10.0
"""Past this K only the two ground states count, to double precision."""


def solve_lattice(side: int, strength: float) -> tuple[float, float]:
    """log Z and d log Z / dK at K = `strength`. NaN for a frustrated lattice: K < 0, odd side."""
    if strength < 0:
        log_z, slope = solve_lattice(side, -strength) if side % 2 == 0 else (math.nan, math.nan)
        return log_z, -slope
    bonds = 2 * side * side
    if strength > FROZEN:
        return bonds * strength + math.log(2), bonds
    if strength < 2 * DELTA:
        # The high-temperature series. On a side of 2, each pair's two bonds act as one.
        variance = bonds * (2 if side == 2 else 1)
        return side * side * math.log(2) + variance * strength**2 / 2, variance * strength
    rise = _log_z(side, strength + DELTA) - _log_z(side, strength - DELTA)
    return _log_z(side, strength), rise / (2 * DELTA)


def _log_z(side: int, k: float) -> float:
    angles = np.pi * np.arange(1, 2 * side) / side
    gammas = np.arccosh(math.cosh(2 * k) / math.tanh(2 * k) - np.cos(angles))
    x = side / 2 * np.append(2 * k + math.log(math.tanh(k)), gammas)
    # Π 2cosh + Π 2sinh = Π 2cosh × (1 + Π tanh), whose first factor is taken in logs.
    even, odd = x[0::2], x[1::2]
    logs = np.array([np.logaddexp(half, -half).sum() for half in (even, odd)])
    factors = np.array([1 + np.tanh(half).prod() for half in (even, odd)])
    total = logs.max() + math.log(factors @ np.exp(logs - logs.max()))
    return float(total - math.log(2) + side * side / 2 * math.log(2 * math.sinh(2 * k)))
