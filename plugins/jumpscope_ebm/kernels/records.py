"""What kernels take and give: the chains' states, their trajectory, and one move in full."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias, TypeVar

import torch
from torch import Tensor

from jumpscope.kit.arrays import to_host
from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import widest
from jumpscope_ebm.enumeration import place_values

R = TypeVar("R", "Trajectory", "Move")

COUNTED_BITS = 12
"""Up to this size a trajectory names each state that it visits."""


@dataclass(frozen=True)
class Chains:
    """`bits` [chains, n] as booleans. `cache` is a kernel's working data, and may be dropped."""

    bits: Tensor
    cache: Any = None

    @classmethod
    def apart(cls, count: int, bits: int, draws: Draws) -> "Chains":
        """Starts that range from nearly all zeros, through noise, to nearly all ones.

        The first chain, which is the one shown, starts in the middle.
        """
        density = (torch.arange(count, device=draws.device) + 0.5).roll(-(count // 2)) / count
        return cls(draws.uniform("start", 0, count, bits) < density[:, None])


@dataclass(frozen=True)
class Trajectory:
    """The chains after each step of a stretch. All are [steps, chains].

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
    def of(cls, energies: Tensor, probed: Tensor, accepted: Tensor, flips: Tensor) -> "Trajectory":
        """`probed` [steps, chains, 1 or 2] is the bits times `probes`."""
        states = probed[..., 1].round().long() if probed.shape[-1] > 1 else None
        return cls(energies, probed[..., 0], accepted, flips, states)

    def fetched(self) -> "Trajectory":
        """On the CPU, with the energies in float64."""
        trajectory, _ = fetch(self)
        return replace(trajectory, energies=trajectory.energies.double())


def _tensors(record: object) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if torch.is_tensor(value)}


def fetch(record: R, *others: Tensor) -> tuple[R, list[Tensor]]:
    """The record and the other tensors on the CPU, in one transfer."""
    fields = _tensors(record)
    arrived = to_host(*fields.values(), *others)
    fields = dict(zip(fields, arrived, strict=False))
    return replace(record, **fields), arrived[len(fields) :]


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


class Recorder:
    """Builds a `Trajectory` from whole states, step by step."""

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

    def trajectory(self) -> Trajectory:
        return Trajectory.of(*(torch.stack(column) for column in zip(*self._rows, strict=True)))


@dataclass(frozen=True)
class Move:
    """One step's numbers, for every chain or, after `of`, for one.

    By site [n]: the `flip_energies` that the kernel went by, each site's `forward` chance of being
    proposed, those that were `proposed`, and the `reverse` chances from the proposed state. The
    rest are single numbers, but `site_draw` is by site if each has its own. The proposal changes
    the energy by `change`, and is `accepted` if `accept_draw` is below `acceptance`.
    """

    rule: Literal["gwg", "dmala", "gibbs", "block"]
    flip_energies: Tensor
    forward: Tensor
    proposed: Tensor
    site_draw: Tensor
    change: Tensor
    acceptance: Tensor
    accept_draw: Tensor
    accepted: Tensor
    reverse: Tensor | None = None

    @property
    def lazy(self) -> bool:
        """Whether the chain stays put with no test, which GWG marks by a draw of 1 or more."""
        return bool(self.accept_draw >= 1)

    def log_chance(self, chances: Tensor) -> float:
        """log q of the proposed flips under `forward` or `reverse`, for one chain."""
        each = chances.double()
        spared = (1 - each[~self.proposed]).log().sum() if self.rule == "dmala" else 0
        return float(each[self.proposed].log().sum() + spared)

    def of(self, chain: int) -> "Move":
        return replace(self, **{name: rows[chain].clone() for name, rows in _tensors(self).items()})


Watch: TypeAlias = Callable[[Move], None] | None
Betas: TypeAlias = Sequence[float]
