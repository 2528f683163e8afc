"""A pre-norm Transformer block with RMSNorm, rotary positions, SwiGLU and additive conditioning."""

from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

NORM_EPSILON = 1e-6


@lru_cache(maxsize=64)
def _turns(length: int, size: int, device: torch.device) -> Tensor:
    """exp(i n 10000^(-2j / size)) for position n and pair j: [length, 1, size / 2]."""
    speeds = 10_000 ** (-torch.arange(0, size, 2, device=device) / size)
    angles = torch.arange(length, device=device)[:, None, None] * speeds
    return torch.polar(torch.ones_like(angles), angles)


def rotate(x: Tensor) -> Tensor:
    """Turn each adjacent pair of features of `x` [B, L, heads, size] by its position's angle."""
    pairs = torch.view_as_complex(x.float().unflatten(-1, (-1, 2)))
    turned = pairs * _turns(x.shape[1], x.shape[-1], x.device)
    return torch.view_as_real(turned).flatten(-2).to(x.dtype)


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.time = nn.Linear(width, width, bias=False)
        self.norm1 = nn.RMSNorm(width, NORM_EPSILON)
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.out = nn.Linear(width, width, bias=False)
        self.norm2 = nn.RMSNorm(width, NORM_EPSILON)
        self.gate = nn.Linear(width, 4 * width, bias=False)
        self.up = nn.Linear(width, 4 * width, bias=False)
        self.down = nn.Linear(4 * width, width, bias=False)

    def forward(
        self,
        x: Tensor,
        condition: Tensor,
        visible: Tensor | None = None,
        wanted: Tensor | None = None,
    ) -> Tensor:
        """[B, L, W] and a `condition` [B or 1, W] to [B, L, W].

        `visible` is a boolean attention mask. With `wanted`, flat indices [N] into B x L, only
        those positions are finished, and the result is [N, W].
        """
        x = x + self.time(condition)[:, None]
        projected = self.qkv(self.norm1(x)).unflatten(-1, (3 * self.heads, -1))
        queries, keys = rotate(projected[:, :, : 2 * self.heads]).transpose(1, 2).chunk(2, 1)
        values = projected[:, :, 2 * self.heads :].transpose(1, 2)
        mixed = F.scaled_dot_product_attention(queries, keys, values, visible)
        mixed = mixed.transpose(1, 2).flatten(2)
        if wanted is not None:
            x, mixed = (part.flatten(0, 1).index_select(0, wanted) for part in (x, mixed))
        x = x + self.out(mixed)
        hidden = self.norm2(x)
        result: Tensor = x + self.down(F.silu(self.gate(hidden)) * self.up(hidden))
        return result
