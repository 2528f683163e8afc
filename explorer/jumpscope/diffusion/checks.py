"""The law that a sampler really draws from, on a problem small enough to take every branch."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Flaw
from jumpscope.diffusion.exact import Exact, FiniteLaw
from jumpscope.diffusion.figures import Shares, distance, exact_tally, noise_floor, tally
from jumpscope.diffusion.sampling import Sampling
from jumpscope.diffusion.state import Step
from jumpscope.kit.decisions import TooManyBranches, transition_matrix
from jumpscope.kit.draws import Draws

CPU = torch.device("cpu")
WEIGHTS = (12, 1, 2, 1, 1, 3, 1, 9)
"""Of 000 to 111. The three tokens mostly agree, which reveals in parallel do not see."""
STEPS, SAMPLES = 4, 100_000


def exact_law(sampling: Sampling, draws: Draws) -> Shares:
    """Of the finished samples. The sampler's rows must not depend on each other."""
    first = sampling.start()
    states, chances = first.tokens[:1], torch.ones(1, dtype=torch.float64, device=CPU)
    past = first.past

    def step(tokens: Tensor) -> Tensor:
        start = replace(sampling, samples=len(tokens)).start()
        moved = sampling.step(replace(start, tokens=tokens, past=past), draws)
        if moved.parents is not None:
            raise TooManyBranches
        return moved.tokens

    for _ in range(sampling.length):
        states, matrix = transition_matrix(step, states, draws)
        chances, past = chances @ matrix, (*past, Step(states, None, None, None, None))
    return tally(states.numpy(force=True), range(states.shape[1]), chances.tolist())


def draws_a_law(sampler: Callable[..., Any]) -> str:
    """To be off is no fault, as any sampler on a grid is."""
    law = FiniteLaw(np.array(list(product((0, 1), repeat=3))), 2, np.array(WEIGHTS, float))
    sampling = Sampling(Exact(law), torch.full((3,), 2, device=CPU), SAMPLES, sampler, grid=STEPS)
    truth = exact_tally(law, range(3))
    found = tally(sampling.finish(Draws(0, CPU)).tokens.numpy(), range(3))
    how = f"from {SAMPLES:,} samples, where perfect ones give {noise_floor(truth, SAMPLES):.3f}"
    # Plain numbers cannot be branched on, so the branches count only if the samples bear them out.
    with suppress(TooManyBranches):
        exact, again = map(partial(exact_law, sampling), (Draws(1, CPU), Draws(2, CPU)))
        if distance(exact, again) < 1e-6 and distance(exact, found) < 4 * noise_floor(
            truth, SAMPLES
        ):
            found, how = exact, "exactly"
    if masked := sum(share for fill, share in found.items() if 2 in fill):
        raise Flaw(
            f"After its {sampling.length} steps on three tokens, {masked:.2%} of the samples still "
            "have a mask. The last step must reveal all that is left, and mask nothing."
        )
    off = f"{distance(found, truth):.4f} in total variation"
    return (
        f"with the true denoiser on three tokens, {sampling.length} steps are off by {off}, {how}"
    )
