"""The settings of `dna.guidance`."""

from typing import Any, Literal

from jumpscope.api import Params, Sweep, param
from jumpscope_dna.diffusion.guidance import SLOT
from jumpscope_dna.diffusion.model import SHELF

MAX_SAMPLES = 200_000
MAX_BASES = 2**23
"""Samples times length."""


class GuidanceParams(Params):
    model: str = param(
        "splice",
        "The trained model, which brings its data and its target.",
        named=SHELF.names,
        file="Models (*.safetensors)",
    )
    guidance: str = param("exact", "How h(y) / h(x) is estimated.", slot=SLOT, live=True)
    gamma: float = param(
        1.0,
        "The power of the h ratio. Only 1 samples the conditional; more overshoots it.",
        low=0,
        high=20,
        slider=(0, 6),
        label="Strength γ",
        live=True,
        when=lambda p: p.guidance != "none",
    )
    networks: Literal["learned", "true"] = param(
        "learned", "The trained networks, or the data's exact denoiser and h.", live=True
    )
    sampler: Literal["events", "euler", "smc"] = param(
        "events",
        "One reveal at a time, which is exact; a fixed grid of times; or weighted particles.",
    )
    steps: int = param(
        32,
        "Steps in Euler's grid; one more fills what is left.",
        low=1,
        high=4096,
        log=True,
        slider=(1, 256),
        when=lambda p: p.sampler == "euler",
    )
    samples: int = param(
        256,
        "Sequences drawn together.",
        low=1,
        high=MAX_SAMPLES,
        log=True,
        slider=(16, 16_384),
        advanced=True,
    )
    target: Literal["gc", "motif"] = param(
        "gc",
        "For synthetic: aim at high GC, or at the motif. Other models bring their own target.",
        advanced=True,
        when=lambda p: p.model == "synthetic" or p.target == "motif",
    )
    classifier: Literal["mlp", "pooled"] = param(
        "mlp",
        "The MLP sees how positions interact; the pooled one only adds them up.",
        live=True,
        advanced=True,
        when=lambda p: p.networks == "learned",
    )


_TRUE_SYNTHETIC = {"model": "synthetic", "networks": "true", "samples": 2048}
PRESETS: dict[str, dict[str, Any]] = {
    "Splice sites, guided": {},
    "Splice sites, unguided": {"guidance": "none"},
    "Splice sites, pooled classifier": {"classifier": "pooled"},
    "High GC in phage lambda": {"model": "lambda", "samples": 128},
    "The exact conditional": _TRUE_SYNTHETIC,
    "γ = 3 overshoots": _TRUE_SYNTHETIC | {"gamma": 3},
    "Particles repair γ = 3": _TRUE_SYNTHETIC | {"gamma": 3, "sampler": "smc", "samples": 8192},
    "A coarse grid misses": _TRUE_SYNTHETIC | {"sampler": "euler", "steps": 4},
    "Euler at γ = 2, 32 steps": {
        "model": "synthetic",
        "sampler": "euler",
        "gamma": 2,
        "steps": 32,
        "samples": 64,
    },
}

_MOTIF = {"model": "synthetic", "target": "motif", "networks": "learned", "guidance": "exact"}
_OVERSHOOT = _TRUE_SYNTHETIC | {"target": "gc", "guidance": "exact", "gamma": 3, "samples": 4096}
COMPARISONS: dict[str, list[dict[str, Any]]] = {
    "Four kinds of guidance": [
        {"model": "synthetic", "guidance": way} for way in ("none", "exact", "gradient", "free")
    ],
    "Two classifiers, toward a motif": [
        _MOTIF | {"classifier": kind} for kind in ("mlp", "pooled")
    ],
    "γ = 3, and its repair": [_OVERSHOOT | {"sampler": name} for name in ("events", "smc")],
}

_SWEPT = _TRUE_SYNTHETIC | {"target": "gc", "guidance": "exact", "samples": 512}
SWEEPS = {
    "GC against γ": Sweep(
        "gamma", (0, 0.25, 0.5, 1, 2, 3, 4), "gc_fraction", settings=_SWEPT | {"sampler": "events"}
    ),
    "Target rate against steps": Sweep(
        "steps", (1, 2, 4, 8, 16, 32, 64), "target_rate", settings=_SWEPT | {"sampler": "euler"}
    ),
}
