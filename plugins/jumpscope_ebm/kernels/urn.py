"""Draws sites in proportion to weights of which only a few change at a time."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

ONE_LEVEL = 2**13
"""Up to this many weights in all, one cumulative sum is quicker than two."""


@dataclass
class Urn:
    """`weights` [chains, n or more]. With `sums` [chains, groups] a draw takes O(√n), not O(n).

    It then picks a group of 2^`shift` sites, and a site within the group. The sums are kept up to
    date by differences, which needs float64; a GPU is better served by one level anyway.
    """

    weights: Tensor
    sums: Tensor | None = None
    shift: int = 0

    @classmethod
    def of(cls, weights: Tensor, local: bool) -> "Urn":
        chains, sites = weights.shape
        if not local or not weights.is_cpu or sites < 64 or weights.numel() <= ONE_LEVEL:
            return cls(weights)
        shift = round(math.log2(sites) / 2)
        weights = weights.double()
        if spare := -sites % 2**shift:
            weights = functional.pad(weights, (0, spare))
        return cls(weights, weights.view(chains, -1, 2**shift).sum(2), shift)

    def __post_init__(self) -> None:
        if self.sums is not None:
            chains, groups = self.sums.shape
            self._groups = self.weights.view(chains * groups, -1)
            self._first_groups = torch.arange(chains, device=self.sums.device)[:, None] * groups
            self._shift = self._first_groups.new_tensor(self.shift)

    def copy(self) -> "Urn":
        sums = None if self.sums is None else self.sums.clone()
        return replace(self, weights=self.weights.clone(), sums=sums)

    def draw(self, coarse: Tensor, fine: Tensor) -> tuple[Tensor, Tensor]:
        """A site and the total weight, from two uniform numbers. All are [chains, 1]."""
        if self.sums is None:
            return _invert(self.weights, coarse)
        group, total = _invert(self.sums, coarse)
        within, _ = _invert(
            self._groups.index_select(0, (group + self._first_groups).view(-1)), fine
        )
        return within.add_(group, alpha=1 << self.shift), total

    def position(self, site: Tensor, coarse: Tensor, fine: Tensor) -> Tensor:
        """Where in [0, 1) the draw of `site` fell, along the cumulative weights of all sites."""
        if self.sums is None:
            return coarse
        group = site >> self.shift
        ends = self.sums.cumsum(1)
        return (ends.gather(1, group) - (1 - fine) * self.sums.gather(1, group)) / ends[:, -1:]

    def replace(self, sites: Tensor, before: Tensor, after: Tensor) -> None:
        """Change the weights of distinct `sites` [chains, k]."""
        self.weights.scatter_(1, sites, after)
        if self.sums is not None:
            self.sums.scatter_add_(1, sites >> self._shift, after - before)


def _invert(weights: Tensor, uniform: Tensor) -> tuple[Tensor, Tensor]:
    """Where `uniform` falls along each row's cumulative weights, and the row's total."""
    cumulative = weights.cumsum(1)
    total = cumulative[:, -1:]
    return torch.searchsorted(cumulative, uniform * total, right=True), total
