"""What a batch of samples adds up to, and how far that is from a finite law."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from jumpscope.diffusion.exact import FiniteLaw
from jumpscope.diffusion.networks import Tokens

Fill = tuple[int, ...]
Shares = Mapping[Fill, float]


def tally(tokens: Tokens, positions: Sequence[int], weights: Sequence[float] = ()) -> Shares:
    """The share of `tokens` [B, L] that has each fill at `positions`, the commonest first."""
    shares: dict[Fill, float] = defaultdict(float)
    each = weights or [1 / len(tokens)] * len(tokens)
    for fill, share in zip(tokens[:, positions].tolist(), each, strict=True):
        shares[tuple(fill)] += share
    return dict(sorted(shares.items(), key=lambda entry: -entry[1]))


def exact_tally(
    law: FiniteLaw | None, positions: Sequence[int], given: Tokens | None = None
) -> Shares:
    """The true shares, perhaps `given` [L] more tokens. Empty if there is no law, or none fits."""
    if law is None or not len((law := law.given(given)).weights):
        return {}
    return tally(law.sequences, positions, (law.weights / law.weights.sum()).tolist())


def distance(one: Shares, other: Shares) -> float:
    """Total variation."""
    return sum(abs(one.get(fill, 0) - other.get(fill, 0)) for fill in {*one, *other}) / 2


def noise_floor(law: Shares, count: int) -> float:
    """The expected `distance` of `count` perfect draws, from de Moivre's formula.

    E|X - np| = 2 k C(n, k) p^k (1 - p)^(n - k + 1), where k = floor(np) + 1.
    """
    total = 0.0
    for p in law.values():
        if (k := math.floor(count * p) + 1) <= count and p < 1:
            ways = math.lgamma(count + 1) - math.lgamma(k + 1) - math.lgamma(count - k + 1)
            total += k * math.exp(ways + k * math.log(p) + (count - k + 1) * math.log1p(-p))
    return total / count


def measure(tokens: Tokens, holes: Sequence[int], goal: FiniteLaw | None) -> dict[str, float]:
    """`accuracy` is the share of the samples that the goal allows."""
    count, drawn = len(tokens), tally(tokens, holes)
    figures = {"distinct_fraction": len(drawn) / count}
    if exact := exact_tally(goal, holes):
        figures |= {
            "exact_distinct_fraction": sum(1 - (1 - p) ** count for p in exact.values()) / count,
            "accuracy": min(sum(share for fill, share in drawn.items() if fill in exact), 1.0),
            "exact_accuracy": 1.0,
            "distance": distance(drawn, exact),
            "exact_distance": noise_floor(exact, count),
        }
    return figures
