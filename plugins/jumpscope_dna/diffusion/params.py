"""The settings of `dna.guidance`."""

from typing import Any, Literal

from jumpscope.api import Params, Sweep, param
from jumpscope.diffusion.params import DiffusionParams, like
from jumpscope_dna.diffusion.model import SHELF


class ModelFirst(Params):
    """A base class's settings lead the form."""

    model: str = param(
        "splice",
        "The trained model, which brings its data and its target.",
        named=SHELF.names,
        file="Models (*.safetensors)",
    )


class GuidanceParams(DiffusionParams, ModelFirst):
    guidance: str = like("guidance", advanced=False)
    gamma: float = like("gamma", advanced=False)
    steps: int | None = like("steps", live=False)
    samples: int = like("samples", advanced=True, slider=(16, 16_384))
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
