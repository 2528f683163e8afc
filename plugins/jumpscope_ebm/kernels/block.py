"""Block Gibbs: bits that do not interact are independent given the rest, and redrawn at once."""

from typing import Any

import torch
from torch import Tensor

from jumpscope import InputError
from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import CPU, Energy
from jumpscope_ebm.energies.neural import Rbm
from jumpscope_ebm.kernels.base import MultiStepKernel, Tuning
from jumpscope_ebm.kernels.layers import LayerGibbs
from jumpscope_ebm.kernels.matrices import every_state, flip_matrix
from jumpscope_ebm.kernels.records import (
    Betas,
    Chains,
    Move,
    Trajectory,
    Watch,
    probes,
    running_total,
)


class BlockGibbs(MultiStepKernel):
    """One step is a sweep: for each colour in turn, P(b_i = 1) = σ(2 beta f_i), f the local field.

    Spins are held as [n, chains] and sorted by colour, so a colour is one contiguous slice.
    An RBM is not a graph on its visible bits, and gets a `LayerGibbs` instead.
    """

    sweeps = True

    def __new__(cls, energy: Energy, draws: Draws, tuning: Tuning | None = None) -> Any:
        layered = isinstance(energy, Rbm)
        return LayerGibbs(energy, draws, tuning) if layered else super().__new__(cls)

    def __init__(self, energy: Energy, draws: Draws, tuning: Tuning | None = None) -> None:
        super().__init__(energy, draws, tuning)
        if self.graph is None:
            raise InputError(
                "block Gibbs needs an RBM or an energy of at most second order, whose graph it can "
                "colour; for this one use gibbs, gwg or dmala",
                "sampler",
            )
        self.order, self.colours = self.graph.by_colour()
        self.place = self.order.argsort()
        self.sizes = [len(rows.starts) for rows in self.colours]
        self.evaluations = len(self.colours)

    def advance(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Trajectory]:
        bits = chains.bits.to(self.energy.dtype)
        start = self.measure(bits)[0] if chains.cache is None else chains.cache
        probe = probes(bits)[self.order].T.contiguous()
        spins = bits.T[self.order].contiguous().mul_(-2).add_(1)
        local, jumps = torch.empty_like(spins), torch.empty_like(spins)
        parts = (whole.split(self.sizes) for whole in (spins, local, jumps))
        colours = list(zip(self.colours, *parts, strict=True))
        changes, probed, flips, one = [], [], [], spins.new_ones(())
        for index, beta in enumerate(betas, first):
            uniform = self.draws.uniform_columns("block", index, *spins.shape)
            for (rows, spin, field, jump), drawn in zip(
                colours, uniform.split(self.sizes), strict=True
            ):
                rows.local_fields(spins, out=field)
                # `jump` holds in turn P(b = 1), the new bit, and the new spin minus the old.
                torch.mul(field, 2 * beta, out=jump).sigmoid_()
                torch.lt(drawn, jump, out=jump)
                torch.sub(one, jump, alpha=2, out=jump).sub_(spin)
                spin += jump
            if watch:
                watch(self._move(beta, spins - jumps, local, jumps, uniform))
            changes.append(local.mul_(jumps).sum(0))
            flips.append(jumps.abs_().sum(0))
            probed.append(probe @ spins)
        energies = running_total(start, torch.stack(changes))
        probed_bits = (probe.sum(1) - torch.stack(probed).mT) / 2
        accepted = torch.ones_like(energies, dtype=torch.bool)
        trajectory = Trajectory.of(energies, probed_bits, accepted, torch.stack(flips) / 2)
        return Chains((spins < 0)[self.place].T.contiguous(), energies[-1].clone()), trajectory

    def _move(self, beta: float, *by_colour: Tensor) -> Move:
        spins, local, jumps, uniform = (part[self.place].T for part in by_colour)
        flip_energies, certain = -2 * spins * local, torch.ones_like(spins[:, 0])
        return Move(
            "block",
            flip_energies,
            forward=(-beta * flip_energies).sigmoid(),
            proposed=jumps != 0,
            site_draw=uniform,
            change=(local * jumps).sum(1),
            acceptance=certain,
            accept_draw=torch.zeros_like(certain),
            accepted=certain.bool(),
        )

    def matrix(self, beta: float) -> Tensor:
        _, energies, flipped = every_state(self)
        chances = (-beta * (energies[flipped] - energies[:, None])).sigmoid()
        sweep = torch.eye(len(energies), dtype=torch.float64, device=CPU)
        for site in self.order.tolist():
            sweep = sweep @ flip_matrix(chances[:, site, None], flipped[:, site, None])
        return sweep
