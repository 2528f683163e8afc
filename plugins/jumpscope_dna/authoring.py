"""What `jumpscope new` and `jumpscope check` use: a guidance rule's template, and the checks."""

from collections.abc import Callable
from pathlib import Path

import torch

from jumpscope.api import Check, Flaw, Miniature, Slot
from jumpscope.diffusion import Model
from jumpscope.diffusion.exact import Exact
from jumpscope.diffusion.params import GUIDANCE_SLOT
from jumpscope.diffusion.sampling import Sampling
from jumpscope.kit.draws import Draws
from jumpscope.kit.laws import require_rate_matrix, require_shape
from jumpscope_dna.alphabet import BASES, MASK
from jumpscope_dna.diffusion.experiment import Guidance
from jumpscope_dna.diffusion.model import load_model
from jumpscope_dna.rates.experiment import Rates

CPU = torch.device("cpu")
SEQUENCES = 32


def estimates_every_ratio(rule: Callable[..., torch.Tensor]) -> str:
    """To approximate the true ratios is no fault, unless leaving them out would be nearer."""
    data = load_model("synthetic", CPU).data
    assert data.law is not None
    true, draws = Exact(data.law, data.targets["gc"]), Draws(0, CPU)
    blank = torch.full((data.length,), MASK, device=CPU)
    networks = Model(Sampling(true, blank, SEQUENCES, classifier=true), draws)
    shape = SEQUENCES, data.length
    masked = draws.uniform("masks", 0, *shape) < 0.75
    tokens = draws.integers("bases", 0, len(BASES), *shape).masked_fill(masked, MASK)
    log_d, truth = networks.log_denoiser(tokens), networks.log_h_ratios(tokens)
    given = tokens.clone(), log_d.clone()
    ratios = require_shape(rule(networks, *given), log_d.shape, "a log ratio for each reveal")
    if not (given[0].equal(tokens) and given[1].equal(log_d)):
        raise Flaw("It changes tokens or log_d, which the sampler goes on to use. Clone first.")
    possible = masked[..., None] & truth.isfinite()
    if (broken := possible & (ratios.isnan() | ratios.isposinf())).any():
        sample, position, base = broken.nonzero()[0].tolist()
        raise Flaw(
            f"It gives {ratios[sample, position, base]} for {BASES[base]} at position "
            f"{position + 1}, where the true log ratio is {truth[sample, position, base]:.3f}. "
            "The networks answer in logarithms: subtract them, and take no log of them."
        )
    error, unguided = (float((guess - truth)[possible].abs().mean()) for guess in (ratios, 0))
    if error > 1.001 * unguided:
        raise Flaw(
            f"With the true networks it is off by {error:.3f} nats, and no guidance at all by "
            f"{unguided:.3f}. It must estimate log h(y) - log h(z): look at its sign, and at "
            "whether it takes log h(z) away."
        )
    return f"with the true networks, off by {error:.3f} nats; no guidance, by {unguided:.3f}"


def has_rate_matrices(experiment: Rates, state: object) -> None:
    journey = experiment.journey
    require_rate_matrix(journey.rates(journey.process, journey.times))


SLOTS = [
    Slot(
        GUIDANCE_SLOT,
        "A guidance rule",
        "dna.guidance",
        template=Path(__file__).with_name("templates") / "guidance.txt",
        checks={"every possible reveal gets a ratio, no worse than none": estimates_every_ratio},
    )
]
CHECKS: list[Check | Miniature] = [
    Miniature(Guidance, {"samples": 8}),
    Miniature(Rates, {"paths": 64}),
    Check(Rates, "rates are not negative, and rows sum to zero", has_rate_matrices),
]
