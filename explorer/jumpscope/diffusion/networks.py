"""Where a denoiser and h come from: a trained network, or an exact law. All are logarithms.

`tokens` is [B, L]. Results [B, L, V] are over the reveals (position, token), and hold at the masks.
"""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from jumpscope.api import Flaw
from jumpscope.diffusion.state import Proposal
from jumpscope.kit.arrays import as_array, as_tensor

if TYPE_CHECKING:
    from jumpscope.diffusion.model import Model

Tokens = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]


class Target(Hashable, Protocol):
    @property
    def label(self) -> str: ...

    def met(self, tokens: Tokens) -> NDArray[np.bool_]:
        """Whether each of the sequences [N, L] has the property."""


class Classifier(Protocol):
    """h(z) = P(target | z), for partly masked z."""

    def log_h(self, tokens: Tensor) -> Tensor: ...

    def log_h_ratios(self, tokens: Tensor) -> Tensor: ...

    def log_h_slopes(self, tokens: Tensor) -> Tensor: ...


class Denoiser:
    """Subclasses write `log_denoiser`; or `logits`, if working only at the holes is quicker."""

    log_labelled: Callable[[Tensor], Tensor] | None = None
    """log d(a | z, i, target), if it knows that."""

    def __init__(self, size: int) -> None:
        self.size = size

    def log_denoiser(self, tokens: Tensor) -> Tensor:
        """log d(a | z, i)."""
        holes = open_holes(tokens, self.size, tokens.shape[1])
        found = self.logits(tokens, holes).log_softmax(2)
        table = found.new_zeros(*tokens.shape, self.size)
        return table.scatter_(1, holes[..., None].expand_as(found), found)

    def logits(self, tokens: Tensor, holes: Tensor) -> Tensor:
        """[B, K, V] at the positions `holes` [B, K]."""
        return at(self.log_denoiser(tokens), holes)

    def mend(
        self,
        model: "Model",
        before: Tensor,
        after: Tensor,
        proposal: Proposal | None,
        temperature: float,
    ) -> Tensor:
        """Draw again any tokens that a step revealed together, and that may not stand together."""
        return after


class OwnDenoiser(Denoiser):
    """A plugin's function from tokens to logits. Where it rules out every token, any will do."""

    def __init__(self, function: Callable[[Tensor], Tensor], size: int) -> None:
        super().__init__(size)
        self._function = function

    def log_denoiser(self, tokens: Tensor) -> Tensor:
        logits, wanted = self._function(tokens.clone()), [*tokens.shape, self.size]
        if not isinstance(logits, Tensor) or list(logits.shape) != wanted:
            got = list(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise Flaw(f"denoiser must give logits of shape {wanted}, [B, L, V]; got {got}")
        logits = logits.float()
        informs = (tokens == self.size)[..., None] & (logits.amax(2, keepdim=True) != -np.inf)
        log_d = logits.where(informs, 0.0).log_softmax(2)
        if log_d.is_cpu and log_d.isnan().any():
            raise Flaw("denoiser gave a logit at a mask that is NaN, or +inf")
        return log_d


def open_holes(tokens: Tensor, mask: int, most: int) -> Tensor:
    """Each row's masked positions from the left [B, K]. Rows with fewer end in known positions.

    On a GPU K is `most`, since counting would stall it.
    """
    known = 1 * (as_array(tokens) != mask)
    count = tokens.shape[1] - int(known.sum(1).min()) if tokens.is_cpu else most
    return as_tensor(known.argsort(stable=True)[:, : max(count, 1)])


def at(table: Tensor, holes: Tensor) -> Tensor:
    """[B, L, V] to [B, K, V]."""
    return table.gather(1, holes[..., None].expand(-1, -1, table.shape[2]))
