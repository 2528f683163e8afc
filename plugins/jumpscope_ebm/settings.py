"""The settings that choose an energy, shared by `ebm.sample` and `ebm.partition`."""

from typing import Literal, Self

from pydantic import model_validator

from jumpscope.api import InputError, Params, param
from jumpscope_ebm.models import SHELF

ENERGY_SLOT, SAMPLER_SLOT = "ebm.energy", "ebm.sampler"
CRITICAL_BETA = 0.4406868
MAX_BITS = 2**18
MAX_BETA = MAX_WEIGHT = 1e6
Reading = Literal["auto", "maxcut", "qubo", "ising"]
Layout = Literal["auto", "header", "edges", "matrix"]


class EnergyParams(Params):
    energy: str = param("ising", "The energy E; p is proportional to exp(-β E).", slot=ENERGY_SLOT)
    size: int | None = param(
        None,
        "A lattice's side, or else the number of bits.",
        low=1,
        high=MAX_BITS,
        log=True,
        slider=(2, 256),
        when=lambda p: p.energy not in ("rbm", "file"),
    )
    model: str = param(
        "digits",
        "The trained machine.",
        named=SHELF.names,
        file="Models (*.safetensors)",
        when=lambda p: p.energy == "rbm",
    )
    path: str | None = param(
        None,
        "A graph, a QUBO or an Ising model: a list of pairs, or a square matrix.",
        label="File",
        file="Max-cut and QUBO files (*)",
        when=lambda p: p.energy == "file",
    )
    problem: Reading = param(
        "auto",
        "A graph to cut, a QUBO or an Ising model. Auto goes by its form, words and diagonal.",
        when=lambda p: p.energy == "file",
    )
    maximise: bool | None = param(
        None,
        "Seek the highest value. Auto does so if the file says to. A cut is always maximised.",
        when=lambda p: p.energy == "file",
    )
    layout: Layout = param(
        "auto",
        "Where a file leaves it open: a header comes first, every line is an edge, or a matrix.",
        advanced=True,
        when=lambda p: p.energy == "file",
    )
    sheet: str | None = param(
        None,
        "A workbook's sheet, where several hold a problem.",
        advanced=True,
        when=lambda p: p.energy == "file",
    )
    coupling: float = param(
        1.0,
        "How strongly neighbours agree; below 0 they disagree.",
        low=-MAX_WEIGHT,
        high=MAX_WEIGHT,
        slider=(-2, 2),
        advanced=True,
        live=True,
        when=lambda p: p.energy == "ising",
    )
    field: float = param(
        0.0,
        "The pull toward spin +1, which is bit 0.",
        low=-MAX_WEIGHT,
        high=MAX_WEIGHT,
        slider=(-1, 1),
        advanced=True,
        live=True,
        when=lambda p: p.energy == "ising",
    )
    order: int = param(
        2,
        "The most spins in one term.",
        low=1,
        high=24,
        slider=(1, 6),
        advanced=True,
        when=lambda p: p.energy == "kobe",
    )
    theta: tuple[float, ...] = param(
        (),
        "The weights, by order and then lexicographically. If empty they are drawn at random.",
        label="Weights θ",
        advanced=True,
        live=True,
        when=lambda p: p.energy in ("bernoulli", "kobe"),
    )
    instance: int = param(
        0,
        "Which random weights to draw, whatever the seed; or which of a file's problems, from 1.",
        low=0,
        high=10**9,
        slider=(0, 20),
        advanced=True,
        when=lambda p: (
            p.energy in ("mlp", "file") or (p.energy in ("bernoulli", "kobe") and not p.theta)
        ),
    )

    @model_validator(mode="after")
    def _weights_in_range(self) -> Self:
        if any(abs(weight) > MAX_WEIGHT for weight in self.theta):
            raise InputError(f"each of theta must be within ±{MAX_WEIGHT:,.0f}", "theta")
        return self
