"""The Markdown card that is saved beside every trained model."""

import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from jumpscope.api import Experiment
from jumpscope.api.hooks import PROJECT
from jumpscope.api.params import controls_of
from jumpscope.kit.data_files import DESTINATION, SEPARATOR, DataFiles


def plain(text: str) -> str:
    """A user's words on one line, escaped so that Markdown shows them as they are."""
    marks = r"[\\`*_<>\[\]&~|#$@]|:(?=//)|(?<=www)\."
    return re.sub(marks, r"\\\g<0>", " ".join(text.split()))


def model_card(
    name: str,
    about: str,
    training: Experiment[Any, Any],
    steps: int,
    figures: Mapping[str, float],
    departures: Iterable[str] = (),
) -> str:
    """`departures` are the ways in which the run was not what its settings alone would give."""
    files: DataFiles | None = getattr(training, "data_files", None)
    files = DataFiles.of(training.params) if files is None else files
    reasons = list(departures)
    if steps < training.steps:
        reasons.append(f"it was saved at step {steps:,} of {training.steps:,}")
    distinct = {(file.path.name, file.digest) for each in files.values() for file in each}
    if len(distinct) > len(dict(distinct)):
        reasons.append("two of its files have the same name")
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
    ]
    if files:
        rows = [
            f"| {setting} | {plain(file.path.name)} | {file.digest} |"
            for setting, each in files.items()
            for file in each
        ]
        lines += ["| setting | file | SHA-256 |", "|---|---|---|", *rows, ""]
    needs = ["the files above, in the current folder"] if files else []
    if "start_from" in files:
        lines += ["It started from a model of its author's, and cannot be remade without that.", ""]
    plugin, option = _plugin_of(training)
    needs += [f"the plugin {plain(plugin)}"] if plugin else []
    if reasons:
        lead = f"No command remakes it, since {', and '.join(reasons)}. The nearest is:"
    else:
        lead = f"To remake it, you need {', and '.join(needs)}:" if needs else "To remake it:"
    command = ["jumpscope", "run", training.id, *option, "--seed", str(training.draws.seed)]
    command += ["--device", training.device.type]
    for setting, value in (_settings(training, files) | {"out": f"{name}.safetensors"}).items():
        command += ["--set", f"{setting}={value}"]
    lines += [lead, "", *(f"    {line}" for line in shlex.join(command).splitlines()), ""]
    return "\n".join(lines)


def _settings(training: Experiment[Any, Any], files: DataFiles) -> dict[str, Any]:
    """As `--set` takes them. A card travels; its author's folders need not."""
    params, settings = training.params, {}
    for name, control in controls_of(params).items():
        value = getattr(params, name)
        if name in files:
            taken = {"none", *(each.lower() for each in (control.named or tuple)())}
            names = (file.path.name for file in files[name])
            value = SEPARATOR.join(
                f"./{each}" if each.lower() in taken or each[0] == "~" else each for each in names
            )
        elif control.file and isinstance(value, str) and Path(value).is_absolute():
            value = Path(value).name
        unset_anyway = value is None and type(params).model_fields[name].default is None
        if name not in DESTINATION and not unset_anyway:
            settings[name] = "none" if value is None else value
    return settings


def _plugin_of(training: Experiment[Any, Any]) -> tuple[str, list[str]]:
    """Its name, unless it comes with Jumpscope, and the option that loads it if it is a file."""
    package = type(training).__module__.partition(".")[0]
    own = metadata.distribution(PROJECT).entry_points.select(group=PROJECT)
    if package in {entry.module.partition(".")[0] for entry in own}:
        return "", []
    module = sys.modules.get(package)
    if module and module.__spec__ is None and (file := getattr(module, "__file__", None)):
        return Path(file).name, ["--plugin", Path(file).name]
    return package, []
