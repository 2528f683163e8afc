"""Samples, expectations, log Z and entropy of an energy, differentiable in its parameters.

With ℓ = -beta E, sampled answers take their gradients from the samples themselves:

    ∇ log Z = E[∇ℓ]        ∇ E[f] = E[∇f] + Cov(f, ∇ℓ)        entropy = log Z - E[ℓ]

Each is built as a value plus a term that is zero but has that gradient, so autograd does the rest.
"""

import math
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal, TypeVar, get_args

import torch
from torch import Tensor
from torch.utils._pytree import tree_map

from jumpscope import InputError
from jumpscope.kit.draws import Draws
from jumpscope_ebm.diagnostics import Estimate, estimate
from jumpscope_ebm.energies.base import Energy, precise
from jumpscope_ebm.enumeration import MAX_ENUMERATED_BITS, Spectrum
from jumpscope_ebm.kernels.base import Kernel
from jumpscope_ebm.kernels.records import Chains
from jumpscope_ebm.partition import (
    Ais,
    LogZEstimate,
    best_kernel,
    importance_estimate,
    uniform_energies,
)

T = TypeVar("T")
Estimator = Literal["auto", "exact", "uniform", "ais"]


class Inference(ABC):
    """p(x) ∝ exp(-beta E(x)). `beta` may be a tensor, to differentiate by; change it freely.

    A `seed` fixes the whole sequence of answers, and setting it again starts that over.
    """

    def __init__(
        self,
        energy: Energy,
        beta: float | Tensor = 1.0,
        samples: int = 4096,
        seed: int | None = None,
    ) -> None:
        if samples < 2:
            raise InputError(f"samples must be at least 2; got {samples}", "samples")
        self.energy, self.beta, self.samples = energy, beta, samples
        self.seed = seed

    @property
    def seed(self) -> int | None:
        return self._draws.seed

    @seed.setter
    def seed(self, seed: int | None) -> None:
        self._draws = Draws(secrets.randbits(63) if seed is None else seed, self.energy.device)
        self._next_step = 0
        self._prepared_for: list[Tensor] | None = None

    @abstractmethod
    def _prepare(self, first: bool) -> None:
        """Get ready for the present parameters; `first` if nothing was drawn from this seed yet."""

    @abstractmethod
    def _sample(self, count: int) -> Tensor: ...

    @abstractmethod
    def log_partition(self) -> Tensor: ...

    @property
    def _plain_beta(self) -> float:
        return self.beta.item() if isinstance(self.beta, Tensor) else self.beta

    @torch.no_grad()
    def _refresh(self) -> None:
        """Prepare again if a parameter or beta has changed."""
        now = [*self.energy.parameters(), *self.energy.buffers()]
        now.append(torch.tensor(self._plain_beta, dtype=torch.float64, device="cpu"))
        if self._prepared_for is None or not all(map(torch.equal, now, self._prepared_for)):
            self._prepare(first=self._prepared_for is None)
            self._prepared_for = [tensor.clone() for tensor in now]

    def _reserve_steps(self, steps: int = 1) -> int:
        """The first of this many step numbers whose draws have not been used."""
        self._next_step += steps
        return self._next_step - steps

    @torch.no_grad()
    def sample(self, count: int) -> Tensor:
        """Bitstrings [count, n], as floats."""
        if count < 1:
            raise InputError(f"count must be at least 1; got {count}")
        self._refresh()
        return self._sample(count)

    def expectation(self, function: Callable[[Tensor], T]) -> T:
        """The mean of `function`, from bits [batch, n] to any nest of tensors [batch, ...]."""
        bits = self.sample(self.samples)
        score = self._score(bits)
        means: T = tree_map(lambda values: _average(values, score), function(bits))
        return means

    def entropy(self) -> Tensor:
        bits = self.sample(self.samples)
        score = self._score(bits)
        energy = _average(self.beta * self.energy(bits), score)
        return self._log_z() + precise(score.mean() + energy)

    def log_partition_gradient(self) -> Tensor:
        """Zero, with the gradient of log Z: all that maximum likelihood needs, at no extra cost."""
        return self._score(self.sample(self.samples)).mean()

    def _log_z(self) -> float:
        with torch.no_grad():
            return float(self.log_partition())

    def _score(self, bits: Tensor) -> Tensor:
        """Zeros [batch] whose gradient is ∇ℓ."""
        logits = -self.beta * self.energy(bits)
        return logits - logits.detach()


