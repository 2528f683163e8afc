"""A ridge regression that stands in for the laboratory, on sequences that nobody measured.

It shares nothing with the networks, so guidance is not marked by the classifier that it follows.
The score of x is the sum over i of `places`[i, x_i], plus `words`[w] for each 4-base word w in x.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jumpscope_dna.alphabet import Floats, Tokens, word_numbers

WORD = 4
ROWS_A_SIDE = 4096
PENALTIES = np.logspace(0, 5, 16)


@dataclass(frozen=True, eq=False)
class Predictor:
    places: Floats  # [L, 4]
    words: Floats  # [4^WORD]
    cut: float

    @classmethod
    def fit(cls, tokens: Tokens, met: NDArray[np.bool_]) -> "Predictor":
        """Cut so that it passes the same share of `tokens` as really meets the target."""
        sides = np.flatnonzero(met), np.flatnonzero(~met)
        rows = np.concatenate([side[:: len(side) // ROWS_A_SIDE + 1] for side in sides])
        weights = _ridge(_features(tokens[rows]), met[rows].astype(float))
        places, words = weights[: -(4**WORD)].reshape(-1, 4), weights[-(4**WORD) :]
        cut = np.quantile(_scores(places, words, tokens), 1 - met.mean())
        return cls(places, words, float(cut))

    def passes(self, tokens: Tokens) -> NDArray[np.bool_]:
        """For sequences [N, L] with no mask."""
        return _scores(self.places, self.words, tokens) > self.cut


def _scores(places: Floats, words: Floats, tokens: Tokens) -> Floats:
    by_place = places[np.arange(tokens.shape[1]), tokens].sum(1)
    return np.asarray(by_place + words[word_numbers(tokens, WORD)].sum(1))


def _features(tokens: Tokens) -> Floats:
    counts = np.zeros((len(tokens), 4**WORD))
    np.add.at(counts, (np.arange(len(tokens))[:, None], word_numbers(tokens, WORD)), 1)
    return np.hstack([np.eye(4)[tokens].reshape(len(tokens), -1), counts])


def _ridge(x: Floats, y: Floats) -> Floats:
    """w = (x'x + λ)⁻¹ x'y, with the penalty λ that generalised cross-validation prefers."""
    x, y = x - x.mean(0), y - y.mean()
    spectrum, basis = np.linalg.eigh(x.T @ x)
    damped = spectrum[:, None] + PENALTIES
    weights = basis @ ((basis.T @ (x.T @ y))[:, None] / damped)  # [features, penalties]
    freedom = len(y) - 1 - (spectrum[:, None] / damped).sum(0)
    errors = np.square(x @ weights - y[:, None]).sum(0) / freedom**2
    return np.asarray(weights[:, errors.argmin()])
