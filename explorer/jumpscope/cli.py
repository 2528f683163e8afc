"""The `jumpscope` command. Slow imports wait until a command needs them."""

import argparse
import atexit
import gc
import io
import json
import math
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from jumpscope.errors import InputError
from jumpscope.export_command import add_export, checked_destination
from jumpscope.plugin_commands import add_plugin_commands, add_plugin_option

if TYPE_CHECKING:
    from jumpscope.engine.headless import Result

SAMPLES_PRINTED = 8


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def _parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _Parser(
        prog="jumpscope",
        description="Explore discrete generative samplers. With no command, opens the window; "
        "`jumpscope LESSON` opens it on a lesson, by its file or its name.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parser.set_defaults(act=_open_window, lesson=None, commands=commands.choices)
    listing = commands.add_parser("list", help="show the experiments and their settings")
    listing.set_defaults(act=_list)
    run = commands.add_parser("run", help="run an experiment without the window")
    run.set_defaults(act=_run)
    sweep = commands.add_parser("sweep", help="measure a figure as a setting varies, to CSV")
    sweep.set_defaults(act=_sweep)
    for command in (run, sweep):
        _add_run_options(command)
    run.add_argument("--json", action="store_true", help="give every sample and figure as JSON")
    run.add_argument(
        "--checkpoint", type=Path, metavar="FILE", help="keep training in this file, to resume"
    )
    sweep.add_argument("setting", metavar="NAME=VALUES", help="as gamma=0,1,2,3")
    sweep.add_argument("figure", help="a figure of the report, as gc_fraction")
    sweep.add_argument("--against", metavar="FIGURE", help="another figure, for the x axis")
    sweep.add_argument("--seeds", type=int, default=5, metavar="N", help="runs a value; default: 5")
    add_export(commands)
    add_plugin_commands(commands)
    add_plugin_option(parser)
    return parser


def _add_run_options(run: argparse.ArgumentParser) -> None:
    run.add_argument("id", help="the experiment, as dna.guidance")
    run.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting"
    )
    run.add_argument("--preset", metavar="NAME", help="start from one of the experiment's presets")
    run.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    run.add_argument("--device", default="auto", help="auto (the default), cuda, mps or cpu")
    run.add_argument("--out", type=Path, metavar="FILE", help="write the result to a new file")
    run.add_argument("--force", action="store_true", help="let --out replace a file")


def _parse(words: Sequence[str]) -> argparse.Namespace:
    """A lone word that is no command names a lesson, which is read before any window opens."""
    parser = _parser()
    commands = parser.get_default("commands")
    if len(words) != 1 or words[0] in commands or words[0].startswith("-"):
        return parser.parse_args(words)
    from jumpscope.engine.lessons import find_lesson, read_lesson

    try:
        lesson = find_lesson(words[0])
    except InputError as error:
        raise InputError(f"{error}. The commands are {', '.join(commands)}") from None
    read_lesson(lesson)
    return parser.parse_args([], argparse.Namespace(lesson=lesson))


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows a pipe's code page has no β.
        sys.stdout.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # Or the exit spends 0.3 s looking through torch's objects.
    # --plugin is taken out first, so that it may stand anywhere.
    plugin_parser = _Parser(add_help=False, allow_abbrev=False)
    add_plugin_option(plugin_parser)
    try:
        extra, words = plugin_parser.parse_known_args(arguments)
        options = _parse(words)
        options.plugins += extra.plugins
        failed = options.act(options)
        sys.stdout.flush()
        return int(bool(failed))
    except InputError as error:
        print(f"jumpscope: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `jumpscope list | head`; the exit must not flush again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _open_window(options: argparse.Namespace) -> None:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise InputError("no display for the window; without one, try: jumpscope run dna.guidance")
    gc.disable()  # The window collects on a timer, and its imports go faster without.
    if sys.platform == "win32":
        import torch  # noqa: F401  (on Windows its libraries must load before Qt's)
    from jumpscope.gui.app import launch

    launch(options.lesson, options.plugins)


def _list(options: argparse.Namespace) -> None:
    from jumpscope.engine.catalog import installed
    from jumpscope.engine.settings import settings_of, spell

    catalog = installed(*options.plugins)
    for experiment in catalog.experiments.values():
        print(f"{experiment.id}: {experiment.title}")
        for name, setting in settings_of(experiment, catalog).items():
            print(f"  {name}={spell(setting.default)}  ({setting.allowed})\n      {setting.help}")
        print()
    for name, failure in catalog.failures.items():
        print(f"plugin {name} failed to load: {failure.summary}\n{failure.details}")


def _settings(options: argparse.Namespace) -> dict[str, Any]:
    """What --preset and --set gave."""
    from jumpscope.engine.catalog import installed
    from jumpscope.engine.settings import look_up, read_assignments

    given = read_assignments(options.set, "--set takes NAME=VALUE")
    presets = installed(*options.plugins).experiment(options.id).presets
    return {**(look_up(presets, options.preset, "--preset") or {}), **given}


def _sweep(options: argparse.Namespace) -> None:
    destination = checked_destination(options) if options.out else None
    settings = _settings(options)
    from jumpscope.api import Sweep
    from jumpscope.engine import headless, sweep
    from jumpscope.engine.catalog import installed

    name, _, values = options.setting.partition("=")
    plan = Sweep(
        name, sweep.read_values(values), options.figure, options.against, seeds=options.seeds
    )
    catalog = installed(*options.plugins)
    recipe = headless.recipe_for(catalog, options.id, settings, options.seed, options.device)
    table = sweep.as_csv(headless.run_sweep(catalog, recipe, plan), plan)
    if destination:
        destination.write(table.encode())
    print(table, end="")


def _run(options: argparse.Namespace) -> None:
    destination = checked_destination(options) if options.out else None
    settings = _settings(options)
    from jumpscope.engine.catalog import installed
    from jumpscope.engine.export.samples import as_text
    from jumpscope.engine.headless import complete

    catalog = installed(*options.plugins)
    with _exit_on_sigterm():
        result = complete(
            catalog, options.id, settings, options.seed, options.device, options.checkpoint, _tell
        )
    if result.saved:
        _tell(f"saved {result.saved}")
    output = _as_json(result) if options.json else _summary(result)
    if destination and options.json:
        destination.write(f"{output}\n".encode())
    elif destination and result.samples:
        destination.write(as_text(result.samples, result.weights).encode(errors="replace"))
    print(output)
    if destination and not (options.json or result.samples):
        raise InputError(f"{options.id} has no samples for --out; add --json to write its report")


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def _tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _as_json(result: "Result") -> str:
    report = {name: v if math.isfinite(v) else None for name, v in result.report.items()}
    occasional = {"weights": result.weights, "read": result.read, "findings": result.findings}
    present = {name: part for name, part in occasional.items() if part}
    return json.dumps({"samples": result.samples, "report": report, **present})


def _summary(result: "Result") -> str:
    lines = result.samples[:SAMPLES_PRINTED]
    if len(result.samples) > len(lines):
        lines.append(f"... and {len(result.samples) - len(lines):,} more (--json or --out for all)")
    found = {
        name: repr(value).removesuffix(".0")
        if name in result.experiment.unrounded or (value.is_integer() and abs(value) < 2**53)
        else f"{value:.6g}"
        for name, value in result.report.items()
    } | result.findings
    width = max(map(len, found), default=0)
    figures = [f"{name:{width}}  {text}" for name, text in found.items()]
    return "\n".join([*lines, "", *figures]).strip("\n")
