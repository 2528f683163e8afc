"""Two estimators of log Z = log Σ exp(-beta E). Both are importance sampling from uniform bits.

Uniform Monte Carlo weighs each draw by exp(-beta E) in one jump. The states that carry Z are then
never drawn, so it comes out far too low. Annealed importance sampling (Neal, 2001) climbs a ladder
0 = beta_0 < ... < beta_K, moving the chains at each rung:

    log w = -Σ_k (beta_k - beta_{k-1}) E(x_{k-1})        Z = 2^n E[w]
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import CPU, Energy, precise
from jumpscope_ebm.energies.neural import Rbm
from jumpscope_ebm.kernels.base import Kernel
from jumpscope_ebm.kernels.block import BlockGibbs
from jumpscope_ebm.kernels.gwg import GibbsWithGradients
from jumpscope_ebm.kernels.records import Chains, running_total

CHAINS = 128
FEW_EFFECTIVE = 0.1
"""Weights whose effective share is below this cannot be trusted, nor can their error bar."""


class Weighed(NamedTuple):
    """What one set of importance weights says. `effective` counts the draws that matter."""

    log_z: float
    log_z_error: float
    entropy: float
    entropy_error: float
    effective: float


def weigh(log_weights: Tensor, energies: Tensor, bits: int, beta: float) -> Weighed:
    """From [draws] of each. The entropy is log Z + beta E[E]; errors are by the delta method."""
    count = len(log_weights)
    shares = log_weights.softmax(0)
    log_z = bits * math.log(2) + float(log_weights.logsumexp(0)) - math.log(count)
    mean = shares @ energies
    on_log_z = shares - 1 / count
    on_entropy = on_log_z + beta * shares * (energies - mean)
    scale = math.sqrt(count / (count - 1)) if count > 1 else math.nan
    errors = [scale * float(influence.norm()) for influence in (on_log_z, on_entropy)]
    entropy = log_z + beta * float(mean)
    return Weighed(log_z, errors[0], entropy, errors[1], 1 / float(shares @ shares))


def uniform_bits(energy: Energy, draws: Draws, count: int, stream: str, index: int = 0) -> Tensor:
    return (draws.uniform(stream, index, count, energy.bits) < 0.5).to(energy.dtype)


@torch.no_grad()
def uniform_energies(energy: Energy, draws: Draws, count: int, stream: str = "uniform") -> Tensor:
    """E [count] of uniform bitstrings. Their log weights at any beta are -beta E."""
    sizes = [min(energy.batch, count - done) for done in range(0, count, energy.batch)]
    batches = (uniform_bits(energy, draws, size, stream, i) for i, size in enumerate(sizes))
    return precise(torch.cat([energy(bits) for bits in batches]))


def best_kernel(energy: Energy, draws: Draws) -> Kernel:
    """Block Gibbs where it applies, and otherwise Gibbs-With-Gradients."""
    blocks = isinstance(energy, Rbm) or energy.graph() is not None
    return (BlockGibbs if blocks else GibbsWithGradients)(energy, draws)


def enough_rungs(bits: int, chains: int) -> int:
    """The variance of log w goes as bits / rungs; the work is capped at some seconds."""
    return max(min(max(48 * bits, 1000), 12_288, 10**9 // (bits * chains)), 50)


@dataclass(frozen=True)
class Climb:
    """Weighted chains after `done` steps. `resting` sums their energies on the top rung."""

    chains: Chains
    done: int
    log_weights: Tensor
    energies: Tensor
    resting: Tensor


class Ais:
    """`rungs` steps up to `beta`, then a tenth as many there, to sharpen the mean energy."""

    @torch.no_grad()
    def __init__(self, kernel: Kernel, beta: float, chains: int = CHAINS, rungs: int = 0) -> None:
        self.kernel = kernel
        self.rungs = rungs or enough_rungs(kernel.energy.bits, chains)
        self.steps = self.rungs + self.rungs // 10
        self._bits = uniform_bits(kernel.energy, kernel.draws, chains, "ais start")
        # Rungs are evenly spaced while flips are cheap, and geometrically once they are dear.
        scale = flip_scale(kernel, self._bits) / 4
        even = torch.linspace(
            0, math.asinh(beta * scale), self.rungs + 1, device=CPU, dtype=torch.float64
        )
        climbing = (even.sinh() / scale)[:-1].tolist()
        self.betas: list[float] = climbing + [beta] * (self.steps - self.rungs + 1)

    @torch.no_grad()
    def start(self) -> Climb:
        energies = precise(self.kernel.energy(self._bits))
        zeros = torch.zeros_like(energies)
        return Climb(Chains(self._bits.bool()), 0, zeros, energies, zeros)

    def advance(self, climb: Climb, count: int) -> Climb:
        ahead = self.betas[climb.done + 1 : climb.done + 1 + count]
        for chains, leg in self.kernel.run(climb.chains, ahead, climb.done):
            path = leg.fetched()
            done = climb.done + len(path.energies)
            rises = path.energies.new_tensor(self.betas[climb.done : done + 1]).diff()
            before = torch.cat([climb.energies[None], path.energies[:-1]])
            log_weights = running_total(climb.log_weights, -rises[:, None] * before)[-1].clone()
            at_top = path.energies[max(self.rungs - climb.done, 0) :]
            resting = (
                running_total(climb.resting, at_top)[-1].clone() if len(at_top) else climb.resting
            )
            climb = Climb(chains, done, log_weights, path.energies[-1].clone(), resting)
        return climb

    def estimate(self, climb: Climb) -> Weighed:
        """At the beta that the climb has reached."""
        rested = climb.done - self.rungs
        energies = climb.resting / rested if rested > 0 else climb.energies
        return weigh(climb.log_weights, energies, self.kernel.energy.bits, self.betas[climb.done])

    def complete(self) -> Weighed:
        return self.estimate(self.advance(self.start(), self.steps))


def flip_scale(kernel: Kernel, bits: Tensor) -> float:
    """The typical size of a flip's change of energy at these states; 1 if the energy is flat."""
    return float(precise(kernel.measure(bits)[1]).square().mean().sqrt()) or 1.0
