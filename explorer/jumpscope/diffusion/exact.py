"""Exact answers, on the CPU: the law of a finite set, and the true denoiser and h of any law."""

from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from jumpscope.api import InputError
from jumpscope.diffusion.networks import Denoiser, Floats, Target, Tokens
from jumpscope.kit.arrays import distinct_rows, row_numbers

PAIRS_AT_ONCE, MOST_CELLS = 2**24, 2**27


class Mass(NamedTuple):
    """The probability of a clean x that agrees with z wherever z is revealed (and meets a target).

    `here` [B] is for z itself; `after` [B, L, V] is for z with masked position i set to token a.
    """

    here: Floats
    after: Floats


class Law(Protocol):
    size: int

    def mass(self, tokens: Tokens, target: Target | None = None) -> Mass:
        """For partly masked `tokens` [B, L]. Entries at revealed positions mean nothing."""

    def astray(self, tokens: Tokens) -> Floats:
        """The denoiser [B, L, V] for rows that parallel reveals have led off the data."""


class FiniteLaw:
    """`sequences` [N, L] of `size` kinds of token, each as likely as its weight [N], or alike."""

    def __init__(self, sequences: Tokens, size: int, weights: Floats | None = None) -> None:
        self.sequences, self.size, self.length = sequences, size, sequences.shape[1]
        self.weights = np.ones(len(sequences)) if weights is None else weights
        self._total = self.weights.sum()
        self._counter = lru_cache(maxsize=8)(lambda target: _Counter(self.given(None, target)))

    def given(self, known: Tokens | None, target: Target | None = None) -> "FiniteLaw":
        """The sequences that fit `known` [L] and meet the target, of which there may be none."""
        fits = np.ones(len(self.sequences), bool) if target is None else target.met(self.sequences)
        if known is not None:
            fits = fits & ((self.sequences == known) | (known == self.size)).all(1)
        return FiniteLaw(self.sequences[fits], self.size, self.weights[fits])

    def met(self, tokens: Tokens) -> NDArray[np.bool_]:
        """Whether each row can be completed to one of its sequences."""
        return self.mass(tokens).here > 0

    def mass(self, tokens: Tokens, target: Target | None = None) -> Mass:
        first, copies = distinct_rows(tokens)
        chunks = np.array_split(tokens[first], 1 + len(first) * len(self.weights) // PAIRS_AT_ONCE)
        counts = np.concatenate([self._counter(target).agreeing(chunk) for chunk in chunks])
        after = counts[copies] / self._total
        return Mass(after[:, 0].sum(-1), after)

    def astray(self, tokens: Tokens) -> Floats:
        """They follow the sequences that they contradict the least."""
        chunks = np.array_split(tokens, 1 + len(tokens) * len(self.weights) // PAIRS_AT_ONCE)
        counts = np.concatenate([self._counter(None).nearest(chunk) for chunk in chunks])
        return np.asarray(counts / counts.sum(2, keepdims=True))


class _Counter:
    """Adds up sequences by the tokens that they have at each position: [B, L, V].

    Each (position, token) that occurs is a column, and has a bit set of the sequences with it.
    """

    def __init__(self, law: FiniteLaw) -> None:
        self._shape = law.length, law.size
        cells = law.sequences + law.size * np.arange(law.length)
        self._cells = np.flatnonzero(np.bincount(cells.ravel(), minlength=1))
        if len(cells) * len(self._cells) > MOST_CELLS:
            raise InputError("the data is too large for an exact answer; give fewer sequences")
        self._positions, self._tokens = np.divmod(self._cells, law.size)
        has = law.sequences[:, self._positions] == self._tokens  # [N, columns]
        self._weighted = torch.from_numpy(has * law.weights[:, None].astype(np.float32))
        # Two more sets follow: nobody, for a token that never occurs, and everybody, for a mask.
        sets = np.vstack([has.T, np.zeros(len(has), bool), np.ones(len(has), bool)])
        padded = np.pad(sets, [(0, 0), (0, 64 - len(has) % 64)])
        self._bits = np.packbits(np.ascontiguousarray(padded), axis=1).view(np.uint64)
        self._set_of = np.full((law.length, law.size + 1), len(self._cells))
        self._set_of[:, law.size] += 1
        self._set_of[self._positions, self._tokens] = range(len(self._cells))

    def agreeing(self, tokens: Tokens) -> Floats:
        sets = self._set_of[np.arange(tokens.shape[1]), tokens].T
        agree = self._bits[sets[0]]
        for each in sets[1:]:
            agree &= self._bits[each]
        # Few sequences agree, so only the 64-bit words that are not 0 are unpacked.
        rows, words = np.nonzero(agree)
        if not len(rows):
            return np.zeros((len(tokens), *self._shape))
        hits = np.flatnonzero(np.unpackbits(agree[rows, words].view(np.uint8)).view(bool))
        members = torch.from_numpy(words[hits >> 6] * 64 + (hits & 63))
        starts = torch.from_numpy(np.searchsorted(rows[hits >> 6], np.arange(len(tokens))))
        return self._spread(F.embedding_bag(members, self._weighted, starts, mode="sum"))

    def nearest(self, tokens: Tokens) -> Floats:
        seen = torch.from_numpy(tokens[:, self._positions] == self._tokens).float()
        shared = seen @ self._weighted.sign().T
        return self._spread((shared == shared.amax(1, keepdim=True)).float() @ self._weighted)

    def _spread(self, counts: Tensor) -> Floats:
        table = np.zeros((len(counts), *self._shape))
        table[:, self._positions, self._tokens] = counts.numpy()
        return table


class Exact(Denoiser):
    """With m(z) the probability of a clean sequence that agrees with z, and y a reveal of z,

    d(a | z, i) = m(y) / m(z),        h(z) = m(z, target) / m(z).
    """

    def __init__(self, law: Law, target: Target | None = None) -> None:
        super().__init__(law.size)
        self._law, self._target = law, target
        # A step asks about the same tensor more than once. Tensors hash by identity.
        self._mass = lru_cache(maxsize=16 if target else 0)(
            lambda tokens, given: law.mass(tokens.numpy(force=True), given)
        )
        self.log_labelled = self._log_labelled

    def log_denoiser(self, tokens: Tensor) -> Tensor:
        return self.logits(tokens)

    def logits(self, tokens: Tensor, holes: Tensor | None = None) -> Tensor:
        here, after = self._mass(tokens, None)
        if (lost := here == 0).any():
            here, after = here + lost, after.copy()
            after[lost] = self._law.astray(tokens.numpy(force=True)[lost])
        if holes is not None:
            after = after[row_numbers(after), holes.numpy(force=True)]
        return _log_quotient(after, here[:, None, None], tokens)

    def _log_labelled(self, tokens: Tensor) -> Tensor:
        here, after = self._mass(tokens, self._target)
        return _log_quotient(after, here[:, None, None], tokens)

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
