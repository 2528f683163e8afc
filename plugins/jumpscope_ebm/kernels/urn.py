"""Draws sites in proportion to weights of which only a few change at a time."""

import math
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor
from torch.nn import functional

from jumpscope.kit.arrays import Array, as_array, as_tensor, first_true, row_numbers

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
        weights = as_array(self.weights)
        self._flat = as_array(self.weights.view(-1))
        self._row_starts = row_numbers(weights)[:, 0] * weights.shape[1]
        if self.sums is not None:
            self._groups = weights.reshape(self.sums.numel(), -1)
            self._flat_sums = self.sums.view(-1).numpy()
            self._first_groups = self._row_starts >> self.shift

    def copy(self) -> "Urn":
        sums = None if self.sums is None else self.sums.clone()
        return replace(self, weights=self.weights.clone(), sums=sums)

    def draw(self, coarse: Array, fine: Array) -> tuple[Array, Array]:
        """A site and the total weight, from two uniform numbers. All are [chains]."""
        if self.sums is None:
            return _invert(self.weights, coarse)
        group, total = _invert(self.sums, coarse)
        members = self._groups.take(group + self._first_groups, 0)
        within, _ = _invert(as_tensor(members), fine)
        return within + (group << self.shift), total

    def position(self, site: Tensor, coarse: Tensor, fine: Tensor) -> Tensor:
        """Where in [0, 1) the draw of `site` fell, along the cumulative weights of all sites.

        All are [chains, 1].
        """
        if self.sums is None:
            return coarse
        group = site >> self.shift
        ends = self.sums.cumsum(1)
        return (ends.gather(1, group) - (1 - fine) * self.sums.gather(1, group)) / ends[:, -1:]

    def peek(self, sites: Array) -> Array:
        """The weights of distinct `sites` [k, chains]."""
        self._places = sites + self._row_starts
        self._peeked = self._flat[self._places]
        return self._peeked

    def replace(self, weights: Array) -> None:
        """Give new `weights` [k, chains] to the sites last peeked at."""
        self._flat[self._places] = weights
        if self.sums is not None:
            groups, changes = self._places >> self.shift, weights - self._peeked
            np.add.at(self._flat_sums, groups.ravel(), changes.ravel())


def _invert(weights: Tensor, uniform: Array) -> tuple[Array, Array]:
    """Where `uniform` falls along each row's cumulative weights, and the row's total."""
    cumulative = as_array(weights.cumsum(1))
    total = cumulative[:, -1]
    return first_true(cumulative > (uniform * total)[:, None]), total
