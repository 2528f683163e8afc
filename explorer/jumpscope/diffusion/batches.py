"""Calls a network on a batch: equal rows once, a cache-sized chunk at a time."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from jumpscope.kit.arrays import distinct_rows

CPU_CHUNK, GPU_CHUNK = 2**12, 2**18
"""In tokens."""


class Batch:
    """Remembers its `answers`. On the CPU, rows that are as in an `earlier` batch keep theirs."""

    def __init__(self, tokens: Tensor, earlier: "Batch | None" = None) -> None:
        self.tokens = tokens.clone()
        self.answers: dict[Callable[..., Tensor], Tensor] = {}
        self._known: dict[Callable[..., Tensor], Tensor] = {}
        if earlier and earlier.answers and tokens.is_cpu and earlier.tokens.shape == tokens.shape:
            changed = np.flatnonzero((tokens.numpy() != earlier.tokens.numpy()).any(1))
            if len(changed) < len(tokens):
                self._known, self._changed = earlier.answers, torch.from_numpy(changed)
                self._rest = Batch(tokens[self._changed])

    def table(self, network: Callable[[Tensor], Tensor]) -> Tensor:
        if network not in self.answers:
            if (found := self._known.get(network)) is None:
                found = self.call(network)
            elif len(self._changed):
                found = found.index_copy(0, self._changed, self._rest.call(network))
            self.answers[network] = found
        return self.answers[network].clone()

    def call(self, network: Callable[..., Tensor], *others: Tensor) -> Tensor:
        """`others` have a row for each row of tokens, and are equal where those are."""
        first, copies, chunks = self._distinct
        more = [part if first is None else part[first] for part in others]
        if len(chunks) == 1:
            found = network(chunks[0], *more)
        else:
            found = torch.cat(list(map(network, chunks, *(m.split(len(chunks[0])) for m in more))))
        return found if copies is None else found.index_select(0, copies)

    @cached_property
    def _distinct(self) -> tuple[Tensor | None, Tensor | None, tuple[Tensor, ...]]:
        tokens, first, copies = self.tokens, None, None
        if tokens.is_cpu and len(tokens) > 1:  # On a GPU, finding them would stall it.
            found = distinct_rows(tokens.int().numpy())
            if len(found[0]) < len(tokens):
                first, copies = map(torch.from_numpy, found)
                tokens = tokens[first]
        rows = max((CPU_CHUNK if tokens.is_cpu else GPU_CHUNK) // tokens.shape[1], 1)
        return first, copies, tokens.split(rows) if len(tokens) > rows else (tokens,)
