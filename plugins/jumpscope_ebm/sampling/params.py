"""The settings of `ebm.sample`, and those worth seeing."""

from typing import Any

from pydantic import model_validator

from jumpscope.api import Sweep, param
from jumpscope_ebm.settings import CRITICAL_BETA, MAX_BETA, SAMPLER_SLOT, EnergyParams

MAX_STEPS = 10**9
PROPOSING = ("gwg", "dmala")


class SampleParams(EnergyParams):
    beta: float | None = param(
        None,
        "The inverse temperature. Auto is 0.3 for the lattice, anneals a file, and is otherwise 1.",
        low=0,
        high=MAX_BETA,
        slider=(0, 1.5),
        label="Coldness β",
        live=True,
    )
    sampler: str = param(
        "gwg", "How the chains move; for a file, block by default.", slot=SAMPLER_SLOT, live=True
    )
    corrected: bool = param(
        True,
        "Without the Metropolis test every proposal is taken, and the chains find the wrong law.",
        label="Metropolis correction",
        live=True,
        when=lambda p: p.sampler in PROPOSING,
    )
    slow_motion: bool = param(
        False,
        "Split each step into gradient, proposal, reverse proposal and acceptance.",
        live=True,
        when=lambda p: p.sampler in PROPOSING,
    )
    beta_end: float | None = param(
        None,
        "Anneal from β to this over the run.",
        low=0,
        high=MAX_BETA,
        slider=(0, 5),
        label="Anneal to β",
        unset="off",
        advanced=True,
    )
    chains: int | None = param(
        None,
        "Chains run together, started far apart; errors need two. Auto is 16, or 64 for a file.",
        low=1,
        high=2**16,
        log=True,
        slider=(1, 256),
        advanced=True,
    )
    steps: int | None = param(
        None,
        "Transitions of each chain after burn-in; for block Gibbs, sweeps.",
        low=1,
        high=MAX_STEPS,
        log=True,
        slider=(100, 10**6),
        advanced=True,
    )
    burn_in: int | None = param(
        None,
        "Transitions that are not counted, at the start and after each change of the law.",
        low=0,
        high=MAX_STEPS,
        log=True,
        slider=(0, 10**5),
        label="Burn-in",
        advanced=True,
    )
    laziness: float = param(
        0.05,
        "The chance of staying put, without which GWG is periodic on a flat energy.",
        low=0,
        high=0.9,
        advanced=True,
        live=True,
        when=lambda p: p.sampler == "gwg",
    )
    step_size: float | None = param(
        None,
        "DMALA's α: larger proposes more flips, and is refused more often. Auto proposes about 10.",
        low=0.01,
        high=100,
        log=True,
        slider=(0.05, 5),
        advanced=True,
        live=True,
        when=lambda p: p.sampler == "dmala",
    )
    race: bool = param(
        False,
        "Open the panels that measure the error by step and by cost.",
        label="Race panels",
        advanced=True,
        live=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _sweeps_for_problems(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A sweep moves every bit for the cost of a few single flips, so it anneals far better."""
        return {"sampler": "block", **given} if given.get("energy") == "file" else given


_FEW = {"energy": "kobe", "theta": (0.6, -0.4, 0.2, -0.7, 0.3, 0.5)}
PRESETS: dict[str, dict[str, Any]] = {
    "A warm lattice": {},
    "Energy becomes probability": _FEW | {"steps": 4000},
    "One GWG step, slowly": {
        "size": 8,
        "beta": 0.4,
        "slow_motion": True,
        "burn_in": 0,
        "steps": 50,
    },
    "Healthy-looking and wrong": {"size": 8, "beta": 0.6, "chains": 8},
    "No Metropolis correction": {"energy": "kobe", "size": 5, "corrected": False},
    "Where Taylor is wrong": {"energy": "mlp"},
    "The critical point": {"size": 128, "beta": CRITICAL_BETA, "sampler": "block", "chains": 4},
    "Handwritten digits": {"energy": "rbm", "sampler": "block", "burn_in": 100, "steps": 600},
    "Annealing a spin glass": {
        "energy": "kobe",
        "size": 100,
        "beta": 0.3,
        "beta_end": 10,
        "sampler": "block",
        "steps": 1000,
    },
}

_RACE = {"race": True, "slow_motion": False, "corrected": True, "burn_in": 0, "steps": 10_000}
COMPARISONS: dict[str, list[dict[str, Any]]] = {
    "Race Gibbs, GWG and DMALA": [_RACE | {"sampler": name} for name in ("gibbs", "gwg", "dmala")],
    "With and without Metropolis": [{"sampler": "gwg", "corrected": on} for on in (True, False)],
}

_BETAS = [round(0.1 * n, 1) for n in range(11)]
_QUICK = {"slow_motion": False, "beta_end": None, "burn_in": None, "steps": 2000}
_LATTICE = {"energy": "ising", "size": 12, "coupling": 1.0, "field": 0.0}
_SETTLED = _QUICK | {"sampler": "block", "chains": 16, "burn_in": 1000, "steps": 1000}
SWEEPS = {
    "A lattice's energy against β": Sweep(
        "beta", _BETAS, "mean_energy", settings=_LATTICE | _SETTLED
    ),
    "This sampler's energy against β": Sweep("beta", _BETAS, "mean_energy", settings=_QUICK),
    "Disagreement against β": Sweep("beta", _BETAS, "r_hat", settings=_QUICK),
    "DMALA's acceptance against its step size": Sweep(
        "step_size",
        (0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 1, 2),
        "acceptance",
        settings=_QUICK | {"sampler": "dmala", "steps": 500},
    ),
}
