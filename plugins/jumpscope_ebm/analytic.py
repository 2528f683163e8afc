"""Inference with no sampling error: by enumeration, or in closed form for independent bits."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import torch
from torch import Tensor
from torch.distributions import Categorical, Independent
from torch.utils._pytree import tree_map
from torch.utils.checkpoint import checkpoint

from jumpscope_ebm.energies.base import Energy, precise
from jumpscope_ebm.energies.spins import Bernoulli
from jumpscope_ebm.enumeration import batches, require_few_bits
from jumpscope_ebm.inference import Inference
from jumpscope_ebm.kernels.exact import Exact

T = TypeVar("T")


class _ExactlySampled(Inference):
    def _prepare(self, first: bool) -> None:
        self._exact = Exact(self.energy, self._draws)

    def _sample(self, count: int) -> Tensor:
        return self._exact.draw(count, self._plain_beta, self._reserve_steps())


class AnalyticInference(_ExactlySampled):
    """Sums over every bitstring, in lexicographic order. Results are float64, on the CPU."""

    def __init__(self, energy: Energy, beta: float | Tensor = 1.0, seed: int | None = None) -> None:
        require_few_bits(energy.bits)
        super().__init__(energy, beta, seed=seed)

    @cached_property
    def all_bitstrings(self) -> Tensor:
        """[2^n, n] as 8-bit integers."""
        return torch.cat([bits.to(torch.int8) for bits in batches(self.energy)])

    @property
    def all_energies(self) -> Tensor:
        """[2^n], without the factor beta."""
        energy = self.energy
        if not torch.is_grad_enabled() or 2**energy.bits <= 16 * energy.batch:
            return precise(torch.cat([energy(bits) for bits in batches(energy)]))

        def evaluate(bits: Tensor) -> Tensor:
            return energy(bits.to(energy.dtype))

        # Too many to keep each batch's workings: they are redone in the backward pass.
        parts = self.all_bitstrings.split(energy.batch)
        kept = [
            checkpoint(evaluate, p, use_reentrant=False, preserve_rng_state=False) for p in parts
        ]
        return precise(torch.cat(kept))

    @property
    def distribution(self) -> Categorical:
        """Over the rows of `all_bitstrings`."""
        return Categorical(logits=self._logits())

    def _logits(self) -> Tensor:
        beta = precise(self.beta) if isinstance(self.beta, Tensor) else self.beta
        return -beta * self.all_energies

    def log_partition(self) -> Tensor:
        return self._logits().logsumexp(0)

    def log_partition_gradient(self) -> Tensor:
        log_z = self.log_partition()
        return log_z - log_z.detach()

    def entropy(self) -> Tensor:
        log_p = self._logits().log_softmax(0)
        return -log_p.exp() @ log_p

    def expectation(self, function: Callable[[Tensor], T]) -> T:
        size = self.energy.batch
        shares = self._logits().softmax(0).split(size)
        sums = [
            tree_map(
                lambda values, share=share: torch.tensordot(share, precise(values), dims=1),
                function(bits.to(self.energy.dtype)),
            )
            for bits, share in zip(self.all_bitstrings.split(size), shares, strict=True)
        ]
        total: T = tree_map(lambda *parts: sum(parts), *sums)
        return total


class BernoulliInference(_ExactlySampled):
    """Any number of independent bits. log Z and the entropy are exact; expectations are sampled."""

    energy: Bernoulli

    @property
    def distribution(self) -> Independent:  # type: ignore[type-arg]
        return Independent(torch.distributions.Bernoulli(logits=self.beta * self.energy.logits), 1)

    def log_partition(self) -> Tensor:
        return self.energy.log_partition(self.beta)

    def entropy(self) -> Tensor:
        logits = precise(self.beta * self.energy.logits)
        by_bit: Tensor = torch.distributions.Bernoulli(logits=logits).entropy()
        return by_bit.sum()
