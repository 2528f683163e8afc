"""The built-in entries of the `ebm.energy` and `ebm.sampler` slots."""

import math
from itertools import count

import torch

from jumpscope.api import Choice, InputError
from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import CPU
from jumpscope_ebm.energies.neural import Mlp, Rbm
from jumpscope_ebm.energies.problem import Problem
from jumpscope_ebm.energies.spins import Bernoulli, Ising, Kobe
from jumpscope_ebm.files.problems import read_problem
from jumpscope_ebm.kernels.block import BlockGibbs
from jumpscope_ebm.kernels.dmala import Dmala
from jumpscope_ebm.kernels.exact import Exact
from jumpscope_ebm.kernels.gibbs import Gibbs
from jumpscope_ebm.kernels.gwg import GibbsWithGradients
from jumpscope_ebm.models import SHELF, load_rbm
from jumpscope_ebm.settings import ENERGY_SLOT, MAX_BITS, SAMPLER_SLOT, EnergyParams

SIDE, BITS, HIDDEN = 12, 6, 16


def ising(settings: EnergyParams, draws: Draws) -> Ising:
    side = settings.size or SIDE
    if side * side > MAX_BITS:
        message = f"a lattice's side must be at most {math.isqrt(MAX_BITS)}; got {side:,}"
        raise InputError(message, "size")
    return Ising(side, settings.coupling, settings.field)


def bernoulli(settings: EnergyParams, draws: Draws) -> Bernoulli:
    if not settings.theta:
        return Bernoulli(0.6 * draws.normal("theta", 0, settings.size or BITS))
    if settings.size not in (None, len(settings.theta)):
        message = f"{settings.size:,} bits take as many weights; theta has {len(settings.theta):,}"
        raise InputError(message, "theta")
    return Bernoulli(torch.tensor(settings.theta, device=CPU))


def kobe(settings: EnergyParams, draws: Draws) -> Kobe:
    order, given = settings.order, len(settings.theta)
    if given:
        bits = settings.size or next(
            n for n in count(1) if sum(Kobe.count_terms(n, order)) >= given
        )
        return Kobe(bits, order, torch.tensor(settings.theta, device=CPU))
    bits = settings.size or BITS
    # Scaled so that each order adds about as much to a flip's energy, at any size.
    weights = [
        0.6 * draws.normal("theta", k, terms) / math.sqrt(math.comb(bits - 1, k))
        for k, terms in enumerate(Kobe.count_terms(bits, order))
    ]
    return Kobe(bits, order, torch.cat(weights))


def mlp(settings: EnergyParams, draws: Draws) -> Mlp:
    bits = settings.size or BITS
    weight = 1.5 * draws.normal("weight", 0, HIDDEN, bits) / math.sqrt(bits)
    return Mlp(weight, draws.normal("bias", 0, HIDDEN) / 2, draws.normal("readout", 0, HIDDEN) / 2)


def rbm(settings: EnergyParams, draws: Draws) -> Rbm:
    return load_rbm(SHELF.find(settings.model))


def file(settings: EnergyParams, draws: Draws) -> Problem:
    if settings.path is None:
        raise InputError("choose a max-cut or QUBO file for path", "path")
    reading = {"maximise", "problem", "layout", "instance", "sheet"}
    return read_problem(settings.path, **settings.model_dump(include=reading))


CHOICES = [
    Choice(ENERGY_SLOT, "ising", ising, "Spins on a periodic square lattice, in a field."),
    Choice(ENERGY_SLOT, "bernoulli", bernoulli, "Independent bits."),
    Choice(ENERGY_SLOT, "kobe", kobe, "A weight on every product of up to K spins."),
    Choice(ENERGY_SLOT, "mlp", mlp, "A small neural network, whose gradient only hints at a flip."),
    Choice(ENERGY_SLOT, "rbm", rbm, "A trained restricted Boltzmann machine."),
    Choice(ENERGY_SLOT, "file", file, "A max-cut or QUBO problem from a file."),
    Choice(SAMPLER_SLOT, "exact", Exact, "Independent draws from the true law; few bits only."),
    Choice(SAMPLER_SLOT, "gibbs", Gibbs, "Redraws one bit, chosen at random."),
    Choice(
        SAMPLER_SLOT, "block", BlockGibbs, "Redraws every bit, those that do not interact at once."
    ),
    Choice(SAMPLER_SLOT, "gwg", GibbsWithGradients, "Flips one bit, chosen by the gradient."),
    Choice(SAMPLER_SLOT, "dmala", Dmala, "Flips many bits at once, by the gradient."),
]
