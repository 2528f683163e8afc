"""Rate matrices on K states, which act on probability rows: dp/dt = p R.

Everything is exact arithmetic on a handful of numbers, so it is float64 NumPy. Leading axes batch.
"""

import numpy as np

from jumpscope_dna.alphabet import Floats

STATES = 4
UNIFORM = np.full(STATES, 1 / STATES)
MAX_LOG_RATIO = 200.0


def with_diagonal(rates: Floats) -> Floats:
    """Make each row sum to zero, by its diagonal entry."""
    off = rates * (1 - np.eye(STATES))
    return np.asarray(off - off.sum(-1, keepdims=True) * np.eye(STATES))


NOISE = with_diagonal(np.ones((STATES, STATES)))
"""Uniform noise at unit rates."""


def noised(law: Floats, t: Floats | float) -> Floats:
    """law exp(t NOISE), for each t: a share exp(-K t) survives, and the rest is spread evenly."""
    survival = np.exp(-STATES * np.asarray(t))[..., None]
    return np.asarray(survival * law + (1 - survival) * law.sum() * UNIFORM)


def h_transform(rates: Floats, h: Floats, gamma: float = 1.0) -> Floats:
    """R(x, y) (h(y) / h(x))^gamma. It reweights edges, and makes none.

    Out of a state whose h is 0 the target is out of reach, and the rates stay as they were.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        log_h = np.log(h)
        log_ratio = gamma * (log_h[..., None, :] - log_h[..., :, None])
    log_ratio = np.where((h[..., :, None] > 0) & (gamma > 0), log_ratio, 0)
    return with_diagonal(rates * np.exp(log_ratio.clip(max=MAX_LOG_RATIO)))


def chance_of_target(data: Floats, classifier: Floats, t: Floats | float) -> Floats:
    """h_t(x) = P(target | X_t = x), by Bayes' rule from the `classifier` on each clean state."""
    joint, marginal = noised(data * classifier, t), noised(data, t)
    clean = np.broadcast_to(classifier, joint.shape).copy()
    return np.asarray(np.divide(joint, marginal, out=clean, where=marginal > 0))


def transition(rates: Floats, duration: Floats) -> Floats:
    """The matrix exponential exp(duration R), by scaling and squaring.

    No entry is ever negative, so nothing cancels, however far apart the rates are.
    """
    moves = rates * duration[..., None, None]
    squarings = int(np.log2(max(-moves.min(), 1))) + 20
    matrix = np.eye(STATES) + moves / 2.0**squarings
    for _ in range(squarings):
        matrix = matrix @ matrix
        matrix /= matrix.sum(-1, keepdims=True)
    return np.asarray(matrix)


def exit_rates(rates: Floats) -> Floats:
    """-R(x, x): the sum of the rates out of x."""
    return np.abs(np.diagonal(rates, axis1=-2, axis2=-1))


def destinations(rates: Floats) -> Floats:
    """[from, to]: where a jump lands; all zero out of a state that is never left."""
    exits = exit_rates(rates)[..., None]
    return np.asarray(np.divide(rates.clip(0), exits, out=np.zeros_like(rates), where=exits > 0))
