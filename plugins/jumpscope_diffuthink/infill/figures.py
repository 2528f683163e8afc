"""What a batch of fills adds up to, and how far that is from the exact posterior."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from jumpscope_diffuthink.grammar import Posterior
from jumpscope_diffuthink.network import MASK

Fill = tuple[int, ...]
Law = Mapping[Fill, float]
HEADLINES = {
    "accuracy": "accuracy",
    "distance": "distance",
    "distinct_fraction": "distinct fills",
    "utf8_fraction": "valid UTF-8",
}


def tally(texts: NDArray[Any], positions: Sequence[int], weights: Sequence[float] = ()) -> Law:
    """The share of `texts` [B, L] that has each fill at `positions`, the commonest first."""
    shares = weights or [1 / len(texts)] * len(texts)
    law: dict[Fill, float] = defaultdict(float)
    for fill, share in zip(texts[:, positions].tolist(), shares, strict=True):
        law[tuple(fill)] += share
    return dict(sorted(law.items(), key=lambda entry: -entry[1]))


def exact_tally(
    posterior: Posterior | None, positions: Sequence[int], given: NDArray[Any] | None = None
) -> Law:
    """The true law of the fills at `positions`, perhaps `given` [L] more bytes. Empty if none."""
    if posterior and given is not None:
        posterior = posterior.given(posterior.texts.new_tensor(given))
    if posterior is None:
        return {}
    return tally(posterior.texts.numpy(), positions, posterior.probabilities.tolist())


def distance(one: Law, other: Law) -> float:
    """Total variation."""
    return sum(abs(one.get(fill, 0) - other.get(fill, 0)) for fill in {*one, *other}) / 2


def noise_floor(law: Law, count: int) -> float:
    """The expected `distance` of `count` perfect draws, from de Moivre's formula.

    E|X - np| = 2 k C(n, k) p^k (1 - p)^(n - k + 1), where k = floor(np) + 1.
    """
    total = 0.0
    for p in law.values():
        if (k := math.floor(count * p) + 1) <= count:
            ways = math.lgamma(count + 1) - math.lgamma(k + 1) - math.lgamma(count - k + 1)
            total += k * math.exp(ways + k * math.log(p) + (count - k + 1) * math.log1p(-p))
    return total / count


def _is_text(tokens: list[int]) -> bool:
    return bytes(tokens).decode(errors="ignore").encode() == bytes(tokens)


def measure(
    tokens: NDArray[Any], holes: Sequence[int], posterior: Posterior | None
) -> dict[str, float]:
    """`accuracy` is the share of fills that are sentences of the grammar."""
    count, drawn = len(tokens), tally(tokens, holes)
    figures = {"distinct_fraction": len(drawn) / count}
    if finished := [row for row in tokens.tolist() if MASK not in row]:
        figures["utf8_fraction"] = sum(map(_is_text, finished)) / len(finished)
    if exact := exact_tally(posterior, holes):
        figures |= {
            "exact_distinct_fraction": sum(1 - (1 - p) ** count for p in exact.values()) / count,
            "accuracy": min(sum(share for fill, share in drawn.items() if fill in exact), 1.0),
            "exact_accuracy": 1.0,
            "distance": distance(drawn, exact),
            "exact_distance": noise_floor(exact, count),
        }
    return figures
