"""`jumpscope new`, `jumpscope check` and `--plugin`. Slow imports wait until they are needed."""

import argparse
import json
import os
import shlex
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jumpscope.errors import InputError

if TYPE_CHECKING:
    from jumpscope.engine.catalog import Catalog
    from jumpscope.engine.checking.checks import Draw
    from jumpscope.engine.checking.verdict import Verdict

INDENT = " " * 11


def add_plugin_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plugin",
        action="append",
        default=[],
        dest="plugins",
        metavar="PATH",
        help="also load this plugin file, or folder of them; works with every command",
    )


def add_plugin_commands(commands: "argparse._SubParsersAction[Any]") -> None:
    new = commands.add_parser("new", help="write a working plugin and its test")
    new.set_defaults(act=_new)
    new.add_argument("name", help="as my_sampler")
    kind = new.add_mutually_exclusive_group()
    kind.add_argument(
        "--slot", help="make a choice in this slot, as ebm.sampler, and not a whole experiment"
    )
    kind.add_argument(
        "--model", action="store_true", help="make a masked denoiser, which gets every sampler"
    )
    new.add_argument(
        "--package", action="store_true", help="make it installable; an existing NAME.py moves in"
    )
    new.add_argument("--into", type=Path, default=Path(), metavar="FOLDER", help="default: here")
    check = commands.add_parser("check", help="check a plugin's mathematics, or a lesson")
    check.set_defaults(act=_check)
    check.add_argument(
        "targets",
        nargs="+",
        metavar="PATH|ID",
        help="a plugin's file, folder or name, an experiment, SLOT=CHOICE, or a lesson's file",
    )
    check.add_argument("--json", action="store_true", help="give each verdict as a line of JSON")


def _new(options: argparse.Namespace) -> None:
    from jumpscope.engine.catalog import Catalog, installed
    from jumpscope.engine.scaffold import MODEL, create

    # An experiment's template is the host's own, so nothing need wait for torch.
    catalog = installed(*options.plugins) if options.slot else Catalog()
    kind = MODEL if options.model else options.slot
    files = create(options.name, options.into, catalog, kind, options.package)
    plugin, test, folder = (shlex.quote(str(p)) for p in (*files[:2], files[0].parent.absolute()))
    steps = {
        f"jumpscope --plugin {plugin}": "open it; saving the file reloads it",
        f"jumpscope check {plugin}": "check it",
        f"pytest {test}": "test it; needs jumpscope[test]",
    }
    if options.package:
        steps[f"pip install -e {folder}"] = "install it"
    print("\n".join(f"wrote {path}" for path in files), end="\n\n")
    width = max(map(len, steps))
    for command, why in steps.items():
        print(f"  {command:{width}}  # {why}")


def check(targets: Sequence[str | Path], plugins: Sequence[str | Path] = ()) -> Iterator["Verdict"]:
    """The verdicts on plugins and lessons, each as soon as it is reached."""
    from jumpscope.engine import lessons, sources
    from jumpscope.engine.catalog import installed
    from jumpscope.engine.checking.subjects import subjects_of, verdicts
    from jumpscope.engine.checking.verdict import Verdict

    shipped = lessons.shipped_lessons()
    words = [str(shipped.get(str(target), target)) for target in targets]
    lesson_files = [word for word in words if word.lower().endswith(lessons.SUFFIX)]
    known = installed(*plugins)
    # A name comes first, so that a folder that happens to bear a plugin's name is not run.
    unknown = [w for w in words if w not in (*lesson_files, *known.plugins, *known.owners)]
    paths = [word for word in unknown if word.endswith(".py") or os.path.exists(word)]  # noqa: PTH110
    catalog = installed(*plugins, *paths)
    names = [word for word in words if word not in (*paths, *lesson_files)]
    for path in paths:
        files = {source.file for source in sources.in_files([sources.plugin_path(path)])}
        if not files:
            raise InputError(f"{path} holds no plugin file")
        names += [name for name, plugin in catalog.plugins.items() if plugin.source.file in files]
    subjects = dict.fromkeys(subject for name in names for subject in subjects_of(name, catalog))
    draw = _drawer(catalog) if subjects else None
    for subject in subjects:
        yield from verdicts(subject, catalog, draw)
    for lesson in lesson_files:
        faults = lessons.check_lesson(Path(lesson), catalog)
        yield Verdict(lesson, "every scene plays", "failed" if faults else "ok", "\n".join(faults))


def _drawer(catalog: "Catalog") -> "Draw | None":
    try:
        from jumpscope.gui.plugins.proofs import Proofs
    except ImportError:  # Checking works where Qt is not installed, and says what it left out.
        return None
    return Proofs(catalog).fault


def _check(options: argparse.Namespace) -> bool:
    from jumpscope.engine.checking.verdict import tally

    reached: list[Verdict] = []
    for verdict in check(options.targets, options.plugins):
        before = reached[-1].subject if reached else None
        print(json.dumps(vars(verdict)) if options.json else _as_text(verdict, before), flush=True)
        reached.append(verdict)
    if not options.json:
        print(f"\n{tally(reached)}")
    return any(verdict.outcome == "failed" for verdict in reached)


def _as_text(verdict: "Verdict", subject_before: str | None) -> str:
    lines = []
    if verdict.subject != subject_before:
        lines += ["", verdict.subject] if subject_before else [verdict.subject]
    passed = verdict.outcome == "ok"
    word = "FAILED" if verdict.outcome == "failed" else verdict.outcome
    lines.append(f"  {word:8} {verdict.claim}")
    if passed and verdict.remark:
        lines[-1] += f" ({verdict.remark})"
    width = max(shutil.get_terminal_size().columns - 1, 40)
    for line in () if passed else verdict.remark.splitlines():
        lines += textwrap.wrap(line, width, initial_indent=INDENT, subsequent_indent=INDENT)
    return "\n".join(lines)
