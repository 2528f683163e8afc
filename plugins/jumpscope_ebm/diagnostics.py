"""Convergence diagnostics of a mean over chains: standard error, split R-hat and ESS."""

import math
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TRUSTED_R_HAT = 1.1
"""Above this the chains disagree."""
MAX_R_HAT = 100.0
"""A cap, since chains that never move would make it infinite."""
FEWEST_DRAWS = 4
BLOCKS, BLOCKS_A_CHAIN = 1024, 64


class Estimate(NamedTuple):
    """With one chain or very few draws, `error` and `r_hat` are infinite and `ess` is 0."""

    mean: float
    error: float = math.inf
    r_hat: float = math.inf
    ess: float = 0.0

    @property
    def trusted(self) -> bool:
        return self.r_hat <= TRUSTED_R_HAT


def arviz() -> Any:
    """Imported on first use, since it takes half a second."""
    return import_module("arviz_stats.base").array_stats


def autocorrelation_error(means: Floats) -> float:
    """The Monte Carlo standard error of the mean of [draws, chains]. One chain will do."""
    if len(means) < FEWEST_DRAWS:
        return math.inf
    # Means of blocks have the same error and fewer lags, which the library sums one at a time.
    draws, chains = means.shape
    size = math.ceil(draws / max(BLOCKS // chains, BLOCKS_A_CHAIN))
    blocks = means[draws % size :].reshape(-1, size, chains).mean(1)
    # Standardised, since the library takes a very narrow range for a constant.
    scale = float(blocks.std())
    if scale == 0:
        return 0.0
    error = scale * float(arviz().mcse((blocks.T - blocks.mean()) / scale))
    return error * math.sqrt(len(blocks) * size / draws)


def estimate(
    values: Floats, means: Floats | None = None, overall: Floats | None = None
) -> Estimate:
    """From `values` [draws, chains]. If those were thinned, `means` averages the steps that each
    stands for, and `overall` [chains] averages every step."""
    means = values if means is None else means
    overall = means.mean(0) if overall is None else overall
    mean, (draws, chains) = float(overall.mean()), values.shape
    if chains < 2 or draws < FEWEST_DRAWS:
        return Estimate(mean)
    if np.ptp(values) == 0:
        return Estimate(mean, autocorrelation_error(means), 1.0, draws * chains)
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hat = float(arviz().rhat(values.T - mean, method="split"))
    r_hat = min(r_hat, MAX_R_HAT) if math.isfinite(r_hat) else MAX_R_HAT
    spread = float(overall.std(ddof=1))
    error = max(autocorrelation_error(means), spread / math.sqrt(chains))
    ess = float(values.var()) / error**2 if error else draws * chains
    # Chains that disagree need not be scattered around the truth, so more of them prove nothing.
    return Estimate(mean, error if r_hat <= TRUSTED_R_HAT else max(error, spread), r_hat, ess)
