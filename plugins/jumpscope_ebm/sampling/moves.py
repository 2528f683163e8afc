"""The panels that show the chains' states and one chain's next move."""

import math
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import (
    Axis,
    Bars,
    Colour,
    Images,
    Lines,
    Message,
    Plot,
    Rule,
    Scatter,
    Table,
    View,
)
from jumpscope.kit.arrays import to_host
from jumpscope.kit.draws import Draws
from jumpscope_ebm.display.pictures import as_pictures, first_few
from jumpscope_ebm.energies.problem import Problem
from jumpscope_ebm.kernels.records import Move
from jumpscope_ebm.partition import uniform_bits
from jumpscope_ebm.sampling.focus import ACCEPTANCE, GRADIENT, PROPOSAL, STAGES, Focus
from jumpscope_ebm.sampling.walk import NEVER

BARS_UP_TO = 12
TAYLOR_WORK = 2**20
BACKGROUND_DOTS = 80


def chains(focus: Focus) -> Images:
    """In slow motion only a few, with the selected chain's proposed flips ringed."""
    most = 64 if focus.energy.bits <= 100 else 16
    shape, bits = focus.energy.shape, focus.first_chains
    pixels = first_few(bits, shape, max(4, focus.chain + 1) if focus.slow else most)
    ringed = None
    if focus.slow and focus.move and focus.reached(PROPOSAL) and focus.chain < len(pixels):
        ringed = np.zeros(pixels.shape, bool)
        ringed[focus.chain] = as_pictures(focus.move.proposed, shape)[0]
    return Images(
        pixels,
        label="bit",
        selects="chain",
        selected=focus.chain,
        pixel_selects="site",
        forces=True,
        ringed=ringed,
    )


def stage(focus: Focus, name: str) -> View:
    move = focus.move
    assert move is not None
    if not focus.reached(name):
        return Message(f"Stage {STAGES.index(name) + 1} of {len(STAGES)} is still to come.")
    if name == ACCEPTANCE:
        return _acceptance(move)
    if name == GRADIENT:
        return _by_site(focus, move, move.flip_energies, "flip energy", "signed")
    chances = move.forward if name == PROPOSAL else move.reverse
    assert chances is not None, "only kernels with a reverse proposal run in slow motion"
    return _by_site(focus, move, chances, "chance", "linear")


def _by_site(
    focus: Focus, move: Move, values: Tensor, label: str, scale: Literal["signed", "linear"]
) -> View:
    marked = move.proposed & focus.reached(PROPOSAL)
    if len(values) <= BARS_UP_TO:
        colours: list[Colour] = ["red" if mark else "accent" for mark in marked.tolist()]
        names = [str(site + 1) for site in range(len(values))]
        return Plot(
            [Bars(values, colours=colours, numbered=len(values) <= 6)],
            Axis("bit", ticks=names, selects="site", selected=focus.site),
            Axis(label, (0, 1.1) if scale == "linear" else None),
        )
    shape = focus.energy.shape
    few = int(marked.sum()) <= 32
    # One scale for both directions, so that they can be compared.
    both = move.forward if move.reverse is None else move.forward.maximum(move.reverse)
    top = 2.0 ** float(both.max().clamp(min=1e-9).log2().ceil())
    return Images(
        as_pictures(values, shape),
        scale=scale,
        limits=(0, top) if scale == "linear" else None,
        label=label,
        pixel_selects="site",
        ringed=as_pictures(marked, shape) if few else None,
    )


def _acceptance(move: Move) -> View:
    if move.lazy:
        return Message("A lazy step: now and then the chain stays put, with no test.")
    verdict: tuple[str, Colour] = ("accepted", "green") if move.accepted else ("refused", "red")
    bar = Bars([float(move.acceptance)], label=verdict[0], colour=verdict[1], numbered=True)
    layers = [bar, Rule(y=float(move.accept_draw), label="the draw", colour="amber")]
    return Plot(layers, Axis(limits=(-1, 1), ticks=["A"]), Axis("chance", (0, 1.1)))


def latest_flips(focus: Focus) -> View:
    stamps = focus.walk.flipped_at
    if stamps is None:
        return Message("Shown for samplers that flip one bit a step, once they have moved.")
    own = stamps[focus.chain]
    ages = np.where(own == NEVER, np.nan, focus.walk.latest_step + 1 - own)
    return Images(
        as_pictures(ages, focus.energy.shape),
        scale="log",
        label="steps old",
        pixel_selects="site",
    )


def taylor(focus: Focus) -> Plot:
    """A dot a flip: the selected chain's, and behind them other chains' if there is room."""
    energy = focus.energy
    dots = min(max(TAYLOR_WORK // energy.width, 8), 256)
    sites = torch.arange(0, energy.bits, math.ceil(energy.bits / dots), device=focus.bits.device)
    count = min(dots // len(sites), 1 + BACKGROUND_DOTS // len(sites))
    shown = torch.cat([focus.bits[None], focus.walk.chains.bits[: count - 1].to(energy.dtype)])
    # States that never change help to set the axes, which then hold still as the chains move.
    fixed = uniform_bits(energy, Draws(0, focus.bits.device), count, "axes")
    states = torch.cat([shown, fixed.to(energy.dtype)])
    true = torch.stack([energy.flip_energies(bits, sites) for bits in states])
    true, guessed = to_host(true, energy.taylor(states)[1][:, sites])
    reach = float(torch.cat([true, guessed]).abs().max()) or 1.0
    reach = 2.0 ** (math.ceil(2 * math.log2(1.02 * reach)) / 2)
    ends, others = (-reach, reach), slice(1, len(shown))
    layers = [
        Lines(ends, ends, colour="truth"),
        Scatter(true[others].flatten(), guessed[others].flatten(), colour="data"),
        Scatter(true[0], guessed[0], selects="site" if len(sites) == energy.bits else None),
    ]
    return Plot(layers, Axis("true flip energy", ends), Axis("by the gradient", ends))


def lowest(focus: Focus) -> View:
    if focus.walk.lowest is None:
        return Message("The chains have not moved yet.")
    return Images(first_few(focus.walk.lowest.bits[None], focus.energy.shape), label="bit")


def solution(focus: Focus, problem: Problem) -> Table:
    """The best state, by the file's own names for its variables."""
    kind, bits = problem.objective.kind, focus.best[0].int()
    columns = {"maxcut": ["node", "side"], "qubo": ["variable", "value"]}
    values = (1 - 2 * bits if kind == "ising" else bits).tolist()
    rows = list(zip(map(str, problem.objective.variables), values, strict=True))
    return Table(columns.get(kind, ["variable", "spin"]), rows)
