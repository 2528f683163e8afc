"""The settings of `text.infill`."""

from typing import Any, Literal

from pydantic import model_validator

from jumpscope.api import Params, Sweep, param
from jumpscope.diffusion.params import MENDING, DiffusionParams, like
from jumpscope.kit.template import bracketed, join
from jumpscope_diffuthink.models import SHELF, typical_length

MAX_BYTES = 2048
"""In a template, whatever a model's own limit."""

EXAMPLES = {
    "story": "Once upon a time, there was a [little] [girl] named [Lily].",
    "outing": "One day, a little [girl] went to the [park] with her [mom] to [play].",
    "thanks": '"Thank [you], Mom!" [said] Ben. He was so [happy].',
    "opening": "Once upon a time, there was [a little boy named Max].",
    "scattered": "T[h]e [s]u[n w]as [sh]ini[n]g an[d ]th[e] b[ir]ds [w]er[e] si[ng]in[g].",
    "agreement": "The [king] near the cat [has] lost [his] [hat].",
    "pair": "The [boy] has lost [his] hat.",
    "odds": "The king has lost his [hat].",
    "accent": "The girl is eating her [purée].",
}
TEMPLATES = {name: join(bracketed(example)) for name, example in EXAMPLES.items()}


class ModelFirst(Params):
    """A base class's settings lead the form."""

    model: str = param(
        "stories",
        "stories writes simple English; grammar knows a tiny language whose exact law is known.",
        named=SHELF.names,
        file="Models (*.safetensors *.pt)",
        live=True,
    )


class InfillParams(DiffusionParams, ModelFirst):
    template: str = param(
        TEMPLATES["story"],
        "The text to complete: ~ is one missing byte, and \\~ a tilde.",
        editor="template",
        examples=tuple(EXAMPLES.values()),
    )
    networks: Literal["learned", "true"] = like(
        "networks", label="Network", when=lambda p: p.model == "grammar" or p.networks == "true"
    )
    sampler: str = like("sampler", "unmask")
    samples: int = like("samples", 32, slider=(1, 2048))
    contains: str | None = param(
        None,
        "For the grammar: words that a fill must contain, to which its exact h then guides.",
        unset="anything",
        advanced=True,
        when=lambda p: p.model == "grammar" or p.contains is not None,
    )
    valid_utf8: bool = param(
        True,
        "Never draw a control byte, or one that breaks UTF-8. Off shows the raw model.",
        label="Valid UTF-8 only",
        advanced=True,
    )
    precision: Literal["auto", "float32"] = param(
        "auto",
        "auto runs large batches in bfloat16, where the processor is faster at that.",
        advanced=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _default_for_the_model(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The default template suits `stories` only. The user's own model starts from all holes."""
        model, story = given.get("model", "stories"), TEMPLATES["story"]
        if model == "stories" or given.get("template", story) != story:
            return given
        if model == "grammar":
            return given | {"template": TEMPLATES["agreement"]}
        length = typical_length(str(model))
        return given | {"template": "~" * length if length else story}


def _grammar(example: str, **settings: Any) -> dict[str, Any]:
    return {"model": "grammar", "template": TEMPLATES[example], "samples": 1024, **settings}


_REFERENCE = {"order": "diffuthink", "steps": 12, "temperature": 0.8}
PRESETS: dict[str, dict[str, Any]] = {
    "A story, a byte a step": {},
    "DiffuThink's 12 steps at 0.8": _REFERENCE,
    "As many as entropy allows": {
        "order": "entropy",
        "template": TEMPLATES["scattered"],
        "steps": 5,
    },
    "Beside the exact posterior": _grammar("agreement"),
    "Ranking guesses distorts 70/30": _grammar("odds", networks="true", order="diffuthink"),
    "All at once: impossible pairs": _grammar("pair", networks="true", steps=1),
    "é takes two bytes": _grammar("accent"),
}
COMPARISONS: dict[str, list[dict[str, Any]]] = {
    "Four orders": [
        {"sampler": "unmask", "order": order}
        for order in ("confidence", "diffuthink", "random", "left_to_right")
    ],
    "Fewer steps": [{"steps": steps} for steps in (None, 4, 2, 1)],
    MENDING: [
        _grammar("agreement", sampler="remask", networks="true", steps=16, eta=eta, samples=512)
        for eta in (0, 0.1, 0.3)
    ],
    "Temperatures": [
        {"sampler": "unmask", "temperature": temperature} for temperature in (1.0, 0.0, 0.5, 1.5)
    ],
}
SWEEPS = {
    "Accuracy against network calls": Sweep(
        "steps",
        (1, 2, 3, 4, 6, 8, 13),
        "accuracy",
        "network_calls",
        _grammar("agreement", order="random"),
    ),
    "Distortion against temperature": Sweep(
        "temperature", (0, 0.25, 0.5, 0.75, 1, 1.5, 2), "distance", None, _grammar("agreement")
    ),
    "Variety against temperature": Sweep(
        "temperature", (0, 0.25, 0.5, 0.75, 1, 1.25, 1.5), "distinct_fraction"
    ),
}
