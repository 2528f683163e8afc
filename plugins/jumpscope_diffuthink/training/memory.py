"""What a training run will hold in memory, counted before any of it is allocated."""

from dataclasses import dataclass

import torch

from jumpscope.api import InputError
from jumpscope.kit.precision import has_fast_bfloat16
from jumpscope_diffuthink.network import BYTES, Config

MAX_ACTIVATIONS = 2**24
"""Batch times length times width times layers, which sets the work of a step."""
MOST_BYTES = 1500 * 2**20
"""For the weights, the text and a pass through the network. Python and torch take their own."""
PASS_BYTES = 600 * 2**20
BYTES_A_WEIGHT = 44
"""With its gradient, its momentum, the best so far, the preview's copies and a checkpoint's."""
BYTES_A_BYTE = 2


@dataclass(frozen=True)
class Memory:
    """For a network of this `shape`, and `text` bytes of data."""

    shape: Config
    text: int
    device: torch.device

    @property
    def _held(self) -> int:
        width, layers = self.shape.width, self.shape.layers
        weights = (17 * layers + 2) * width**2 + 2 * BYTES * width
        return BYTES_A_WEIGHT * weights + BYTES_A_BYTE * self.text

    def _row(self, length: int) -> int:
        """A row's activations and logits; in bfloat16, its attention too is written out whole."""
        width, heads, layers = self.shape.width, self.shape.heads, self.shape.layers
        attention = 2 * heads * length * (layers + 4) if has_fast_bfloat16(self.device) else 0
        return length * (4 * (30 * layers + 12) * width + 16 * BYTES + attention)

    def require(self, batch: int) -> None:
        shape = self.shape
        if (size := batch * shape.longest_text * shape.width * shape.layers) > MAX_ACTIVATIONS:
            raise InputError(
                f"batch × length × width × layers must be at most {MAX_ACTIVATIONS:,}; "
                f"got {size:,}",
                "batch",
            )
        if (needed := self._held + self._row(shape.max_length)) > MOST_BYTES:
            raise InputError(
                f"this training would need {needed / 2**20:,.0f} MB, and the limit is "
                f"{MOST_BYTES // 2**20:,} MB; lower width, layers or length",
                "width",
            )

    def rows_at_once(self, length: int) -> int:
        """How many rows of `length` tokens may go through the network together."""
        return max(min(MOST_BYTES - self._held, PASS_BYTES) // self._row(length), 1)
