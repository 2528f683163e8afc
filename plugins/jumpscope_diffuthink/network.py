"""DiffuThink's denoiser: a Transformer that reads bytes and masks, and predicts the bytes."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from jumpscope.kit.arrays import as_array, perhaps_any
from jumpscope.kit.transformer import NORM_EPSILON, Block

BYTES = 256
PAD, MASK = 256, 257
HOLE = BYTES
"""The mask as samplers write it, since they know nothing of padding."""


@dataclass(frozen=True)
class Config:
    """`boundary` is a byte put at both ends of every input; it counts toward `max_length`.

    Rotary positions are relative, so without one an all-mask input looks the same everywhere.
    """

    width: int
    heads: int
    layers: int
    max_length: int
    boundary: int | None = None

    def __post_init__(self) -> None:
        sizes = (self.width, self.heads, self.layers, self.max_length)
        if not all(isinstance(size, int) and size > 0 for size in sizes):
            raise ValueError("width, heads, layers and max_length must be positive whole numbers")
        if self.width % (2 * self.heads):
            raise ValueError(f"width must be a multiple of twice the heads, {2 * self.heads}")
        if self.boundary not in (None, *range(BYTES)):
            raise ValueError("boundary must be a byte")

    @property
    def frame(self) -> list[int]:
        """The tokens that go on each side of a text."""
        return [] if self.boundary is None else [self.boundary]

    @property
    def longest_text(self) -> int:
        return self.max_length - 2 * len(self.frame)


class Denoiser(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        width = config.width
        self.embedding = nn.Embedding(MASK + 1, width, padding_idx=PAD)
        self.time_mlp = nn.Sequential(nn.Linear(width, width), nn.SiLU(), nn.Linear(width, width))
        self.blocks = nn.ModuleList(Block(width, config.heads) for _ in range(config.layers))
        self.norm = nn.RMSNorm(width, NORM_EPSILON)
        self.head = nn.Linear(width, BYTES, bias=False)

    @property
    def layers(self) -> list[Block]:
        return [block for block in self.blocks if isinstance(block, Block)]

    def condition(self, noise: Tensor) -> Tensor:
        """Masked fractions [B] as vectors [B, W], by way of sinusoids."""
        count = self.config.width // 2
        index = torch.arange(count, device=noise.device)
        frequencies = (index * -math.log(10_000) / max(count - 1, 1)).exp()
        phases = torch.outer(1000 * noise, frequencies)
        condition: Tensor = self.time_mlp(torch.cat([phases.sin(), phases.cos()], 1))
        return condition

    def forward(self, tokens: Tensor, noise: Tensor, causal: bool = False) -> Tensor:
        """Logits [B, L, 256] for `tokens` [B, L], whose masked fractions are `noise` [B].

        Nothing attends to padding, nor, if `causal`, to anything on its right.
        """
        visible = None
        if causal or perhaps_any(as_array(tokens == PAD)):
            visible = (tokens != PAD)[:, None, None]
            if causal:
                visible = visible.expand(-1, -1, tokens.shape[1], -1).tril()
        x, condition = self.embedding(tokens), self.condition(noise)
        for block in self.blocks:
            x = block(x, condition, visible)
        logits: Tensor = self.head(self.norm(x))
        return logits

    def at_masks(self, tokens: Tensor, noise: Tensor) -> Tensor:
        """`forward` at the masks alone, [N, 256], with no work spent on padding."""
        present = tokens != PAD
        real, masks = (kept.flatten().nonzero()[:, 0] for kept in (present, tokens == MASK))
        x, condition, visible = (
            self.embedding(tokens),
            self.condition(noise),
            present[:, None, None],
        )
        *early, last = self.layers
        for block in early:
            x = x.flatten(0, 1).index_copy(0, real, block(x, condition, visible, real)).view_as(x)
        logits: Tensor = self.head(self.norm(last(x, condition, visible, masks)))
        return logits

    def attention(self, tokens: Tensor, noise: Tensor, places: slice = slice(None)) -> Tensor:
        """What the `places` of unpadded `tokens` attend to: [layers, B, heads, places, L]."""
        x, condition, layers = self.embedding(tokens), self.condition(noise), []
        for block in self.layers:
            layers.append(block.attention(x, condition)[:, :, places].clone())
            x = block(x, condition)
        return torch.stack(layers)
