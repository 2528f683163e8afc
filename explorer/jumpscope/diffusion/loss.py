"""The masked diffusion loss."""

from torch import Tensor
from torch.nn import functional as F


def masked_loss(logits: Tensor, clean: Tensor, masked: Tensor) -> Tensor:
    """-log d(x_i | z) in nats, from `logits` [B, L, V], as the mean over each row's masks.

    `clean` and `masked` are [B, L]. With k masks, for k uniform from 1 to L, it bounds -log p(x)
    a token: the weight 1 / k has the mean of the usual 1 / t, without its heavy tail.
    """
    targets = clean.masked_fill(~masked, -1).flatten()
    losses = F.cross_entropy(logits.flatten(0, 1), targets, ignore_index=-1, reduction="none")
    return (losses.view_as(clean).sum(1) / masked.sum(1).clamp(min=1)).mean()
