"""The training losses, on sequences with a uniformly drawn number of masks."""

import torch
from torch import Tensor
from torch.nn import functional as F

from jumpscope.diffusion import masked_loss
from jumpscope.kit.draws import Draws
from jumpscope_dna.alphabet import MASK
from jumpscope_dna.diffusion.classifiers import CLASSIFIERS, Classifier
from jumpscope_dna.diffusion.denoiser import NO_LABEL, Denoiser, label_of
from jumpscope_dna.diffusion.model import Network

LABEL_DROP = 0.5
"""How often the label is withheld, so that one denoiser learns both with it and without."""


def corrupt(clean: Tensor, draws: Draws, step: int, fewest: int) -> Tensor:
    """Mask k positions of each row of `clean` [B, L], with k uniform from `fewest` to L."""
    count, length = clean.shape
    masks = fewest + draws.integers("mask count", step, length + 1 - fewest, count, 1)
    rank = draws.uniform("mask order", step, count, length).argsort(1)
    return clean.masked_fill(rank < masks, MASK)


def denoiser_loss(denoiser: Denoiser, clean: Tensor, noisy: Tensor, labels: Tensor) -> Tensor:
    return masked_loss(denoiser(noisy, labels), clean, noisy == MASK)


def classifier_loss(classifier: Classifier, noisy: Tensor, met: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(classifier.logits(noisy), met.to(torch.float32))


def all_losses(
    network: Network, clean: Tensor, met: Tensor, rows: int, draws: Draws, step: int
) -> dict[str, Tensor]:
    """Each network's loss on `clean` [B, L], where `met` [B, targets] says which meet what.

    The denoiser sees only the first `rows`, each labelled for one target, chosen at random.
    """
    few = clean[:rows]
    target = draws.integers("label", step, met.shape[1], len(few))
    labels = label_of(target, met[:rows].gather(1, target[:, None])[:, 0])
    labels = torch.where(draws.uniform("drop", step, len(few)) < LABEL_DROP, NO_LABEL, labels)
    noisy = corrupt(few, draws, step, fewest=1)
    losses = {"denoiser": denoiser_loss(network.denoiser, few, noisy, labels)}
    noisy = corrupt(clean, draws, step, fewest=0)
    for column, name in enumerate(network.targets):
        for kind in CLASSIFIERS:
            classifier = network.classifier(name, kind)
            losses[f"{name}_{kind}"] = classifier_loss(classifier, noisy, met[:, column])
    return losses
