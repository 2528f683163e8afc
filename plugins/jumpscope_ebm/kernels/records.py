"""What kernels take and give: the chains' states, the path they took, and one move in full."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias, TypeVar

import torch
from torch import Tensor

from jumpscope.kit.arrays import to_host
from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import widest
from jumpscope_ebm.enumeration import place_values

R = TypeVar("R", "Path", "Move")

COUNTED_BITS = 12
"""Up to this size a path names each state that it visits."""


@dataclass(frozen=True)
class Chains:
    """`bits` [chains, n] as booleans. `memo` is a kernel's own working data, and may be dropped."""

    bits: Tensor
    memo: Any = None

    @classmethod
    def apart(cls, count: int, bits: int, draws: Draws) -> "Chains":
        """Starts that range from nearly all zeros, through noise, to nearly all ones.

        The first chain, which is the one shown, starts in the middle.
        """
        density = (torch.arange(count, device=draws.device) + 0.5).roll(-(count // 2)) / count
        return cls(draws.uniform("start", 0, count, bits) < density[:, None])


@dataclass(frozen=True)
class Path:
    """The chains after each step of a leg. All are [steps, chains].

    `ones` counts set bits, `flips` changed bits, and `states` holds each bitstring's index. A
    kernel that proposes one site at a time names it in `sites`.
    """

    energies: Tensor
    ones: Tensor
    accepted: Tensor
    flips: Tensor
    states: Tensor | None
    sites: Tensor | None = None

    @classmethod
    def of(cls, energies: Tensor, probed: Tensor, accepted: Tensor, flips: Tensor) -> "Path":
        """`probed` [steps, chains, 1 or 2] is the bits times `probes`."""
        states = probed[..., 1].round().long() if probed.shape[-1] > 1 else None
        return cls(energies, probed[..., 0], accepted, flips, states)

    def fetched(self) -> "Path":
        """On the CPU, with the energies in float64."""
        path = _on_host(self, lambda tensor: tensor)
        return replace(path, energies=path.energies.double())


def _on_host(record: R, part: Callable[[Tensor], Tensor]) -> R:
    """With `part` of each of its tensors, fetched in one transfer."""
    parts = {name: part(value) for name, value in vars(record).items() if torch.is_tensor(value)}
    fetched: dict[str, Any] = dict(zip(parts, to_host(*parts.values()), strict=True))
    return replace(record, **fetched)


def probes(like: Tensor) -> Tensor:
    """[n, 1 or 2]: bits times this are the count of ones and, for few bits, the state's index."""
    bits = like.shape[-1]
    columns = [like.new_ones(bits)]
    if bits <= COUNTED_BITS:
        columns.append(place_values(bits, like.device).to(like.dtype))
    return torch.stack(columns, 1)


def running_total(start: Tensor, changes: Tensor) -> Tensor:
    """`start` plus each prefix of `changes` [steps, ...], added in order, in the widest floats."""
    wide = widest(changes.device)
    return torch.cat([start[None].to(wide), changes.to(wide)]).cumsum(0)[1:]


class Logbook:
    """Builds a `Path` from whole states, step by step."""

    def __init__(self, bits: Tensor) -> None:
        self._bits = bits
        self._probes = probes(bits)
        self._rows: list[tuple[Tensor, ...]] = []

    def add(self, bits: Tensor, energy: Tensor, accepted: Tensor | None = None) -> None:
        """Without `accepted`, a chain that moved counts as having accepted."""
        flips = (bits - self._bits).abs_().sum(1)
        self._bits = bits
        accepted = flips > 0 if accepted is None else accepted
        self._rows.append((energy, bits @ self._probes, accepted, flips))

    def path(self) -> Path:
        return Path.of(*(torch.stack(column) for column in zip(*self._rows, strict=True)))


@dataclass(frozen=True)
class Move:
    """One step's numbers, for every chain or, after `of`, for one.

    By site [n]: `flips` are the flip energies that the kernel went by, `forward` each site's
    chance of being proposed, `proposed` those that were, and `reverse` the chances from the
    proposed state. The rest are single numbers, but `site_draw` is by site if each has its own.
    """

    rule: Literal["gwg", "dmala", "gibbs", "block"]
    flips: Tensor
    forward: Tensor
    proposed: Tensor
    site_draw: Tensor
    change: Tensor
    acceptance: Tensor
    accept_draw: Tensor
    accepted: Tensor
    reverse: Tensor | None = None

    def log_chance(self, chances: Tensor) -> float:
        """log q of the proposed flips under `forward` or `reverse`, for one chain."""
        each = chances.double()
        spared = (1 - each[~self.proposed]).log().sum() if self.rule == "dmala" else 0
        return float(each[self.proposed].log().sum() + spared)

    def of(self, chain: int) -> "Move":
        return _on_host(self, lambda tensor: tensor[chain].clone())


Watch: TypeAlias = Callable[[Move], None] | None
Betas: TypeAlias = Sequence[float]
