"""`ebm.partition`: uniform Monte Carlo and annealed importance sampling, beside the exact log Z."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

from jumpscope.api import Experiment, Notice, Selection, Shown, Sweep, param
from jumpscope_ebm.display.pictures import as_text
from jumpscope_ebm.energies.base import Solution
from jumpscope_ebm.enumeration import is_enumerable, require_enumerable
from jumpscope_ebm.estimating import panels
from jumpscope_ebm.estimating.race import ROUNDS, Race
from jumpscope_ebm.inference import Estimator
from jumpscope_ebm.limits import affordable_chains
from jumpscope_ebm.partition import CHAINS, FEW_EFFECTIVE, Ais, LogZEstimate, best_kernel
from jumpscope_ebm.sampling.schedule import HOT, problem_scale
from jumpscope_ebm.settings import CRITICAL_BETA, MAX_BETA, EnergyParams
from jumpscope_ebm.slots import load_energy

UNIFORM_BITS = 2**24
"""By default the uniform estimator draws about this many bits in all."""
FEW_DRAWS = 100


class PartitionParams(EnergyParams):
    beta: float | None = param(
        None,
        "The inverse temperature. Auto is 0.3 for the lattice, warm for a file, and otherwise 1.",
        low=0,
        high=MAX_BETA,
        slider=(0, 1.5),
        label="Coldness β",
    )
    estimator: Estimator = param(
        "auto", "Whose answer is reported. Auto is exact where that is possible, and otherwise AIS."
    )
    rungs: int | None = param(
        None,
        "Temperatures in the annealing ladder.",
        low=1,
        high=10**6,
        log=True,
        slider=(10, 20_000),
        label="AIS rungs",
    )
    chains: int | None = param(
        None, "Annealed chains.", low=2, high=2**14, log=True, slider=(8, 1024), advanced=True
    )
    samples: int | None = param(
        None,
        "Draws for uniform Monte Carlo.",
        low=2,
        high=2**22,
        log=True,
        slider=(100, 10**6),
        label="Uniform draws",
        advanced=True,
    )


_PRESETS: dict[str, dict[str, Any]] = {
    "A warm lattice": {},
    "The critical lattice": {"size": 16, "beta": CRITICAL_BETA, "estimator": "ais"},
    "A negative entropy": {"size": 8, "beta": 0.6, "estimator": "uniform"},
    "Too few rungs": {"size": 16, "beta": CRITICAL_BETA, "estimator": "ais", "rungs": 20},
    "Few bits: both work": {"energy": "kobe", "size": 10, "estimator": "uniform"},
    "Handwritten digits": {"energy": "rbm", "estimator": "ais"},
}
_BETAS = [round(0.1 * n, 1) for n in range(9)]
_COMPARISONS = {"Few rungs and many": [{"estimator": "ais", "rungs": n} for n in (20, 200, 2000)]}
_SWEEPS = {
    "Uniform entropy against β": Sweep("beta", _BETAS, "entropy", None, {"estimator": "uniform"}),
    "AIS log Z against rungs": Sweep(
        "rungs", (10, 30, 100, 300, 1000), "log_z", None, {"estimator": "ais"}
    ),
}


class Partition(Experiment[PartitionParams, int]):
    """The state is the round. A step works only for the reported estimator; its rival catches up
    when it is looked at, so a run with no window pays for one alone."""

    id = "ebm.partition"
    group = "Bits"
    name = "Partition"
    title = "Estimating log Z and the entropy"
    Params = PartitionParams
    presets = _PRESETS
    comparisons = _COMPARISONS
    sweeps = _SWEEPS
    alarms = MappingProxyType({"weights_collapsed": "weights collapsed"})
    pace = 10

    def prepare(self) -> None:
        params = self.params
        self.steps = ROUNDS
        self.truth = load_energy(self.chosen["energy"], params, self.device)
        energy = self.truth.energy
        self.kernel = best_kernel(energy, self.draws)
        self.chains = affordable_chains(self.kernel, params.chains, CHAINS)
        usual = HOT / problem_scale(self.kernel) if energy.problem else energy.usual_beta
        self.beta = usual if params.beta is None else params.beta
        self.estimator = params.estimator
        if self.estimator in ("auto", "exact") and math.isnan(self.exact.log_z):
            if self.estimator == "exact":
                require_enumerable(energy, "estimator", "; use ais, or a smaller size")
            self.estimator = "ais"

    @cached_property
    def exact(self) -> Solution:
        wanted = self.params.estimator in ("auto", "exact")
        return self.truth.at(self.beta, patient=wanted and is_enumerable(self.truth.energy))

    @cached_property
    def race(self) -> Race:
        draws = self.params.samples or min(max(UNIFORM_BITS // self.truth.energy.width, 64), 2**16)
        ais = Ais(self.kernel, self.beta, self.chains, self.params.rungs or 0)
        return Race(ais, draws, self.exact.mean_energy)

    @property
    def _anneals(self) -> bool:
        """An RBM's exact log Z comes with no mean energy, so its entropy needs the chains."""
        return self.estimator == "ais" or (
            self.estimator != "uniform" and math.isnan(self.exact.mean_energy)
        )

    def _answer(self, state: int) -> LogZEstimate:
        if self.estimator == "uniform":
            return self.race.uniform(state)[-1]
        if not self._anneals:
            return LogZEstimate.exact(self.exact, self.beta)
        found = self.race.annealed(state)[-1].estimate
        if self.estimator == "ais" or state < ROUNDS:
            return found
        entropy = found.entropy - found.log_z + self.exact.log_z
        return found._replace(log_z=self.exact.log_z, log_z_error=0.0, entropy=entropy)

    def _trusted(self, answer: LogZEstimate) -> bool:
        if self.estimator == "uniform":
            return answer.ess >= min(FEW_DRAWS, self.race.draws / 2)
        return answer.ess >= FEW_EFFECTIVE * self.chains

    def resolved(self) -> dict[str, float]:
        energy = self.truth.energy
        size = getattr(energy, "side", energy.bits)
        return {"size": size, "beta": self.beta, "chains": self.chains}

    def understood(self) -> Mapping[str, str]:
        return self.truth.energy.understood

    def start(self) -> int:
        return 0

    def step(self, state: int, index: int) -> int:
        return self.advance(state, index, 1)

    def advance(self, state: int, index: int, count: int) -> int:
        self._answer(state + count)
        return state + count

    def samples(self, state: int) -> list[str]:
        return as_text(self.race.annealed(state)[-1].bits) if self._anneals else []

    def network_calls(self, state: int) -> int:
        """Uniform draws are counted in batches as large as the annealed one."""
        if self.estimator == "uniform":
            return math.ceil(self.race.drawn(state) / self.chains)
        return self.race.ladder_step(state) * self.kernel.evaluations if self._anneals else 0

    def report(self, state: int) -> dict[str, float]:
        answer = self._answer(state)
        found = {
            "log_z": answer.log_z,
            "log_z_error": answer.log_z_error,
            "exact_log_z": self.exact.log_z,
            "entropy": answer.entropy,
            "entropy_error": answer.entropy_error,
            "exact_entropy": self.exact.entropy(self.beta),
            "ess": answer.ess if math.isfinite(answer.ess) else math.nan,
            "weights_collapsed": float(not self._trusted(answer)),
            "beta": self.beta,
        }
        return {name: value for name, value in found.items() if not math.isnan(value)}

    def show(self, state: int, selection: Selection) -> Iterable[Shown]:
        answer = self._answer(state)
        if state == ROUNDS and not self._trusted(answer):
            cure = "Use AIS" if self.estimator == "uniform" else "Add rungs"
            yield Notice(
                f"The weight rests on about {answer.ess:.2g} of the draws, so log Z is "
                f"likely too low and its error bar too small. {cure}."
            )
        yield from panels.show(
            self.race, state, self.truth, self.exact, self.estimator == "uniform"
        )
