"""Why one base was revealed, from the same rates and the same draw that the sampler used."""

import numpy as np

from jumpscope.api import Explanation, Formula, Term
from jumpscope_dna.alphabet import BASES, MASK
from jumpscope_dna.diffusion import panels
from jumpscope_dna.diffusion.focus import Focus
from jumpscope_dna.diffusion.params import GuidanceParams
from jumpscope_dna.diffusion.samplers import Euler, Events, Paths
from jumpscope_dna.diffusion.smc import Particles


def explain(focus: Focus, before: Paths, params: GuidanceParams) -> Explanation | None:
    """`focus` looks at the paths one step after `before`."""
    if focus.origin != before.step:
        return None
    if isinstance(focus.sampler, Euler):
        return _explain_grid_step(focus, focus.sampler, before, params)
    assert isinstance(focus.sampler, Events)
    return _explain_event(focus, focus.sampler, before, params)


def _title(focus: Focus, position: int, outcome: str, forced: bool) -> str:
    title = f"Sample {focus.sample + 1}: position {position + 1} {outcome}"
    return title + (", because you forced it" if forced else f" at t = {focus.time:.3g}")


def _explain_event(
    focus: Focus, sampler: Events, before: Paths, params: GuidanceParams
) -> Explanation:
    paths, row = focus.paths, focus.sample
    if isinstance(paths, Particles):
        row = int(paths.parents[-1][row])
    base, position = (int(place[0]) for place in np.nonzero(focus.taken))
    chances = focus.rates.guided.flatten().softmax(0).view(-1, 4).tolist()
    masks = np.flatnonzero(focus.masked).tolist()
    reveals = [(i, a) for i in masks for a in range(4)]
    rate = panels.guided_rate(focus, params.gamma, params.guidance != "none", (base, position))
    total = np.nansum(focus.table(focus.rates.guided)) / focus.time
    terms = [
        Term("P(y)", f"{chances[position][base]:.3g}", "The chance that this reveal came next."),
        *rate.terms[1:],
        Term(r"\div", "÷"),
        Term(r"\Sigma R^h", f"{total:.3g}", "The exit rate: all rates added up.", panels.RATES),
    ]
    forced = before.forced is not None and before.forced.sample == row
    return Explanation(
        _title(focus, position, f"becomes {BASES[base]}", forced),
        Formula(terms, "Every base at every mask races, and wins in proportion to its rate."),
        [f"{BASES[a]} at {i + 1}" for i, a in reveals],
        [chances[i][a] for i, a in reveals],
        reveals.index((position, base)),
        float(sampler.uniforms(before.step)[row]),
        [{"sample": row, "position": i, "base": a} for i, a in reveals],
    )


def _explain_grid_step(
    focus: Focus, sampler: Euler, before: Paths, params: GuidanceParams
) -> Explanation:
    base, position = focus.reveal
    rate = panels.guided_rate(focus, params.gamma, params.guidance != "none")
    chances = sampler.outcomes(focus.rates.guided[0, position], before.step).tolist()
    taken = int(focus.history[-1, position])
    span = chances[base] / (focus.table(focus.rates.guided)[base, position] / focus.time or 1)
    meaning = "The step's length, cut short where the mask is sure to go within it."
    terms = [
        Term("P(y)", f"{chances[base]:.3g}", f"The chance of {BASES[base]} here in this step."),
        *rate.terms[1:],
        Term(r"\times", "×"),
        Term(r"\Delta t", f"{span:.3g}", meaning),
    ]
    forced = before.forced is not None and before.forced[:2] == (focus.sample, position)
    outcome = "stays masked" if taken == MASK else f"becomes {BASES[taken]}"
    return Explanation(
        _title(focus, position, outcome, forced),
        Formula(terms, "Each mask decides alone, blind to the others that go in the same step."),
        [*BASES, "stays masked"],
        chances,
        taken,
        float(sampler.uniforms(before.step)[focus.sample, position]),
        [{"sample": focus.sample, "position": position, "base": a} for a in range(MASK + 1)],
    )
