"""The denoiser and h behind one interface, whether learned or true. Everything is a logarithm.

`tokens` is [B, L]; results are [B, L, 4], over the reveals (position, base), and hold at masked
positions only. Where a true probability is 0 its logarithm is -inf, and 0 / 0 is NaN.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from jumpscope_dna.alphabet import MASK, Floats, Tokens
from jumpscope_dna.diffusion.classifiers import one_hot
from jumpscope_dna.diffusion.denoiser import NO_LABEL, label_of
from jumpscope_dna.diffusion.model import Model
from jumpscope_dna.targets import Target
from jumpscope_dna.truth.law import Law


class Learned:
    """A model's denoiser, and h as the sigmoid of one of its classifiers."""

    def __init__(self, model: Model, target: str, classifier: str) -> None:
        self._denoiser = model.network.denoiser
        self._classifier = model.network.classifier(target, classifier)
        self._label = int(label_of(list(model.data.targets).index(target), True))

    def log_denoiser(self, tokens: Tensor, conditional: bool) -> Tensor:
        labels = tokens.new_full((len(tokens),), self._label if conditional else NO_LABEL)
        return self._denoiser.forward(tokens, labels)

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


class Exact:
    """With m(z) the probability of a clean sequence that agrees with z, and y a reveal of z,

    d(a | z, i) = m(y) / m(z),        h(z) = m(z, target) / m(z).
    """

    def __init__(self, law: Law, target: Target) -> None:
        self._law, self._target = law, target
        # A step asks about the same tensor more than once. Tensors hash by identity.
        self._mass = lru_cache(maxsize=2)(
            lambda tokens, given: law.mass(tokens.numpy(force=True), given)
        )

    def log_denoiser(self, tokens: Tensor, conditional: bool) -> Tensor:
        here, after = self._mass(tokens, self._target if conditional else None)
        log_d = _log_quotient(after, here[:, None, None], tokens)
        # Simultaneous reveals can leave the data, where every base is as good as another.
        return log_d if conditional else log_d.nan_to_num(-np.log(4), neginf=-np.inf)

    def log_h(self, tokens: Tensor) -> Tensor:
        joint, marginal = self._mass(tokens, self._target), self._mass(tokens, None)
        return _log_quotient(joint.here, marginal.here, tokens).nan_to_num(-np.inf, neginf=-np.inf)

    def log_h_ratios(self, tokens: Tensor) -> Tensor:
        joint, marginal = self._mass(tokens, self._target), self._mass(tokens, None)
        after = _log_quotient(joint.after, marginal.after, tokens)
        return after.nan_to_num(-np.inf, neginf=-np.inf) - self.log_h(tokens)[:, None, None]

    def log_h_slopes(self, tokens: Tensor) -> Tensor:
        # The multilinear extension of h has slope h(y) - h(z) toward y; log h has that over h(z).
        return self.log_h_ratios(tokens).expm1()

    def h_where_defined(self, tokens: Tokens) -> Floats:
        """h [B] for drawing, with NaN for a sequence that agrees with none of the data."""
        with np.errstate(invalid="ignore"):
            return self._law.mass(tokens, self._target).here / self._law.mass(tokens).here


def _log_quotient(top: Floats, bottom: Floats, like: Tensor) -> Tensor:
    with np.errstate(divide="ignore", invalid="ignore"):
        return torch.from_numpy(np.log(top / bottom).astype(np.float32)).to(like.device)


@dataclass
class Networks:
    """What a guidance rule may ask. `calls` counts the batched evaluations."""

    denoiser: Learned | Exact
    h: Learned | Exact
    calls: int = 0

    @classmethod
    def learned(cls, model: Model, target: str, classifier: str) -> "Networks":
        both = Learned(model, target, classifier)
        return cls(both, both)

    @classmethod
    def true(cls, law: Law, target: Target) -> "Networks":
        both = Exact(law, target)
        return cls(both, both)

    def log_denoiser(self, tokens: Tensor, conditional: bool = False) -> Tensor:
        """log d(a | z, i), or with `conditional`, log d(a | z, i, target)."""
        self.calls += 1
        return self.denoiser.log_denoiser(tokens, conditional)

    def log_h(self, tokens: Tensor) -> Tensor:
        """log P(target | z): [B]."""
        self.calls += 1
        return self.h.log_h(tokens)

    def log_h_ratios(self, tokens: Tensor) -> Tensor:
        """log h(y) - log h(z), for each reveal y."""
        self.calls += 1
        return self.h.log_h_ratios(tokens)

    def log_h_slopes(self, tokens: Tensor) -> Tensor:
        """The gradient of log h in the one-hot input, along each reveal."""
        self.calls += 1
        return self.h.log_h_slopes(tokens)
