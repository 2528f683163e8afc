"""`ebm.sample`: several chains on one energy, beside the exact answer."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from jumpscope.api import Experiment, Explanation, InputError, Selection, Shown
from jumpscope_ebm.diagnostics import Floats, arviz
from jumpscope_ebm.display.pictures import as_text
from jumpscope_ebm.energies.problem import Problem
from jumpscope_ebm.energies.spins import Bernoulli
from jumpscope_ebm.files.problems import variables_as_text
from jumpscope_ebm.files.signatures import resembles_problem
from jumpscope_ebm.kernels.base import REFRESH, MultiStepKernel, StepKernel, Tuning
from jumpscope_ebm.kernels.exact import Exact
from jumpscope_ebm.kernels.records import COUNTED_BITS, Chains
from jumpscope_ebm.limits import affordable_chains
from jumpscope_ebm.sampling import explanation, figures, layout
from jumpscope_ebm.sampling.focus import STAGES, Focus
from jumpscope_ebm.sampling.params import COMPARISONS, PRESETS, PROPOSING, SWEEPS, SampleParams
from jumpscope_ebm.sampling.schedule import Schedule
from jumpscope_ebm.sampling.walk import NEVER, Forced, Regime, Walk
from jumpscope_ebm.settings import EnergyParams
from jumpscope_ebm.slots import load_energy, make_kernel

SECONDS_A_RUN = 40
SECONDS_A_STAGE = 1.5


class Sample(Experiment[SampleParams, Walk]):
    id = "ebm.sample"
    group = "Bits"
    name = "Sampling"
    title = "Sampling an energy model"
    Params = SampleParams
    presets = PRESETS
    comparisons = COMPARISONS
    sweeps = SWEEPS
    alarms = MappingProxyType({"chains_disagree": "chains disagree"})
    headlines = figures.HEADLINES
    kind = "chain"

    @staticmethod
    def recognises(head: str) -> float:
        return 0.85 * resembles_problem(head)

    @staticmethod
    def settings_for(path: Path) -> Mapping[str, Any]:
        return {"energy": "file", "path": str(path)}

    def prepare(self) -> None:
        params = self.params
        self.truth = load_energy(self.chosen["energy"], params, self.device)
        self.energy = self.truth.energy
        if isinstance(self.energy, Problem):
            self.unrounded = figures.UNROUNDED
        proposes = params.sampler in PROPOSING
        tuning = Tuning(params.corrected or not proposes, params.laziness, params.step_size)
        self.kernel = make_kernel(self.chosen["sampler"], self.energy, self.draws, tuning)
        usual = 64 if self.energy.problem else 16
        self.chains = affordable_chains(self.kernel, params.chains, usual)
        if isinstance(self.kernel, Exact) and not isinstance(self.energy, Bernoulli):
            self.kernel.spectrum = self.truth.spectrum
        self.schedule = Schedule.of(params, self.kernel)
        self.stages = len(STAGES) if params.slow_motion and proposes else 1
        self.steps = self.stages * self.schedule.transitions
        self.endless = not self.schedule.anneals
        self.pace = 1 / SECONDS_A_STAGE if self.stages > 1 else max(self.steps / SECONDS_A_RUN, 2)
        self._regime = Regime(
            params.model_dump_json(include=set(EnergyParams.model_fields)),
            params.model_dump_json(exclude={"slow_motion", "race"}),
        )

    @cached_property
    def law(self) -> Floats | None:
        """Every bitstring's probability, where there are few enough to count visits to each."""
        if self.energy.bits > COUNTED_BITS or self.schedule.anneals:
            return None
        return self.truth.spectrum.probabilities(self.schedule.first).numpy()

    def resolved(self) -> Mapping[str, float]:
        schedule = self.schedule
        return {
            "size": getattr(self.energy, "side", self.energy.bits),
            "beta": schedule.first,
            "chains": self.chains,
            "steps": schedule.steps,
            "burn_in": schedule.burn_in,
        }

    def start(self) -> Walk:
        chains = Chains.apart(self.chains, self.energy.bits, self.draws)
        return Walk.begin(chains, self._regime, self.schedule.burn_in)

    def step(self, state: Walk, index: int) -> Walk:
        return self.advance(state, index, 1)

    def advance(self, state: Walk, index: int, count: int) -> Walk:
        transitions, phase = divmod(state.phase + count, self.stages)
        end = state.done + transitions
        index += self.stages - 1 - state.phase  # The step that completes the next transition.
        while state.done < end:
            before, stop = state, min(end, state.done + (1 if state.forced else REFRESH))
            if state.done < state.counted_from:
                stop = min(stop, state.counted_from)
            state = self._transitions(state, index, stop - state.done)
            index += self.stages * (stop - before.done)
            if before.forced:
                state = state.overruled(before, before.forced, alone=not self.kernel.sweeps)
        return replace(state, phase=phase)

    def _transitions(self, state: Walk, index: int, count: int) -> Walk:
        """Wholly inside or outside the burn-in. The first ends at the timeline's step `index`."""
        betas = self.schedule.betas(state.done, count)
        for chains, on_device in self.kernel.run(state.chains, betas, state.done):
            trajectory, taken = on_device.fetched(), len(on_device.energies)
            steps = range(index, index + self.stages * taken, self.stages)
            state = state.extended(chains, trajectory, self.kernel, betas, self.law)
            state, index, betas = state.stamped(trajectory, steps), steps.stop, betas[taken:]
        return state

    def adopt(self, state: Walk, index: int) -> Walk:
        if state.chains.bits.shape != (self.chains, self.energy.bits):
            return self.start()
        if state.regime != self._regime:
            state = state.recounted(self._regime, self.schedule.burn_in)
        return replace(state, phase=state.phase % self.stages)

    def force(self, state: Walk, index: int, choice: Selection) -> Walk:
        """Flip a bit at once; or, given "flip", decide what the next transition does to it."""
        chain, site = choice.get("chain", 0), choice.get("site", NEVER)
        if not (0 <= chain < self.chains and 0 <= site < self.energy.bits):
            raise InputError(f"there is no bit {site + 1} in chain {chain + 1} to flip")
        if "flip" in choice:
            return replace(state, forced=Forced(chain, site, bool(choice["flip"])))
        flipped = Forced(chain, site, True).imposed(state.chains, state.chains, alone=True)
        return replace(state, chains=flipped)

    def _focus(self, state: Walk, selection: Selection) -> Focus:
        return Focus(self.kernel, self.truth, self.schedule, state, selection, self.stages > 1)

    def event_step(self, state: Walk, selection: Selection) -> int | None:
        focus = self._focus(state, selection)
        if state.flipped_at is None or focus.site is None:
            return None
        step = int(state.flipped_at[focus.chain, focus.site])
        return None if step == NEVER else step

    def explain(
        self, before: Walk, after: Walk, index: int, selection: Selection
    ) -> Explanation | None:
        return explanation.explain(self._focus(before, selection))

    def algorithm(self) -> Callable[..., Any]:
        if isinstance(self.kernel, StepKernel):
            function: Callable[..., Any] = self.chosen["sampler"]
            return function
        return self.kernel.advance if isinstance(self.kernel, MultiStepKernel) else self.kernel.step

    def network_calls(self, state: Walk) -> int:
        return state.calls

    def samples(self, state: Walk) -> list[str]:
        return as_text(state.chains.bits)

    def understood(self) -> Mapping[str, str]:
        return self.energy.understood

    def findings(self, state: Walk) -> Mapping[str, str]:
        if not isinstance(self.energy, Problem):
            return {}
        (best,) = as_text(self._focus(state, {}).best[0][None])
        return {"best_state": best, "variables": variables_as_text(self.energy.objective.variables)}

    def report(self, state: Walk) -> dict[str, float]:
        found = figures.report(self._focus(state, {}), self.law)
        return {name: value for name, value in found.items() if not math.isnan(value)}

    def show(self, state: Walk, selection: Selection) -> Iterable[Shown]:
        arviz()  # Now, or the picture would freeze when the burn-in ends.
        return layout.show(self._focus(state, selection), self.params, self.law)