def _average(values: Tensor, score: Tensor) -> Tensor:
    """The mean of `values` [batch, ...], plus a zero whose gradient is Cov(values, ∇ℓ)."""
    values = values if values.is_floating_point() else values.to(score.dtype)
    mean = values.mean(0)
    # Over N - 1, since the same samples gave the mean.
    centred = (values - mean).detach() / (len(values) - 1)
    covariance: Tensor = torch.tensordot(score.to(values.dtype), centred, dims=1)
    return mean + covariance


class MarkovInference(Inference):
    """Persistent chains, which burn in again whenever a parameter or beta has changed.

    `kernel` makes the sampler from the energy and the draws. `thin` is the steps between samples,
    and `start` gives the chains' first states [chains, n]; by default they start far apart.
    """

    def __init__(
        self,
        energy: Energy,
        beta: float | Tensor = 1.0,
        samples: int = 4096,
        seed: int | None = None,
        *,
        kernel: Callable[[Energy, Draws], Kernel] = best_kernel,
        chains: int = 64,
        burn_in: int = 1000,
        thin: int = 1,
        estimator: Estimator = "auto",
        start: Tensor | None = None,
    ) -> None:
        super().__init__(energy, beta, samples, seed)
        if chains < 1 or thin < 1 or burn_in < 0:
            raise InputError("chains and thin must be at least 1, and burn_in at least 0")
        self.burn_in, self.thin, self.estimator = burn_in, thin, estimator
        self._make_kernel, self._start = kernel, start
        self._count = chains if start is None else len(start)

    @property
    def states(self) -> Tensor:
        """Where the chains are now [chains, n], as booleans."""
        if self._prepared_for is None:
            self._refresh()
        return self._chains.bits

    def _prepare(self, first: bool) -> None:
        self._kernel = self._make_kernel(self.energy, self._draws)
        if not first:
            self._chains: Chains = Chains(self._chains.bits)
        elif self._start is None:
            self._chains = Chains.apart(self._count, self.energy.bits, self._draws)
        else:
            self._chains = Chains(self._start.bool())
        self._walk(self.burn_in)

    def _walk(self, steps: int) -> Tensor:
        betas, first = [self._plain_beta] * steps, self._reserve_steps(steps)
        for chains, _ in self._kernel.run(self._chains, betas, first):
            self._chains = chains
        return self._chains.bits

    def _sample(self, count: int) -> Tensor:
        rounds = [self._walk(self.thin) for _ in range(math.ceil(count / self._count))]
        return torch.cat(rounds)[:count].to(self.energy.dtype)

    @torch.no_grad()
    def estimate(self, function: Callable[[Tensor], Tensor]) -> Estimate:
        """The mean of one number per bitstring, with its error, R-hat and ESS across the chains."""
        rounds = max(self.samples // self._count, 4)
        values = precise(function(self.sample(rounds * self._count)))
        return estimate(values.view(rounds, self._count).numpy())

    def log_partition(self) -> Tensor:
        gradient = precise(self.log_partition_gradient()) if torch.is_grad_enabled() else 0
        return torch.tensor(self._log_z(), dtype=torch.float64, device="cpu") + gradient

    def _log_z(self) -> float:
        return self.estimate_log_z().log_z

    def estimate_log_z(self) -> LogZEstimate:
        """By `estimator`. An exact answer has errors of 0, and for an RBM an entropy of NaN."""
        energy, beta = self.energy, self._plain_beta
        if self.estimator not in get_args(Estimator):
            allowed = ", ".join(get_args(Estimator))
            raise InputError(f"estimator must be one of {allowed}; got {self.estimator!r}")
        if self.estimator in ("auto", "exact"):
            solution = energy.solve(beta)
            enumerates = self.estimator == "exact" or energy.bits <= MAX_ENUMERATED_BITS
            if math.isnan(solution.log_z) and enumerates:
                solution = Spectrum(energy).solve(beta)
            if not math.isnan(solution.log_z):
                return LogZEstimate.exact(solution, beta)
        seed = self._draws.generator("log z", self._reserve_steps()).initial_seed()
        draws = Draws(seed, energy.device)
        if self.estimator == "uniform":
            energies = precise(uniform_energies(energy, draws, self.samples))
            return importance_estimate(-beta * energies, energies, energy.bits, beta)
        return Ais(self._make_kernel(energy, draws), beta).complete()
