"""Pictures that take several whole runs, and fill in as those finish."""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from jumpscope.api import Axis, Bars, Plot, Rule, Table, View
from jumpscope.kit.draws import Draws
from jumpscope_dna.alphabet import Floats, Tokens
from jumpscope_dna.diffusion import guidance
from jumpscope_dna.diffusion.assembly import Assembly
from jumpscope_dna.diffusion.figures import Reference, measure
from jumpscope_dna.truth.empirical import gc_motif_counts

COMPARED_SAMPLES, SPLIT_BASES = 256, 2**15
NOISE_TRIALS = 200

Stage = tuple[float, View | None]
"""The share of the work that is done, and the picture if it has changed."""


def _finish(
    assembly: Assembly, draws: Draws, done: int, runs: int
) -> Generator[Stage, None, Tokens]:
    sampler = assembly.sampler(draws)
    paths = sampler.start()
    while paths.step < sampler.steps:
        paths = sampler.step(paths)
        yield (done + paths.step / sampler.steps) / runs, None
    return paths.tokens.numpy(force=True)


def four_ways(assembly: Assembly, truth: Reference | None, draws: Draws) -> Iterator[Stage]:
    data = assembly.model.data
    shown = ("target_rate", "gc_fraction", "motif_fraction", "distinct_fraction")
    results = {"the truth": truth.conditional.figures} if truth else {}
    for done, choice in enumerate(guidance.CHOICES):
        way = replace(assembly, rule=choice.value, count=min(assembly.count, COMPARED_SAMPLES))
        tokens = yield from _finish(way, draws, done, len(guidance.CHOICES))
        results[choice.name] = measure(tokens, data.motif, data.targets[assembly.target])
        rows: list[list[str | float]] = [
            [name, *(found.get(key, np.nan) for key in shown)] for name, found in results.items()
        ]
        table = Table(["guidance", "on target", "GC", "motif", "distinct"], rows)
        yield (done + 1) / len(guidance.CHOICES), table


def ladder(yours: Assembly) -> dict[str, Assembly]:
    """From the exact sampler to `yours`: each rung takes on one more of its approximations."""
    rung = replace(
        yours,
        learned_denoiser=False,
        learned_h=False,
        rule=guidance.exact,
        gamma=1.0,
        method="events",
    )
    rule = "gradient" if yours.rule in (guidance.exact, guidance.gradient) else "guidance"
    rungs = {"exact": rung}
    rungs["+ denoiser"] = rung = replace(rung, learned_denoiser=yours.learned_denoiser)
    rungs["+ h"] = rung = replace(rung, learned_h=yours.learned_h)
    rungs[f"+ {rule}"] = rung = replace(rung, rule=yours.rule)
    rungs["+ γ"] = replace(rung, gamma=yours.gamma)
    rungs["+ particles" if yours.method == "smc" else "+ grid"] = yours
    return rungs


def distance(tokens: Tokens, assembly: Assembly, exact: Floats) -> float:
    """Total variation from `exact`, over the GC count, the motif, and meeting the target.

    It is a lower bound on the distance between whole sequences, which no sample could measure.
    """
    data = assembly.model.data
    met = data.targets[assembly.target].met(tokens)
    shares = gc_motif_counts(tokens[met], data.motif).ravel() / len(tokens)
    return float(np.abs(shares - exact).sum() + 1 - met.mean()) / 2


def error_split(assembly: Assembly, truth: Reference, draws: Draws) -> Iterator[Stage]:
    data = assembly.model.data
    assert data.law is not None
    joint = data.law.gc_motif_law(data.motif, truth.target).ravel()
    exact, count = joint / joint.sum(), SPLIT_BASES // data.length
    perfect = np.random.default_rng(0).multinomial(count, exact, NOISE_TRIALS) / count
    floor = np.abs(perfect - exact).sum(1).mean() / 2
    rungs = ladder(replace(assembly, count=count))
    found: dict[Assembly, float] = {}
    runs = len(set(rungs.values()))  # A swap that changes nothing needs no run of its own.
    for rung in rungs.values():
        if rung not in found:
            tokens = yield from _finish(rung, draws, len(found), runs)
            found[rung] = distance(tokens, assembly, exact)
        heights = np.array([found.get(each, np.nan) for each in rungs.values()])
        inherited = np.minimum(heights, np.append(heights[0], heights[:-1]))
        layers = [
            Bars(inherited, label="already there", colour="data"),
            Bars(heights, label="what this swap adds", numbered=True, base=inherited),
            Rule(y=floor, label=f"noise of {count:,} samples", colour="truth"),
        ]
        y = Axis("total variation")
        yield len(found) / runs, Plot(layers, Axis(ticks=list(rungs)), y)
