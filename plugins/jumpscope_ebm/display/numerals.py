"""Numbers as text."""

import math


def signed(value: float, digits: int = 3) -> str:
    text = f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"
    return text.replace("-", "−")


def in_full(value: float) -> str:
    return f"{value + 0.0:,}".removesuffix(".0").replace("-", "−")


def give_or_take(value: float, error: float) -> str:
    """With as many places as the error warrants."""
    if not 0 < error < math.inf:
        return signed(value, 6 if error == 0 else 4)
    places = min(max(1 - math.floor(math.log10(error)), 0), 6)
    return f"{value:,.{places}f} ± {error:,.{places}f}".replace("-", "−")
