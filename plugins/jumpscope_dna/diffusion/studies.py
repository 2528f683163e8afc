"""Pictures that take several whole runs, and fill in as those finish."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from jumpscope.api import Axis, Bars, Plot, Rule, Table, View
from jumpscope.diffusion import guidance
from jumpscope.diffusion.exact import Exact
from jumpscope.diffusion.samplers.euler import euler
from jumpscope.diffusion.samplers.events import events
from jumpscope.diffusion.samplers.smc import smc
from jumpscope.diffusion.sampling import Sampling
from jumpscope.kit.draws import Draws
from jumpscope_dna.alphabet import Floats, Tokens
from jumpscope_dna.datasets import Dataset
from jumpscope_dna.diffusion.figures import Reference, measure
from jumpscope_dna.targets import Target
from jumpscope_dna.truth.law import gc_motif_counts

COMPARED_SAMPLES, SPLIT_BASES = 256, 2**15
NOISE_TRIALS = 200

Stage = tuple[float, View | None]
"""The share of the work that is done, and the picture if it has changed."""


def _finish(
    sampling: Sampling, draws: Draws, done: int, runs: int
) -> Generator[Stage, None, Tokens]:
    state = sampling.start()
    while not sampling.is_over(state):
        state = sampling.step(state, draws)
        yield (done + len(state.past) / sampling.length) / runs, None
    return state.tokens.numpy(force=True)


def four_ways(
    yours: Sampling, motif: str, target: Target, truth: Reference | None, draws: Draws
) -> Iterator[Stage]:
    shown = ("target_rate", "gc_fraction", "motif_fraction", "distinct_fraction")
    results = {"the truth": truth.conditional.figures} if truth else {}
    for done, rule in enumerate(guidance.RULES):
        way = replace(yours, rule=rule, samples=min(yours.samples, COMPARED_SAMPLES))
        tokens = yield from _finish(way, draws, done, len(guidance.RULES))
        results[rule.__name__] = measure(tokens, motif, target)
        rows: list[list[str | float]] = [
            [name, *(found.get(key, np.nan) for key in shown)] for name, found in results.items()
        ]
        table = Table(["guidance", "on target", "GC", "motif", "distinct"], rows)
        yield (done + 1) / len(guidance.RULES), table


def ladder(yours: Sampling, true: Exact) -> dict[str, Sampling]:
    """From the exact sampler to `yours`: each rung takes on one more of its approximations."""
    rule = "gradient" if yours.rule in (guidance.exact, guidance.gradient) else "guidance"
    last = {events: "grid", euler: "grid", smc: "particles"}.get(yours.function, "sampler")
    swaps: dict[str, tuple[str, Any]] = {
        "denoiser": ("denoiser", true),
        "h": ("classifier", true),
        rule: ("rule", guidance.exact),
        "γ": ("gamma", 1.0),
        last: ("sampler", events),
    }
    rungs = {"exact": (rung := replace(yours, **dict(swaps.values())))}
    for name, (part, exact) in swaps.items():
        if (own := getattr(yours, part)) != exact:
            rung = replace(rung, **{part: own})
        rungs[f"+ {name}"] = rung
    return rungs


def distance(tokens: Tokens, motif: str, target: Target, exact: Floats) -> float:
    """Total variation from `exact`, over the GC count, the motif, and meeting the target.

    It is a lower bound on the distance between whole sequences, which no sample could measure.
    """
    met = target.met(tokens)
    shares = gc_motif_counts(tokens[met], motif).ravel() / len(tokens)
    return float(np.abs(shares - exact).sum() + 1 - met.mean()) / 2


def error_split(
    yours: Sampling, true: Exact, data: Dataset, target: Target, draws: Draws
) -> Iterator[Stage]:
    assert data.law is not None
    joint = data.law.gc_motif_law(data.motif, target).ravel()
    exact, count = joint / joint.sum(), SPLIT_BASES // data.length
    perfect = np.random.default_rng(0).multinomial(count, exact, NOISE_TRIALS) / count
    floor = np.abs(perfect - exact).sum(1).mean() / 2
    rungs = ladder(replace(yours, samples=count), true)
    found: dict[Sampling, float] = {}
    runs = len(set(rungs.values()))  # A swap that changes nothing needs no run of its own.
    for rung in rungs.values():
        if rung not in found:
            tokens = yield from _finish(rung, draws, len(found), runs)
            found[rung] = distance(tokens, data.motif, target, exact)
        heights = np.array([found.get(each, np.nan) for each in rungs.values()])
        inherited = np.minimum(heights, np.append(heights[0], heights[:-1]))
        layers = [
            Bars(inherited, label="already there", colour="data"),
            Bars(heights, label="what this swap adds", numbered=True, base=inherited),
            Rule(y=floor, label=f"noise of {count:,} samples", colour="truth"),
        ]
        y = Axis("total variation")
        yield len(found) / runs, Plot(layers, Axis(ticks=list(rungs)), y)
