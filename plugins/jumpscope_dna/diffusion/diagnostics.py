"""How good the networks and the gradient approximation are, on half-masked data."""

from dataclasses import dataclass

import numpy as np
import torch

from jumpscope.api import Axis, Layer, Lines, Plot, Scatter
from jumpscope.diffusion.focus import Focus
from jumpscope.diffusion.networks import Classifier
from jumpscope.kit.draws import Draws
from jumpscope_dna.alphabet import MASK, Floats
from jumpscope_dna.diffusion.denoiser import NO_LABEL
from jumpscope_dna.diffusion.losses import classifier_loss, corrupt, denoiser_loss
from jumpscope_dna.diffusion.model import Model

PROBE_ROWS, LOSS_ROWS = 32, 512
LIMIT = 4.0


@dataclass(frozen=True)
class RatioPairs:
    """Exact and first-order log ratios, for every reveal that could be sampled."""

    exact: Floats
    gradient: Floats

    @classmethod
    def at(cls, h: Classifier, tokens: torch.Tensor) -> "RatioPairs":
        both = h.log_h_ratios(tokens), h.log_h_slopes(tokens)
        pairs = torch.stack(both)[:, tokens == MASK].flatten(1).numpy(force=True).astype(float)
        return cls(*pairs[:, np.isfinite(pairs).all(0)])

    @classmethod
    def on_data(cls, h: Classifier, model: Model, device: torch.device) -> "RatioPairs":
        clean = _held_out(model, PROBE_ROWS, device)
        hidden = Draws(0, device).uniform("probe", 0, *clean.shape) < 0.5
        return cls.at(h, clean.masked_fill(hidden, MASK))

    @property
    def gap(self) -> float:
        """The mean absolute difference, in nats."""
        return float(np.abs(self.exact - self.gradient).sum() / max(len(self.exact), 1))


def _held_out(model: Model, rows: int, device: torch.device) -> torch.Tensor:
    sequences = model.data.split()[1]
    return torch.tensor(sequences[:: max(len(sequences) // rows, 1)][:rows], device=device).long()


def losses(model: Model, target: str, kind: str, device: torch.device) -> dict[str, float]:
    """The trained networks' losses on held-out sequences."""
    clean, draws = _held_out(model, LOSS_ROWS, device), Draws(0, device)
    met = torch.tensor(model.data.targets[target].met(clean.numpy(force=True)), device=device)
    noisy, labels = corrupt(clean, draws, 0, fewest=1), clean.new_full((len(clean),), NO_LABEL)
    classifier = model.network.classifier(target, kind)
    return {
        "denoiser_loss": float(denoiser_loss(model.network.denoiser, clean, noisy, labels)),
        "classifier_loss": float(classifier_loss(classifier, noisy, met)),
    }


def exact_against_gradient(focus: Focus, on_data: RatioPairs | None) -> Plot:
    here = RatioPairs.at(focus.beliefs.model(), focus.beliefs.on_device(focus.turn.before[None]))
    ends = -LIMIT, LIMIT / 2
    layers: list[Layer] = []
    if on_data:
        layers += [
            Scatter(on_data.exact, on_data.gradient, label="half-masked data", colour="data")
        ]
    layers += [
        Lines(ends, ends, colour="truth"),
        Scatter(here.exact, here.gradient, label=f"sample {focus.sample + 1}"),
    ]
    return Plot(layers, Axis("exact log ratio", ends), Axis("from the gradient", ends))
