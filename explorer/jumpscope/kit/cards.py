"""The Markdown card that is saved beside every trained model."""

import re
import shlex
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from jumpscope.api import Experiment


def plain(text: str) -> str:
    """A user's words on one line, escaped so that Markdown shows them as they are."""
    marks = r"[\\`*_<>\[\]&~|#$@]|:(?=//)|(?<=www)\."
    return re.sub(marks, r"\\\g<0>", " ".join(text.split()))


def model_card(
    name: str, about: str, training: Experiment[Any, Any], steps: int, figures: Mapping[str, float]
) -> str:
    settings = training.params.model_dump(exclude={"out", "overwrite"}, exclude_none=True)
    command = ["jumpscope", "run", training.id, "--seed", str(training.draws.seed)]
    for setting, value in (settings | {"out": f"{name}.safetensors"}).items():
        if setting in ("data", "start_from"):  # A card travels; its author's folders need not.
            value = "|".join(PurePath(part).name for part in value.split("|"))
        command += ["--set", f"{setting}={value}"]
    lines = [
        f"# {plain(name)}",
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
        *(f"    {line}" for line in shlex.join(command).splitlines()),
        "",
    ]
    return "\n".join(lines)
