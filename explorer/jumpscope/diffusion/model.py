"""What a sampler or a guidance rule may ask, during one step. It counts what that costs."""

import math
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor

from jumpscope.diffusion.batches import Batch
from jumpscope.diffusion.networks import at, open_holes
from jumpscope.kit.draws import Draws

if TYPE_CHECKING:
    from jumpscope.diffusion.sampling import Sampling


class Rates(NamedTuple):
    """log d, log (h(y) / h(z)) and log (t R^h), each [B, L, V]. The last is -inf off the masks."""

    denoiser: Tensor
    ratio: Tensor
    guided: Tensor


class Model:
    """`tokens` is [B, L]. Results [B, L, V] are over the reveals, and hold only at the masks.

    There are `size` tokens, and the `mask` is one more. `free` [L] marks the template's holes, of
    which there are `blanks`. A guidance rule finds the run's `draws` and the step's `index` here.
    """

    def __init__(
        self, sampling: "Sampling", draws: Draws, index: int = 0, earlier: Batch | None = None
    ) -> None:
        self.size = self.mask = sampling.denoiser.size
        self.free, self.blanks = sampling.free, sampling.blanks
        self.draws, self.index = draws, index
        self.calls = 0
        self.sequences_evaluated: int | Tensor = 0
        self.batch = earlier
        self._sampling, self._h = sampling, sampling.classifier
        self._asked_of: tuple[Tensor, int] | None = None
        self._answers: dict[Hashable, object] = {}

    def log_rates(self, tokens: Tensor) -> Tensor:
        """log (t R^h): each reveal's guided rate, times t. It is -inf where there is no mask."""
        return self.rates(tokens).guided.clone()

    def probabilities(self, tokens: Tensor) -> Tensor:
        """The guided chance of each token at each mask. Any other position keeps its own token."""
        holes = self.holes(tokens)
        own = self._zeros(tokens).scatter_(2, tokens.clamp(max=self.size - 1)[..., None], 1.0)
        is_open = (tokens.gather(1, holes) == self.mask)[..., None]
        chances = self.logits(tokens, holes).softmax(2).where(is_open, at(own, holes))
        return own.scatter_(1, holes[..., None].expand_as(chances), chances)

    def holes(self, tokens: Tensor) -> Tensor:
        """Each row's masked positions from the left [B, K]. Rows with fewer end in known ones."""
        self._batch(tokens)
        if not isinstance(holes := self._answers.get(open_holes), Tensor):
            holes = self._answers[open_holes] = open_holes(tokens, self.mask, self.blanks)
        return holes

    def logits(self, tokens: Tensor, holes: Tensor) -> Tensor:
        """The guided logits [B, K, V] at `holes`, which for a large alphabet costs far less."""
        if self._sampling.guided:
            is_open = tokens.gather(1, holes) == self.mask
            return at(self.rates(tokens).guided, holes).where(is_open[..., None], 0.0)
        batch, network = self._batch(tokens), self._sampling.denoiser.logits
        known = self._answers.get(network)
        if not isinstance(known, tuple) or known[0] is not holes:
            self._count(len(tokens))
            usual = holes is self._answers.get(open_holes)  # Equal rows may be asked other holes.
            known = holes, batch.call(network, holes) if usual else network(tokens, holes)
            self._answers[network] = known
        found: Tensor = known[1]
        return found

    def rates(self, tokens: Tensor) -> Rates:
        self._batch(tokens)
        if isinstance(known := self._answers.get(Rates), Rates):
            return known
        sampling, guided = self._sampling, (log_d := self.log_denoiser(tokens))
        ratio = sampling.rule(self, tokens, log_d) if sampling.guided else log_d.new_zeros(())
        if sampling.guided and sampling.gamma:
            guided = (log_d + sampling.gamma * ratio).nan_to_num(-math.inf, neginf=-math.inf)
            # Where h is 0 the target is out of reach, and the sample goes on unguided.
            guided = guided.where(guided.amax(2, keepdim=True) > -math.inf, log_d)
        guided = guided.where((tokens == self.mask)[..., None], -math.inf)
        found = Rates(log_d, ratio.expand_as(log_d), guided)
        self._batch(tokens)
        self._answers[Rates] = found
        return found

    def log_denoiser(self, tokens: Tensor, conditional: bool = False) -> Tensor:
        """log d(a | z, i), unguided; or with `conditional`, log d(a | z, i, target)."""
        denoiser = self._sampling.denoiser
        if not (conditional and self._h):
            return self._ask(denoiser.log_denoiser, tokens)
        if denoiser.log_labelled:
            return self._ask(denoiser.log_labelled, tokens)
        return (self.log_denoiser(tokens) + self.log_h_ratios(tokens)).log_softmax(2)

    def log_h(self, tokens: Tensor) -> Tensor:
        """log P(target | z): [B]. Without a target, h is 1."""
        return self._ask(self._h.log_h, tokens) if self._h else self._zeros(tokens)[:, 0, 0]

    def log_h_ratios(self, tokens: Tensor) -> Tensor:
        """log h(y) - log h(z), which takes h at z and at every reveal y."""
        if self._h is None:
            return self._zeros(tokens)
        reveals = self.size * (tokens == self.mask).sum()
        return self._ask(self._h.log_h_ratios, tokens, len(tokens) + reveals)

    def log_h_slopes(self, tokens: Tensor) -> Tensor:
        """The gradient of log h in the one-hot input, along each reveal. It counts as two."""
        if self._h is None:
            return self._zeros(tokens)
        return self._ask(self._h.log_h_slopes, tokens, 2 * len(tokens))

    def log_met(self, tokens: Tensor) -> Tensor:
        """[B]: 0 for a finished sequence that meets the target, and -inf for one that does not."""
        if (target := self._sampling.target) is None:
            return self._zeros(tokens)[:, 0, 0]
        return torch.from_numpy(target.met(tokens.numpy(force=True))).to(tokens.device).log()

    def _zeros(self, tokens: Tensor) -> Tensor:
        return torch.zeros(*tokens.shape, self.size, device=tokens.device)

    def _count(self, sequences: int | Tensor) -> None:
        self.calls, self.sequences_evaluated = self.calls + 1, self.sequences_evaluated + sequences

    def _ask(
        self, network: Callable[[Tensor], Tensor], tokens: Tensor, cost: Tensor | int | None = None
    ) -> Tensor:
        batch = self._batch(tokens)
        if network not in batch.answers:
            self._count(len(tokens) if cost is None else cost)
        return batch.table(network)

    def _batch(self, tokens: Tensor) -> Batch:
        """The same question about the same tokens is answered, and counted, once."""
        asked = self._asked_of
        if not (self.batch and asked and asked[0] is tokens and asked[1] == tokens._version):
            self.batch, self._asked_of = Batch(tokens, self.batch), (tokens, tokens._version)
            self._answers = {}
        return self.batch
