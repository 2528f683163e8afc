"""Laws that a plugin's checks can hold a result to. Each raises `Flaw`."""

import torch
from torch import Tensor

from jumpscope.api import Flaw
from jumpscope.api.views import Array

TOLERANCE = 1e-4


def require_shape(result: object, shape: tuple[int, ...], meaning: str) -> Tensor:
    """`result`, if it is a tensor of this shape. `meaning` is as "a score for each hole"."""
    if isinstance(result, Tensor) and result.shape == shape:
        return result
    got = list(result.shape) if isinstance(result, Tensor) else f"a {type(result).__name__}"
    raise Flaw(f"It must return {meaning}, a tensor of shape {list(shape)}, and it returned {got}.")


def require_rate_matrix(rates: Array) -> None:
    """Of R [..., from, to]: finite, not negative off the diagonal, and each row summing to 0."""
    rates = torch.tensor(rates.tolist(), dtype=torch.float64, device="cpu")
    if rates.ndim < 2 or rates.shape[-1] != rates.shape[-2]:
        raise Flaw(f"A rate matrix is square, [..., K, K], and this is {list(rates.shape)}.")
    if not rates.isfinite().all():
        entry = (~rates.isfinite()).nonzero()[0].tolist()
        raise Flaw(f"R{entry} is {rates[*entry]}. Look for a division by a probability of 0.")
    slack = TOLERANCE * rates.abs().amax(-1, keepdim=True)
    jumps = rates.masked_fill(torch.eye(rates.shape[-1], dtype=torch.bool, device="cpu"), 0)
    if (jumps < -slack).any():
        entry = (jumps < -slack).nonzero()[0].tolist()
        raise Flaw(
            f"R{entry} is {rates[*entry]:.3g}. Off the diagonal an entry is the rate of a jump, "
            "which cannot be negative."
        )
    sums = rates.sum(-1, keepdim=True)
    if (sums.abs() > slack).any():
        *row, _ = (sums.abs() > slack).nonzero()[0].tolist()
        columns = bool((rates.sum(-2).abs() <= slack.max()).all())
        advice = (
            "Its columns do: transpose it, since rates act on probability rows, dp/dt = p R."
            if columns
            else "Set each diagonal entry to minus the sum of the rest of its row, last of all."
        )
        raise Flaw(
            f"Row {', '.join(map(str, row))} sums to {float(sums[*row]):.3g}, not to 0, so "
            f"probability is not conserved. {advice}"
        )
