"""Block Gibbs: bits that do not interact are independent given the rest, and redrawn at once."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import softplus

from jumpscope import InputError
from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import CPU, Energy
from jumpscope_ebm.energies.neural import Rbm
from jumpscope_ebm.kernels.base import LegKernel, Tuning
from jumpscope_ebm.kernels.matrices import every_state, flip_matrix
from jumpscope_ebm.kernels.records import (
    Betas,
    Chains,
    Logbook,
    Move,
    Path,
    Watch,
    probes,
    running_total,
)


class BlockGibbs(LegKernel):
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

    def leg(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Path]:
        bits = chains.bits.to(self.energy.dtype)
        start = self.measure(bits)[0] if chains.memo is None else chains.memo
        probe = probes(bits)[self.order].T.contiguous()
        spins = bits.T[self.order].contiguous().mul_(-2).add_(1)
        local, jumps = torch.empty_like(spins), torch.empty_like(spins)
        slices = list(
            zip(self.colours, *(t.split(self.sizes) for t in (spins, local, jumps)), strict=True)
        )
        changes, probed, flips, one = [], [], [], spins.new_ones(())
        for index, beta in enumerate(betas, first):
            uniform = self.draws.uniform_columns("block", index, *spins.shape)
            for (rows, spin, field, jump), drawn in zip(
                slices, uniform.split(self.sizes), strict=True
            ):
                rows.local_fields(spins, out=field)
                torch.mul(field, 2 * beta, out=jump).sigmoid_()
                # The new spin is 1 - 2 [drawn < chance]; `jump` becomes new minus old.
                torch.lt(drawn, jump, out=jump)
                torch.sub(one, jump, alpha=2, out=jump).sub_(spin)
                spin += jump
            if watch:
                watch(self._move(beta, spins - jumps, local, jumps, uniform))
            changes.append(local.mul_(jumps).sum(0))
            flips.append(jumps.abs_().sum(0))
            probed.append(probe @ spins)
        energies = running_total(start, torch.stack(changes))
        ones = (probe.sum(1) - torch.stack(probed).mT) / 2
        moved = torch.stack(flips) / 2
        path = Path.of(energies, ones, torch.ones_like(moved, dtype=torch.bool), moved)
        return Chains((spins < 0)[self.place].T.contiguous(), energies[-1].clone()), path

    def _move(self, beta: float, *by_colour: Tensor) -> Move:
        spins, local, jumps, uniform = (part[self.place].T for part in by_colour)
        flips, sure = -2 * spins * local, torch.ones_like(spins[:, 0])
        change = (local * jumps).sum(1)
        chances = (-beta * flips).sigmoid()
        return Move("block", flips, chances, jumps != 0, uniform, change, sure, 0 * sure, sure > 0)

    def matrix(self, beta: float) -> Tensor:
        _, energies, flipped = every_state(self)
        chances = (-beta * (energies[flipped] - energies[:, None])).sigmoid()
        sweep = torch.eye(len(energies), dtype=torch.float64, device=CPU)
        for site in self.order.tolist():
            sweep = sweep @ flip_matrix(chances[:, site, None], flipped[:, site, None])
        return sweep


class LayerGibbs(LegKernel):
    """An RBM's two colours are its layers: draw h given v, then v given h.

    With both logits times beta, that samples exp(-beta E(v, h)). Its marginal is exp(-beta E(v))
    only at beta 1, so elsewhere a Metropolis test makes up the difference.
    """

    sweeps = True
    evaluations = 2
    energy: Rbm

    def leg(
        self, chains: Chains, betas: Betas, first: int, watch: Watch = None
    ) -> tuple[Chains, Path]:
        rbm = self.energy
        bits = chains.bits.to(rbm.dtype)
        logits = rbm.hidden_logits(bits)
        book = Logbook(bits)
        sizes = [len(rbm.weight), rbm.bits, 1]
        for index, beta in enumerate(betas, first):
            uniform = self.draws.uniform("layers", index, len(bits), sum(sizes))
            for_hidden, for_visible, roll = uniform.split(sizes, 1)
            hidden = (for_hidden < (beta * logits).sigmoid()).to(bits.dtype)
            pulls = rbm.visible_logits(hidden)
            moved = (for_visible < (beta * pulls).sigmoid()).to(bits.dtype)
            moved_logits = rbm.hidden_logits(moved)
            chance = torch.ones_like(roll)
            if beta != 1 and self.tuning.corrected:
                chance = (_excess(moved_logits, beta) - _excess(logits, beta)).clamp_(max=0).exp_()
            accept = roll < chance
            if watch:
                flips = (2 * bits - 1) * pulls
                proposal = flips, (-beta * flips).sigmoid(), moved != bits, for_visible
                watch(Move("block", *proposal, rbm(moved) - rbm(bits), chance, roll, accept))
            bits, logits = (
                torch.where(accept, moved, bits),
                torch.where(accept, moved_logits, logits),
            )
            book.add(bits, rbm(bits), accept[:, 0])
        return Chains(bits.bool()), book.path()


def _excess(logits: Tensor, beta: float) -> Tensor:
    """The log of the wanted law over the sampled one, up to a constant [chains, 1]."""
    return (beta * softplus(logits) - softplus(beta * logits)).sum(1, keepdim=True)
