"""The masked denoiser d(a | z, i, label): which base a lies under the mask at position i."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from jumpscope.kit.transformer import Block
from jumpscope_dna.alphabet import MASK

NO_LABEL = 0
REACH = 3
"""Each position starts out knowing this many neighbours on either side."""


def label_of(target: int | Tensor, met: bool | Tensor) -> int | Tensor:
    """The label that says whether a sequence meets the data's target of this number."""
    return 1 + 2 * target + met


def worth_computing(wanted: Tensor) -> Tensor:
    """The flat indices of `wanted`; on a GPU, all of them, as finding them would stall it."""
    if wanted.is_cpu:
        return wanted.flatten().nonzero()[:, 0]
    return torch.arange(wanted.numel(), device=wanted.device)


class Denoiser(nn.Module):
    """Its time is the masked fraction, since the true denoiser does not depend on t."""

    def __init__(self, length: int, targets: int, width: int = 64, layers: int = 2) -> None:
        super().__init__()
        self.neighbourhood = nn.Linear((2 * REACH + 1) * (MASK + 1), width, bias=False)
        self.position = nn.Embedding(length, width)
        self.label = nn.Embedding(1 + 2 * targets, width)
        self.time = nn.Linear(1, width)
        self.blocks = nn.ModuleList(Block(width, heads=2) for _ in range(layers))
        self.norm = nn.RMSNorm(width, 1e-6)
        self.head = nn.Linear(width, 4)

    def forward(self, tokens: Tensor, labels: Tensor) -> Tensor:
        """`tokens` [B, L] and `labels` [B] to log d [B, L, 4], which holds at masked positions."""
        masked, label = tokens == MASK, self.label(labels)
        holes = worth_computing(masked)
        condition = self.time(masked.float().mean(1, keepdim=True)) + label
        padded = F.pad(F.one_hot(tokens, MASK + 1).float(), (0, 0, REACH, REACH))
        windows = padded.unfold(1, 2 * REACH + 1, 1).flatten(2)
        x = 2 * self.neighbourhood(windows) + self.position.weight + label[:, None]
        *body, last = self.blocks
        for block in body:
            x = block(x, condition)
        log_d: Tensor = self.head(self.norm(last(x, condition, wanted=holes))).log_softmax(-1)
        return log_d.new_zeros(tokens.numel(), 4).index_copy(0, holes, log_d).view(*tokens.shape, 4)
