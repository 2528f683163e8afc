"""The settings of `dna.rates`."""

from typing import Any

from pydantic import ValidationInfo, field_validator

from jumpscope.api import InputError, Params, param
from jumpscope_dna.rates.journey import Process

LARGEST = {"data": 1.0, "classifier": 1.0, "h": 4.0}


class RatesParams(Params):
    process: Process = param(
        "guided",
        "Noise (forward), noise undone (reverse), that with a classifier (guided), "
        "or noise reweighted by an h of your own (fixed).",
    )
    gamma: float = param(
        1.0,
        "The power of the h ratio.",
        low=0,
        high=20,
        slider=(0, 6),
        label="Strength γ",
        when=lambda p: p.process in ("guided", "fixed"),
    )
    paths: int = param(2000, "Simulated paths.", low=1, high=10**6, log=True, slider=(10, 100_000))
    data: tuple[float, ...] = param(
        (0.5, 0.25, 0.125, 0.125),
        "The data's law over A, C, G, T; it is scaled to sum to 1.",
        label="Data's law",
        advanced=True,
        when=lambda p: p.process != "fixed",
    )
    classifier: tuple[float, ...] = param(
        (0.1, 0.2, 0.6, 0.2),
        "The chance of the target, given a clean A, C, G or T.",
        advanced=True,
        when=lambda p: p.process == "guided",
    )
    h: tuple[float, ...] = param(
        (2.0, 1.0, 0.5, 0.5),
        "The fixed h at A, C, G and T.",
        label="Fixed h",
        advanced=True,
        when=lambda p: p.process == "fixed",
    )

    @field_validator(*LARGEST)
    @classmethod
    def _one_for_each_base(
        cls, values: tuple[float, ...], info: ValidationInfo
    ) -> tuple[float, ...]:
        name = str(info.field_name)
        if len(values) != 4 or not all(0 <= value <= LARGEST[name] for value in values):
            raise InputError(
                f"{name} must be four numbers from 0 to {LARGEST[name]:g}; got {values}"
            )
        if name == "data" and not any(values):
            raise InputError("data must give some base a probability above 0")
        return values


PRESETS: dict[str, dict[str, Any]] = {
    "The guided jump out of C": {},
    "The same jump at γ = 2": {"gamma": 2},
    "Reversing the noise": {"process": "reverse"},
    "Half noised, given a clean A": {"process": "reverse", "data": (0.625, 0.125, 0.125, 0.125)},
    "Noising the data": {"process": "forward"},
    "A fixed h": {"process": "fixed"},
    "An h of 0 closes edges": {"classifier": (0.0, 0.2, 0.6, 0.0)},
}
