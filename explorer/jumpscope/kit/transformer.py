"""A pre-norm Transformer block with RMSNorm, rotary positions, SwiGLU and additive conditioning."""

from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

NORM_EPSILON = 1e-6


@lru_cache(maxsize=64)
@torch.inference_mode(False)  # Training may get what was cached while sampling.
def turns(length: int, size: int, device: torch.device) -> Tensor:
    """exp(i n 10000^(-2j / size)) for position n and pair j: [length, 1, size / 2]."""
    speeds = 10_000 ** (-torch.arange(0, size, 2, device=device) / size)
    angles = torch.arange(length, device=device)[:, None, None] * speeds
    return torch.polar(torch.ones_like(angles), angles)


def rotate(x: Tensor) -> Tensor:
    """Turn each adjacent pair of features of `x` [B, L, heads, size] by its position's angle."""
    pairs = torch.view_as_complex(x.float().unflatten(-1, (-1, 2)))
    turned = pairs * turns(x.shape[1], x.shape[-1], x.device)
    return torch.view_as_real(turned).flatten(-2).to(x.dtype)


def attention(queries: Tensor, keys: Tensor, visible: Tensor | None = None) -> Tensor:
    """softmax(q k / sqrt(size)) over the keys: [..., queries, keys]."""
    scores: Tensor = (queries * queries.shape[-1] ** -0.5) @ keys.mT
    if visible is not None:
        scores = scores.masked_fill(~visible, -torch.inf)
    return scores.softmax(-1)


def attend(queries: Tensor, keys: Tensor, values: Tensor, visible: Tensor | None = None) -> Tensor:
    if values.is_cpu and values.dtype == torch.bfloat16:  # the fused kernel is slower here
        return attention(queries, keys, visible) @ values
    return F.scaled_dot_product_attention(queries, keys, values, visible)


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
        mixed = attend(*self._project(x), visible).transpose(1, 2).flatten(2)
        if wanted is not None:
            x, mixed = (part.flatten(0, 1).index_select(0, wanted) for part in (x, mixed))
        x = x + self.out(mixed)
        hidden = self.norm2(x)
        result: Tensor = x + self.down(F.silu(self.gate(hidden)) * self.up(hidden))
        return result

    def attention(self, x: Tensor, condition: Tensor) -> Tensor:
        """What `forward` attends to: [B, heads, L, L]."""
        queries, keys, _ = self._project(x + self.time(condition)[:, None])
        return attention(queries, keys)

    def _project(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Queries, keys and values, each [B, heads, L, size]."""
        projected = self.qkv(self.norm1(x)).unflatten(-1, (3 * self.heads, -1))
        queries, keys = rotate(projected[:, :, : 2 * self.heads]).transpose(1, 2).chunk(2, 1)
        return queries, keys, projected[:, :, 2 * self.heads :].transpose(1, 2)
