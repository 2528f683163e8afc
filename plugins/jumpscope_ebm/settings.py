"""The settings that choose an energy, shared by `ebm.sample` and `ebm.partition`."""

from typing import Self

from pydantic import model_validator

from jumpscope.api import InputError, Params, param
from jumpscope_ebm.models import SHELF

ENERGY_SLOT, SAMPLER_SLOT = "ebm.energy", "ebm.sampler"
CRITICAL_BETA = 0.4406868
MAX_BITS = 2**18
MAX_BETA = MAX_WEIGHT = 1e6
MAX_STATE = 2**24
"""Chains times bits."""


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
        "A max-cut edge list, as in the G-set and Biq Mac, or a QUBO in qbsolv's format.",
        label="File",
        file="Max-cut and QUBO files (*)",
        when=lambda p: p.energy == "file",
    )
    maximise: bool = param(
        False,
        "Seek a QUBO's highest value, not its lowest. A cut is always maximised.",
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
        "Which random weights to draw; they do not depend on the run's seed.",
        low=0,
        high=10**9,
        slider=(0, 20),
        advanced=True,
        when=lambda p: p.energy == "mlp" or (p.energy in ("bernoulli", "kobe") and not p.theta),
    )

    @model_validator(mode="after")
    def _weights_in_range(self) -> Self:
        if any(abs(weight) > MAX_WEIGHT for weight in self.theta):
            raise InputError(f"each of theta must be within ±{MAX_WEIGHT:,.0f}", "theta")
        return self


def require_room(chains: int, bits: int) -> None:
    if chains * bits > MAX_STATE:
        message = f"chains must be at most {MAX_STATE // bits:,} for {bits:,} bits"
        raise InputError(f"{message}; got {chains:,}", "chains")
