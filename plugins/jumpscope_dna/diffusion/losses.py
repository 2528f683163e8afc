"""The training losses, on sequences with a uniformly drawn number of masks."""

import torch
from torch import Tensor
from torch.nn import functional as F

from jumpscope.kit.draws import Draws
from jumpscope_dna.alphabet import MASK
from jumpscope_dna.diffusion.classifiers import Classifier
from jumpscope_dna.diffusion.denoiser import Denoiser


def corrupt(clean: Tensor, draws: Draws, step: int, fewest: int) -> Tensor:
    """Mask k positions of each row of `clean` [B, L], with k uniform from `fewest` to L."""
    count, length = clean.shape
    masks = fewest + draws.integers("mask count", step, length + 1 - fewest, count, 1)
    rank = draws.uniform("mask order", step, count, length).argsort(1)
    return clean.masked_fill(rank < masks, MASK)


def denoiser_loss(denoiser: Denoiser, clean: Tensor, noisy: Tensor, labels: Tensor) -> Tensor:
    """The bound on -log p(x), in nats a base.

    Weighting k masks by 1 / k has the mean of the usual weight 1 / t, without its heavy tail.
    """
    masked = noisy == MASK
    log_d: Tensor = denoiser(noisy, labels).gather(2, clean[..., None])[..., 0]
    return -((log_d * masked).sum(1) / masked.sum(1)).mean()


def classifier_loss(classifier: Classifier, noisy: Tensor, met: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(classifier.logits(noisy), met.to(torch.float32))
