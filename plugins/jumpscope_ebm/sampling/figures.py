"""The report of `ebm.sample`: its figures, their table, and the warning not to trust them."""

import math
from functools import lru_cache

from torch import Tensor

from jumpscope.api import Notice, Table
from jumpscope_ebm.diagnostics import Floats
from jumpscope_ebm.display.numerals import give_or_take, in_full, signed
from jumpscope_ebm.energies.problem import Problem
from jumpscope_ebm.kernels.base import Kernel
from jumpscope_ebm.kernels.matrices import MATRIX_BITS, Mixing, mixing
from jumpscope_ebm.sampling.focus import Focus
from jumpscope_ebm.sampling.tally import total_variation

QUANTITIES = "energy", "magnetisation"
FAR_APART = 2.0
"""An R-hat past this is warned of before the run is over; a milder one may yet settle."""
HEADLINES = {
    "mean_energy": "mean energy",
    "mean_energy_error": "its error",
    "best_cut": "best cut",
    "best_value": "best value",
    "acceptance": "acceptance",
    "r_hat": "R-hat",
    "ess": "effective size",
    "distance": "TV distance",
}
UNROUNDED = "best_cut", "best_value", "min_energy"
"""The figures that are exact for a problem from a file."""
COUNTED = (
    "mean_energy_error",
    "magnetisation_error",
    "acceptance",
    "flips_per_move",
    "r_hat",
    "ess",
)
"""The figures that mean nothing until the burn-in is over."""


@lru_cache(maxsize=4)
def transition_matrix(kernel: Kernel, beta: float) -> tuple[Tensor, Mixing] | None:
    """The kernel's exact matrix and what it says, if the bits are few and the kernel has one."""
    matrix = kernel.matrix(beta) if kernel.energy.bits <= MATRIX_BITS else None
    return None if matrix is None else (matrix, mixing(matrix))


def report(focus: Focus, law: Floats | None) -> dict[str, float]:
    """NaN for what does not apply. R-hat and ESS are the worse of the two quantities'."""
    walk, (energy, magnetisation) = focus.walk, focus.estimates
    tally, exact = walk.tally, focus.exact
    _, lowest = focus.best
    found = {
        "mean_energy": energy.mean,
        "mean_energy_error": energy.error,
        "exact_mean_energy": exact.mean_energy,
        "magnetisation": magnetisation.mean,
        "magnetisation_error": magnetisation.error,
        "exact_magnetisation": exact.magnetisation,
        "min_energy": lowest,
        "acceptance": tally.accepted / max(tally.transitions, 1),
        "flips_per_move": tally.flips / max(tally.accepted, 1),
        "r_hat": max(energy.r_hat, magnetisation.r_hat),
        "ess": min(energy.ess, magnetisation.ess),
        "chains_disagree": float(not (energy.trusted and magnetisation.trusted)),
        "beta": focus.beta,
        "network_calls": walk.calls,
    }
    if not tally.transitions:
        found |= dict.fromkeys(COUNTED, math.nan)
    if isinstance(focus.energy, Problem):
        found[f"best_{focus.energy.figure}"] = focus.energy.sign * lowest + 0.0
    if law is not None and tally.visits is not None:
        found["distance"] = total_variation(tally.visits, law)
    if known := transition_matrix(focus.kernel, focus.beta):
        found["spectral_gap"] = known[1].gap
    return found


def table(focus: Focus, law: Floats | None) -> Table:
    found = report(focus, law)
    rows = [
        [name, give_or_take(found[key], found[f"{key}_error"]), _known(found[f"exact_{key}"])]
        for name, key in zip(QUANTITIES, ("mean_energy", "magnetisation"), strict=True)
    ]
    names = {
        "best_cut": "best cut",
        "best_value": "best value",
        "min_energy": "lowest energy",
        "acceptance": "acceptance",
        "flips_per_move": "flips a move",
        "r_hat": "R-hat",
        "ess": "effective samples",
        "distance": "TV distance",
        "spectral_gap": "spectral gap",
    }
    known = {key: value for key, value in found.items() if not math.isnan(value)}
    exact = UNROUNDED if isinstance(focus.energy, Problem) else ()
    rows += [
        [name, in_full(known[key]) if key in exact else signed(known[key], 4), ""]
        for key, name in names.items()
        if key in known
    ]
    return Table(["", "chains", "exact"], rows)


def _known(value: float) -> str:
    return "" if math.isnan(value) else signed(round(value, 9), 5)


def warning(focus: Focus) -> Notice | None:
    if focus.schedule.anneals or focus.slow:
        return None
    if len(focus.walk.chains.bits) == 1:
        # Where the exact mean is known, the traces' captions set the chain's claim beside it.
        alone = Notice("One chain cannot tell whether it is stuck. Add chains to find out.")
        return alone if math.isnan(focus.exact.mean_energy) else None
    if not focus.had_time:
        return None
    name, worst = max(zip(QUANTITIES, focus.estimates, strict=True), key=lambda e: e[1].r_hat)
    unfinished = focus.walk.tally.trace.count < focus.schedule.steps
    if worst.trusted or (unfinished and worst.r_hat < FAR_APART):
        return None
    return Notice(
        f"The chains disagree on the {name} (R-hat {worst.r_hat:.2f}): each has seen only part of "
        "the law. Run longer, warm them, or change the sampler."
    )
