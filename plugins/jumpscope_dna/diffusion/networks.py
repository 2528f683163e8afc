"""A trained model as the shared samplers ask for it. Everything is a logarithm."""

import torch
from torch import Tensor
from torch.nn import functional as F

from jumpscope.diffusion.networks import Denoiser
from jumpscope_dna.alphabet import MASK
from jumpscope_dna.diffusion.classifiers import one_hot
from jumpscope_dna.diffusion.denoiser import NO_LABEL, label_of
from jumpscope_dna.diffusion.model import Model


class Learned(Denoiser):
    """A model's denoiser, and h as the sigmoid of one of its classifiers."""

    def __init__(self, model: Model, target: str, classifier: str) -> None:
        super().__init__(MASK)
        self._denoiser = model.network.denoiser
        self._classifier = model.network.classifier(target, classifier)
        label = int(label_of(list(model.data.targets).index(target), True))
        self.log_labelled = lambda tokens: self.log_denoiser(tokens, label)

    def log_denoiser(self, tokens: Tensor, label: int = NO_LABEL) -> Tensor:
        return self._denoiser.forward(tokens, tokens.new_full((len(tokens),), label))

    def log_h(self, tokens: Tensor) -> Tensor:
        return F.logsigmoid(self._classifier.logits(tokens))

    def log_h_ratios(self, tokens: Tensor) -> Tensor:
        after = F.logsigmoid(self._classifier.candidate_logits(tokens))
        return after - self.log_h(tokens)[:, None, None]

    def log_h_slopes(self, tokens: Tensor) -> Tensor:
        with torch.enable_grad():
            x = one_hot(tokens).requires_grad_()
            (slopes,) = torch.autograd.grad(F.logsigmoid(self._classifier(x)).sum(), x)
        return slopes[..., :MASK] - slopes[..., MASK:]
