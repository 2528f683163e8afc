"""The Markdown card that is saved beside every trained model."""

import shlex
from collections.abc import Mapping
from typing import Any

from jumpscope.api import Experiment


def model_card(
    name: str, about: str, training: Experiment[Any, Any], steps: int, figures: Mapping[str, float]
) -> str:
    settings = training.params.model_dump(exclude={"out", "overwrite"}, exclude_none=True)
    command = ["jumpscope", "run", training.id, "--seed", str(training.draws.seed)]
    for setting, value in (settings | {"out": f"{name}.safetensors"}).items():
        command += ["--set", f"{setting}={value}"]
    lines = [
        f"# {name}",
        "",
        about,
        "",
        f"Trained for {steps:,} steps on {training.device.type}.",
        "",
        "| figure | value |",
        "|---|---|",
        *(f"| {figure} | {value:.5g} |" for figure, value in figures.items()),
        "",
        "To remake it:",
        "",
        f"    {shlex.join(command)}",
        "",
    ]
    return "\n".join(lines)
