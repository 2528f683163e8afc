"""Guidance as Doob's h-transform: R^h(z, y) = R(z, y) (h(y) / h(z))^γ.

Unguided, the mask at i turns into token a at the rate d(a | z, i) / t. A rule in the `dna.guidance`
slot takes (model, tokens [B, L], log d [B, L, V]) and estimates log h(y) - log h(z), [B, L, V].
"""

import torch
from torch import Tensor

from jumpscope.diffusion.model import Model


def none(model: Model, tokens: Tensor, log_d: Tensor) -> Tensor:
    """The denoiser alone."""
    return torch.zeros_like(log_d)


def exact(model: Model, tokens: Tensor, log_d: Tensor) -> Tensor:
    """The classifier at every possible reveal."""
    return model.log_h_ratios(tokens)


def gradient(model: Model, tokens: Tensor, log_d: Tensor) -> Tensor:
    """One gradient of the classifier stands in for every reveal.

    That is Taylor's log h(y) - log h(z) ≈ (y - z) · ∇ log h(z), for one-hot y and z.
    """
    return model.log_h_slopes(tokens)


def free(model: Model, tokens: Tensor, log_d: Tensor) -> Tensor:
    """No classifier: the labelled denoiser over the unlabelled one.

    By Bayes' rule, h(y) / h(z) = d(a | z, i, target) / d(a | z, i).
    """
    return model.log_denoiser(tokens, conditional=True) - log_d


RULES = none, exact, gradient, free
