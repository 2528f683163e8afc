"""The denoiser's arithmetic, rearranged for sampling. `network.py` is the one to read first.

Gains and scales are folded into the matrices, tables are made once for each length, and the last
block and the head are worked out only at the holes.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from jumpscope.diffusion import networks
from jumpscope.kit.threads import one_thread
from jumpscope.kit.transformer import NORM_EPSILON, Block, turns
from jumpscope_diffuthink.network import BYTES, HOLE, MASK, Denoiser

CHUNK = 2**17
"""Tokens times width in one pass, so that it stays in the processor's cache."""
TINY = 2**12
"""Up to this many, threads cost more than they save."""


class Layer(NamedTuple):
    """Matrices [inputs, outputs]."""

    qkv: Tensor
    out: Tensor
    gate: Tensor
    up: Tensor
    down: Tensor


def _folded(linear: nn.Linear, norm: nn.RMSNorm) -> Tensor:
    """The matrix that takes x / |x| where `linear` takes norm(x)."""
    return (linear.weight * norm.weight * math.sqrt(linear.in_features)).T.contiguous()


def _layer(block: Block, dtype: torch.dtype) -> Layer:
    qkv = _folded(block.qkv, block.norm1)
    qkv[:, : len(qkv)] /= math.sqrt(len(qkv) / block.heads)
    gate, up = _folded(block.gate, block.norm2), _folded(block.up, block.norm2)
    qkv, out, gate, up = (m.to(dtype).contiguous() for m in (qkv, block.out.weight.T, gate, up))
    down = block.down.weight.T.to(dtype)
    # A narrowing product is quicker in float32 with its matrix left transposed.
    return Layer(qkv, out, gate, up, down if dtype == torch.float32 else down.contiguous())


def _attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """softmax(q k) v, in whichever arrangement is the fastest."""
    if values.dtype == torch.float32:
        if values.is_cpu and values.shape[0] == 1:  # The fused kernel costs more to start.
            return queries[0].bmm(keys[0].mT).softmax(-1).bmm(values[0])[None]
        return F.scaled_dot_product_attention(queries, keys, values, scale=1.0)
    if queries.shape == keys.shape:
        return (keys @ queries.mT).softmax(-2).mT @ values
    return (queries @ keys.mT).softmax(-1) @ values


class FusedDenoiser(networks.Denoiser):
    """It puts on the boundary bytes, and takes the masked fraction as the noise."""

    def __init__(self, network: Denoiser, dtype: torch.dtype = torch.float32) -> None:
        super().__init__(BYTES)
        self._network, self._config, self._dtype = network, network.config, dtype
        self._embedding = network.embedding.weight[[*range(BYTES), MASK]].to(dtype)
        self._layers = [_layer(block, dtype) for block in network.layers]
        self._head = _folded(network.head, network.norm)
        self._floor = self._embedding.new_tensor(math.sqrt(self._config.width * NORM_EPSILON))
        self._tables = lru_cache(maxsize=4)(self._make_tables)

    def _make_tables(self, length: int) -> tuple[Tensor, Tensor]:
        """Rotations for q, k and v [L, 3W / 2]; shifts by number of masks [layers, L + 1, 1, W]."""
        config, device = self._config, self._head.device
        turn = turns(length, config.width // config.heads, device).repeat(1, config.heads, 1)
        condition = self._network.condition(torch.arange(length + 1, device=device) / length)
        shifts = torch.stack([block.time(condition) for block in self._network.layers])
        rotations = torch.cat([turn, turn, torch.ones_like(turn)], 1).flatten(1)
        return rotations, shifts[:, :, None].to(self._dtype)

    def logits(self, tokens: Tensor, holes: Tensor) -> Tensor:
        with torch.inference_mode():
            logits = self._in_chunks(tokens, holes)
        return logits.clone()  # so that it may be changed in place

    def _in_chunks(self, tokens: Tensor, holes: Tensor) -> Tensor:
        if self._config.boundary is not None:
            tokens, holes = F.pad(tokens, (1, 1), value=self._config.boundary), holes + 1
        if tokens.is_cpu and tokens.numel() * self._config.width <= TINY:
            with one_thread():
                return self._logits(tokens, holes)
        rows = max(CHUNK // (tokens.shape[1] * self._config.width), 1)
        if tokens.shape[0] <= rows:
            return self._logits(tokens, holes)
        return torch.cat(list(map(self._logits, tokens.split(rows), holes.split(rows))))

    def _unit(self, x: Tensor) -> Tensor:
        """x / |x|: RMSNorm without its gain and scale, which are in the next matrix."""
        return x.div(torch.linalg.vector_norm(x, dim=-1, keepdim=True).hypot_(self._floor))

    def _logits(self, tokens: Tensor, holes: Tensor) -> Tensor:
        (rows, length), width, heads = tokens.shape, self._config.width, self._config.heads
        rotations, shifts = self._tables(length)
        shifts = shifts.index_select(1, (tokens == HOLE).sum(1))
        x = torch.embedding(self._embedding, tokens)
        for layer, shift in zip(self._layers, shifts.unbind(), strict=True):
            qkv = (self._unit(x.add_(shift)) @ layer.qkv).float()
            qkv.view(torch.complex64).mul_(rotations)
            qkv = qkv.view(rows, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
            if self._dtype != torch.float32:
                qkv = qkv.to(self._dtype, memory_format=torch.contiguous_format)
            queries, keys, values = qkv.unbind()
            if layer is self._layers[-1]:
                x = x.gather(1, holes.unsqueeze(2).expand(-1, -1, width))
                places = holes.view(rows, 1, -1, 1).expand(-1, heads, -1, width // heads)
                queries = queries.gather(2, places)
            mixed = _attend(queries, keys, values)
            flat = x.view(-1, width)
            hidden = self._unit(flat.addmm_(mixed.transpose(1, 2).reshape(-1, width), layer.out))
            gated = F.silu(hidden.mm(layer.gate), inplace=True).mul_(hidden.mm(layer.up))
            flat.addmm_(gated, layer.down)
        return self._unit(x.float()) @ self._head
