"""Discrete diffusion with uniform noise, on three-letter words, with the exact score.

Forward, each letter is redrawn uniformly at rate 1, so p_t is known in closed form. In reverse,

    R_t(x, y) = p_t(y) / p_t(x) / K        for y one letter away from x, out of K letters

Unlike a mask, a letter can change many times. Each step holds the rates still and lets the three
letters jump independently, so a coarse grid ends on non-words.
"""

import itertools
import math
from collections.abc import Iterator
from typing import ClassVar

import torch
from torch import Tensor

from jumpscope import api
from jumpscope.kit.laws import require_rate_matrix

JUMPSCOPE_API = 1
LETTERS = "abcet"
WORDS = {"cat": 0.35, "bet": 0.25, "tea": 0.2, "ace": 0.12, "cab": 0.08}
K, LENGTH, START = len(LETTERS), 3, 5.0
STRINGS = ["".join(letters) for letters in itertools.product(LETTERS, repeat=LENGTH)]
PATHS_SHOWN, STEPS_SHOWN = 6, 12

Trail = tuple[Tensor, ...]
"""At each step so far, every sample's index [samples] in `STRINGS`."""


class Settings(api.Params):
    steps: int = api.param(48, "Steps in the grid of times.", low=1, high=1024, log=True)
    samples: int = api.param(2000, "Words drawn together.", low=1, high=100_000, log=True)


class UniformDiffusion(api.Experiment[Settings, Trail]):
    id, name = "examples.uniform", "Uniform noise"
    title = "Diffusion with uniform noise"
    Params = Settings
    sweeps: ClassVar = {"Error against steps": api.Sweep("steps", (2, 4, 8, 32, 128), "distance")}

    def prepare(self) -> None:
        self.steps, self.pace = self.params.steps, max(self.params.steps / 10, 1)
        self.times = [START * (1 - n / self.steps) ** 3 for n in range(self.steps + 1)]
        self.data = torch.tensor([WORDS.get(text, 0.0) for text in STRINGS], device=self.device)
        self.words = [STRINGS.index(word) for word in WORDS]
        self.places = K ** torch.arange(LENGTH - 1, -1, -1, device=self.device)
        self.states = torch.arange(len(STRINGS), device=self.device)
        self.letters = self.states[:, None] // self.places % K  # [states, LENGTH]
        changes = torch.arange(K, device=self.device) - self.letters[..., None]
        self.moves = self.states[:, None, None] + changes * self.places[:, None]
        self.stays = changes == 0  # Both are [states, LENGTH, K], by the position and new letter.

    def law(self, t: float) -> Tensor:
        """p_t [states]: each letter survives with chance exp(-t), or else is uniform."""
        same = self.letters[:, None] == self.letters
        return self.data @ (math.exp(-t) * same - math.expm1(-t) / K).prod(-1)

    def rates(self, t: float) -> Tensor:
        """R_t [states, LENGTH, K], by the position that changes and its new letter."""
        law = self.law(t)
        return (law[self.moves] / law[:, None, None] / K).masked_fill(self.stays, 0)

    def rate_matrix(self, t: float) -> Tensor:
        jumps = self.data.new_zeros(len(STRINGS), len(STRINGS))
        jumps.scatter_add_(1, self.moves.flatten(1), self.rates(t).flatten(1))
        return jumps - jumps.sum(1).diag()

    def start(self) -> Trail:
        return (self.draws.choose("start", 0, self.law(START).repeat(self.params.samples, 1)),)

    def step(self, state: Trail, index: int) -> Trail:
        before, after = self.times[index : index + 2]
        # The last step's rates are taken near t = 0, where a non-word is left at once.
        rates = self.rates(max(math.sqrt(before * after), before / 100))
        exits = rates.sum(-1, keepdim=True)
        staying = torch.exp(-(before - after) * exits)
        chances = staying.where(self.stays, (1 - staying) * rates / exits)
        letters = self.draws.choose("jump", index, chances[state[-1]])
        return (*state, (letters * self.places).sum(1))

    def samples(self, state: Trail) -> list[str]:
        return [STRINGS[index] for index in state[-1].tolist()]

    def shares(self, state: Trail) -> tuple[Tensor, Tensor]:
        """The samples' law and the exact one, over the words and then all other strings."""
        seen = state[-1].bincount(minlength=len(STRINGS)) / self.params.samples
        words = torch.stack([seen, self.law(self.times[len(state) - 1])])[:, self.words]
        seen, exact = torch.cat([words, (1 - words.sum(1, keepdim=True)).clamp(min=0)], 1)
        return seen, exact

    def report(self, state: Trail) -> dict[str, float]:
        seen, exact = self.shares(state)
        return {
            "word_fraction": 1 - float(seen[-1]),
            "exact_word_fraction": 1 - float(exact[-1]),
            "distance": float((seen - exact).abs().sum() / 2),
        }

    def show(self, state: Trail, selection: api.Selection) -> Iterator[api.Shown]:
        sample = min(selection.get("sample", 0), self.params.samples - 1)
        t, here = self.times[min(len(state), self.steps) - 1], int(state[-1][sample])
        yield api.Formula(
            [api.Term(r"R_t(x, y) = \frac{1}{K}"), api.Term(r"\frac{p_t(y)}{p_t(x)}")],
            f"t = {self.times[len(state) - 1]:.3g}",
        )
        yield api.Panel("Paths", self.paths(state, sample), "Words in colour. Click one.", width=2)
        rows, columns = api.Axis(ticks=STRINGS[here]), api.Axis("new letter", ticks=LETTERS)
        rates = self.rates(t)[here].masked_fill(self.stays[here], math.nan)
        heatmap = api.Heatmap(rates, rows, columns, label="rate", scale="log", limits=(1e-3, 100))
        yield api.Panel("Rates", heatmap, f"Out of “{STRINGS[here]}”: high toward a word.")
        seen, exact = self.shares(state)
        bars = [api.Bars(seen, label="samples"), api.Bars(exact, label="exact", colour="truth")]
        plot = api.Plot(bars, api.Axis(ticks=[*WORDS, "other"]), api.Axis("share", (0, 1)))
        yield api.Panel("Words", plot, "With few steps the samples lag behind the exact law.")

    def paths(self, state: Trail, sample: int) -> api.TokenGrid:
        steps = sorted({round(self.steps * n / STEPS_SHOWN) for n in range(STEPS_SHOWN + 1)})
        known = torch.stack([state[n][:PATHS_SHOWN] for n in steps if n < len(state)], 1).tolist()
        text = [[STRINGS[n] for n in row] + [""] * (len(steps) - len(row)) for row in known]
        styles = {"": api.Ink.HOLE} | dict.fromkeys(WORDS, api.Ink.SOLID)
        inks = [[styles.get(cell, api.Ink.PLAIN) for cell in row] for row in text]
        rows = api.Axis("sample", selects="sample", selected=sample)
        columns = api.Axis("step", ticks=[str(n) for n in steps])
        return api.TokenGrid(text, inks, [[0] * len(steps)] * len(text), ["accent"], rows, columns)


def has_rate_matrices(experiment: UniformDiffusion, state: Trail) -> None:
    require_rate_matrix(torch.stack([experiment.rate_matrix(t) for t in (START, 1, 0.01)]))


@api.hookimpl
def jumpscope_experiments() -> list[type[UniformDiffusion]]:
    return [UniformDiffusion]


@api.hookimpl
def jumpscope_checks() -> list[api.Check]:
    claim = "rates are not negative, and rows sum to zero"
    return [api.Check(UniformDiffusion, claim, has_rate_matrices)]
