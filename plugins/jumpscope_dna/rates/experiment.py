"""`dna.rates`: one base jumping, forward, in reverse and under guidance."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Experiment, Selection, Shown
from jumpscope.kit.arrays import to_host
from jumpscope_dna.alphabet import BASES
from jumpscope_dna.rates.journey import STEPS, Journey
from jumpscope_dna.rates.panels import Moment, show
from jumpscope_dna.rates.params import PRESETS, RatesParams
from jumpscope_dna.rates.process import STATES, destinations, exit_rates

PATHS_DRAWN = 12
C, G = BASES.index("C"), BASES.index("G")


@dataclass(frozen=True)
class Walkers:
    bases: Tensor  # [paths]
    shares: tuple[Tensor, ...]  # [4] at each step so far
    trails: tuple[Tensor, ...]  # the first few paths' bases at each step so far


class Rates(Experiment[RatesParams, Walkers]):
    id = "dna.rates"
    group = "DNA"
    name = "Rates"
    title = "Conditioning a jump process"
    Params = RatesParams
    presets = PRESETS
    pace = 14

    def prepare(self) -> None:
        params = self.params
        data = np.divide(params.data, sum(params.data))
        classifier, h = np.array(params.classifier), np.array(params.h)
        self.journey = Journey(params.process, data, classifier, h, params.gamma)
        self.steps = STEPS
        self.transitions = self._tensor(self.journey.transitions)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)

    def _drawn(self, past: Walkers | None, laws: Tensor, step: int) -> Walkers:
        """`past` with one more step, in which each path draws its base from `laws` [paths, 4]."""
        bases = self.draws.choose("jump", step, laws, names=BASES)
        counts = (bases[:, None] == torch.arange(STATES, device=self.device)).sum(0)
        shares, trails = (past.shares, past.trails) if past else ((), ())
        trail = bases[:PATHS_DRAWN].clone()  # A view would keep every path's base in memory.
        return Walkers(bases, (*shares, counts / len(bases)), (*trails, trail))

    def start(self) -> Walkers:
        law = self._tensor(self.journey.marginals[0])
        return self._drawn(None, law.repeat(self.params.paths, 1), 0)

    def step(self, state: Walkers, index: int) -> Walkers:
        return self._drawn(state, self.transitions[index, state.bases], index + 1)

    def algorithm(self) -> Callable[..., Any]:
        return self.journey.rates

    def samples(self, state: Walkers) -> list[str]:
        return [BASES[base] for base in state.bases.tolist()]

    def show(self, state: Walkers, selection: Selection) -> Iterable[Shown]:
        shares, trails = to_host(torch.stack(state.shares), torch.stack(state.trails))
        base = min(selection.get("base", C), STATES - 1)
        return show(Moment(self.journey, shares.numpy(), trails.numpy(), base), self.params)

    def report(self, state: Walkers) -> dict[str, float]:
        """The rates are those out of C at t = 0, where h is the data's and the classifier's own."""
        journey, shares = self.journey, state.shares[-1].numpy(force=True)
        reverse = journey.rates("reverse", 0.0)
        guided = journey.rates("fixed" if journey.process == "fixed" else "guided", 0.0)
        exit_rate, exact = exit_rates(guided)[C], journey.marginals[len(state.shares) - 1]
        others = [base for base in range(STATES) if base != C]
        return {
            "guided_exit_rate": exit_rate,
            "holding_time": 1 / exit_rate if exit_rate else np.inf,
            "share_to_G": destinations(guided)[C, G],
            **{f"guided_rate_to_{BASES[base]}": guided[C, base] for base in others},
            **{f"reverse_rate_to_{BASES[base]}": reverse[C, base] for base in others},
            **{f"h_{name}": h for name, h in zip(BASES, journey.marginal_h(0.0), strict=True)},
            "distance_to_marginal": np.abs(shares - exact).sum() / 2,
            "distance_to_goal": np.abs(exact - journey.goal).sum() / 2,
        }
