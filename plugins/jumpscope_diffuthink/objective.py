"""The masked diffusion objective: hide bytes at random, and score the denoiser's guesses.

loss = mean over the masks i of -log p(x_i | noisy)
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from jumpscope_diffuthink.network import MASK, PAD, Denoiser

RUNS = (1, 1, 1, 1, 1, 3, 1, 6)
"""Rows take turns to be masked in runs of these lengths, since people hide whole words."""


def in_runs(uniform: Tensor) -> Tensor:
    """`uniform` [B, L], with each number repeated along its row's run."""
    rows, length = uniform.shape
    row = torch.arange(rows, device=uniform.device)[:, None]
    runs = row.new_tensor(RUNS)[row % len(RUNS)]
    places = torch.arange(length, device=uniform.device) + row // len(RUNS) % runs
    return uniform.gather(1, places // runs)


def corrupt(clean: Tensor, maskable: Tensor, noise: Tensor, uniform: Tensor) -> Tensor:
    """Mask each `maskable` byte of `clean` [B, L] with probability `noise` [B], and one at least.

    Where `uniform` [B, L] repeats along a row, neighbours are masked together.
    """
    uniform = uniform.masked_fill(~maskable, 2.0)
    hidden = uniform < noise[:, None]
    hidden.scatter_(1, uniform.argmin(1, keepdim=True), True)
    return clean.masked_fill(hidden, MASK)


def _noise_level(noisy: Tensor) -> Tensor:
    return (noisy == MASK).sum(1) / (noisy != PAD).sum(1)


def predict(network: Denoiser, noisy: Tensor) -> Tensor:
    """Logits [B, L, 256], with each row's masked fraction as its noise level, as in sampling."""
    logits: Tensor = network(noisy, _noise_level(noisy))
    return logits.float()


def taught_loss(network: Denoiser, noisy: Tensor, posterior: Tensor) -> Tensor:
    """`masked_loss`, averaged over the exact `posterior` [B, L, 256] of the hidden bytes."""
    masks = noisy == MASK
    logits = network.at_masks(noisy, _noise_level(noisy)).float()
    losses = F.cross_entropy(logits, posterior[masks], reduction="none")
    return (losses * (masks / masks.sum(1, keepdim=True))[masks]).sum() / len(noisy)


def accuracy(guesses: Tensor, clean: Tensor, noisy: Tensor) -> float:
    """The share of masks at which `guesses` has the true byte."""
    return float((guesses == clean)[noisy == MASK].float().mean())
