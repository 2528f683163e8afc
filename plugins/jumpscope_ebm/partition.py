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
from jumpscope_ebm.energies.base import CPU, Energy, Solution, precise, widest
from jumpscope_ebm.energies.neural import Rbm
from jumpscope_ebm.kernels.base import Kernel
from jumpscope_ebm.kernels.block import BlockGibbs
from jumpscope_ebm.kernels.gwg import GibbsWithGradients
from jumpscope_ebm.kernels.records import Chains, running_total

CHAINS = 128
FEW_EFFECTIVE = 0.1
"""Weights whose effective share is below this cannot be trusted, nor can their error bar."""


class LogZEstimate(NamedTuple):
    """With the entropy, standard errors, and the weights' effective sample size (Σ w)² / Σ w²."""

    log_z: float
    log_z_error: float
    entropy: float
    entropy_error: float
    ess: float

    @classmethod
    def exact(cls, solution: Solution, beta: float) -> "LogZEstimate":
        return cls(solution.log_z, 0.0, solution.entropy(beta), 0.0, math.inf)


def importance_estimate(
    log_weights: Tensor, energies: Tensor, bits: int, beta: float
) -> LogZEstimate:
    """From [draws] of each. The entropy is log Z + beta E[E].

    Errors are by the delta method: the norm of the draws' influences on each estimate.
    """
    count = len(log_weights)
    shares = log_weights.softmax(0)
    log_z = bits * math.log(2) + float(log_weights.logsumexp(0)) - math.log(count)
    mean_energy = shares @ energies
    on_log_z = shares - 1 / count
    on_entropy = on_log_z + beta * shares * (energies - mean_energy)
    bessel = math.sqrt(count / (count - 1)) if count > 1 else math.nan
    return LogZEstimate(
        log_z=log_z,
        log_z_error=bessel * float(on_log_z.norm()),
        entropy=log_z + beta * float(mean_energy),
        entropy_error=bessel * float(on_entropy.norm()),
        ess=1 / float(shares @ shares),
    )


def uniform_bits(energy: Energy, draws: Draws, count: int, stream: str, index: int = 0) -> Tensor:
    return (draws.uniform(stream, index, count, energy.bits) < 0.5).to(energy.dtype)


@torch.no_grad()
def uniform_energies(energy: Energy, draws: Draws, count: int, stream: str = "uniform") -> Tensor:
    """E [count] of uniform bitstrings. Their log weights at any beta are -beta E."""
    sizes = (min(energy.batch, count - done) for done in range(0, count, energy.batch))
    batches = (uniform_bits(energy, draws, size, stream, i) for i, size in enumerate(sizes))
    return energy.of_batches(batches, count)


def best_kernel(energy: Energy, draws: Draws) -> Kernel:
    """Block Gibbs where it applies, and otherwise Gibbs-With-Gradients."""
    blocks = isinstance(energy, Rbm) or energy.graph() is not None
    return (BlockGibbs if blocks else GibbsWithGradients)(energy, draws)


def enough_rungs(bits: int, chains: int) -> int:
    """The variance of log w goes as bits / rungs; the work is capped at some seconds."""
    return max(min(max(48 * bits, 1000), 12_288, 10**9 // (bits * chains)), 50)


@dataclass(frozen=True)
class AisState:
    """Weighted chains after `done` steps. The tensors are [chains], and stay on the device.

    `top_sums` adds up each chain's energies over the steps on the top rung.
    """

    chains: Chains
    done: int
    log_weights: Tensor
    energies: Tensor
    top_sums: Tensor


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
        device = self._bits.device
        self._rises = even.new_tensor(self.betas).diff().to(device, widest(device))

    @torch.no_grad()
    def start(self) -> AisState:
        energies = self.kernel.energy(self._bits).to(self._rises)
        zeros = torch.zeros_like(energies)
        return AisState(Chains(self._bits.bool()), 0, zeros, energies, zeros)

    def advance(self, state: AisState, count: int) -> AisState:
        ahead = self.betas[state.done + 1 : state.done + 1 + count]
        for chains, trajectory in self.kernel.run(state.chains, ahead, state.done):
            after = trajectory.energies.to(self._rises)
            before = torch.cat([state.energies[None], after[:-1]])
            done = state.done + len(after)
            log_weights = _plus(state.log_weights, -self._rises[state.done : done, None] * before)
            top_sums = _plus(state.top_sums, after[max(self.rungs - state.done, 0) :])
            state = AisState(chains, done, log_weights, after[-1].clone(), top_sums)
        return state

    def mean_energies(self, state: AisState) -> Tensor:
        """Each chain's [chains], at the beta that it has reached."""
        on_top = state.done - self.rungs
        return state.top_sums / on_top if on_top > 0 else state.energies

    def complete(self) -> LogZEstimate:
        state = self.advance(self.start(), self.steps)
        log_weights, energies = precise(torch.stack([state.log_weights, self.mean_energies(state)]))
        return importance_estimate(log_weights, energies, self.kernel.energy.bits, self.betas[-1])


def _plus(total: Tensor, terms: Tensor) -> Tensor:
    """Added in order, so that the rounding is the same however the steps are cut."""
    return running_total(total, terms)[-1].clone() if len(terms) else total


def flip_scale(kernel: Kernel, bits: Tensor) -> float:
    """The typical size of a flip's change of energy at these states; 1 if the energy is flat."""
    return float(precise(kernel.measure(bits)[1]).square().mean().sqrt()) or 1.0
