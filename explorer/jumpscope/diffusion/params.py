"""The settings that every masked diffusion has."""

from copy import copy
from dataclasses import replace
from typing import Any, Literal

from jumpscope.api import Params, param
from jumpscope.api.params import Control

SAMPLER_SLOT, ORDER_SLOT, GUIDANCE_SLOT = "diffusion.sampler", "text.order", "dna.guidance"
MENDING = "Remasking mends parallel reveals"


class DiffusionParams(Params):
    """Those that a sampler must name, such as `order`, show only while it is chosen."""

    guidance: str = param(
        "exact", "How h(y) / h(x) is estimated.", slot=GUIDANCE_SLOT, live=True, advanced=True
    )
    gamma: float = param(
        1.0,
        "The power of the h ratio. Only 1 samples the conditional; more overshoots it.",
        low=0,
        high=20,
        slider=(0, 6),
        label="Strength γ",
        live=True,
        advanced=True,
        when=lambda p: p.guidance != "none",
    )
    networks: Literal["learned", "true"] = param(
        "learned", "The trained networks, or the data's exact denoiser and h.", live=True
    )
    sampler: str = param("events", "How the masks are revealed.", slot=SAMPLER_SLOT)
    order: str = param(
        "confidence", "Which guesses are committed first.", slot=ORDER_SLOT, live=True
    )
    budget: float = param(
        0.5,
        "The entropy, in bits, that one step may commit beyond its most uncertain token.",
        low=0,
        high=1000,
        slider=(0, 8),
        when=lambda p: p.order == "entropy",
        live=True,
    )
    steps: int | None = param(
        None,
        "Fewer reveal several tokens at once. Auto is one for each hole, or 32 on a grid of times.",
        low=1,
        high=4096,
        log=True,
        slider=(1, 256),
        live=True,
    )
    temperature: float = param(
        1.0,
        "1 draws from the model; 0 always takes its likeliest token.",
        low=0,
        high=100,
        slider=(0, 2),
        live=True,
    )
    samples: int = param(
        256, "Sequences drawn together.", low=1, high=200_000, log=True, slider=(1, 16_384)
    )
    template: str | None = param(
        None, "The tokens that are given; ~ is a hole.", unset="all holes", advanced=True
    )


def like(name: str, default: object = ..., **control: object) -> Any:
    """One of those settings, for a subclass to give another default or other options."""
    field = copy(DiffusionParams.model_fields[name])
    field.default = field.default if default is ... else default
    field.metadata = [
        replace(item, **control) if isinstance(item, Control) else item  # type: ignore[arg-type]
        for item in field.metadata
    ]
    return field
