"""`jumpscope export`. Slow imports wait until the options have been checked."""

import argparse
import functools
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from jumpscope.engine.export.order import DATA, PICTURES, Destination, Order, kind_of, read_size
from jumpscope.errors import InputError

if TYPE_CHECKING:
    from jumpscope.engine.catalog import Catalog
    from jumpscope.engine.export.tasks import Task
    from jumpscope.engine.lessons import Lesson
    from jumpscope.engine.scene import Scene

KINDS_TAKING = {
    "size": PICTURES,
    "zoom": PICTURES,
    "dark": PICTURES,
    "frames": ("gif", "html"),
    "panel": (*PICTURES, "csv"),
}
RUN_ONLY = ("seed", "device", "preset", "compare")
SCENE_ONLY = ("step", "panel", "select")


def add_export(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser("export", help="save a picture, a handout, samples or numbers")
    parser.set_defaults(act=_export)
    add, endings = parser.add_argument, " ".join(f".{kind}" for kind in PICTURES + DATA)
    add("source", metavar="ID|LESSON", help="an experiment, a lesson file or a shipped lesson")
    add("out", metavar="OUT", type=Path, help=f"a new file, whose ending says what: {endings}")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting")
    add("--preset", metavar="NAME", help="start from one of the experiment's presets")
    add("--compare", metavar="NAME", help="lanes, by their name in the Compare menu")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--device", help="auto (the default), cuda, mps or cpu")
    add("--scene", type=int, metavar="N", help="only this scene of the lesson, from 1")
    add("--step", type=int, metavar="N", help="default: the run's end, or the scene's step")
    add("--panel", metavar="TITLE", help="only this panel")
    add("--select", action="append", metavar="NAME=N", help="as if clicked, from 0: sample=3")
    add("--size", metavar="WxH", help="in pixels, as 1920x1080")
    add("--zoom", type=float, metavar="X", help="larger or smaller type and marks; default: 1")
    add("--dark", action="store_true", default=None, help="use the dark theme")
    add("--frames", type=int, metavar="N", help="the most in a GIF, or in a web page's scene")
    add("--force", action="store_true", help="let OUT replace a file")


def _export(options: argparse.Namespace) -> None:
    order = _order(options)
    destination = checked_destination(options)
    from tqdm import tqdm

    from jumpscope.engine.catalog import installed
    from jumpscope.engine.export.tasks import carry_out
    from jumpscope.engine.settings import read_assignments

    settings = read_assignments(options.set, "--set takes NAME=VALUE")
    task = _task(options, settings, order, installed(*options.plugins))
    tqdm.monitor_interval = 0  # On its thread the cycle collector could free Qt objects.
    with tqdm(total=1, disable=None, leave=False, delay=0.5, bar_format="{l_bar}{bar}|") as bar:
        content = carry_out(task, lambda share: bar.update(max(share - bar.n, 0)))
    destination.write(content)
    print(f"saved {options.out}", file=sys.stderr)


def checked_destination(options: argparse.Namespace) -> Destination:
    destination = Destination(options.out, options.force, "choose another file, or add --force")
    destination.check()
    return destination


def _order(options: argparse.Namespace) -> Order:
    kind = kind_of(options.out)
    for name, kinds in KINDS_TAKING.items():
        if kind not in kinds:
            _forbid(options, (name,), f"a .{kind} file")
    if options.step is not None and options.step < 0:
        raise InputError(f"--step must be 0 or more; got {options.step}")
    size = None if options.size is None else read_size(options.size)
    zoom = 1.0 if options.zoom is None else options.zoom
    return Order(kind, options.panel, size, bool(options.dark), zoom, options.frames)


def _forbid(options: argparse.Namespace, names: tuple[str, ...], what: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise InputError(f"--{name} does not apply to {what}")


def _task(
    options: argparse.Namespace, settings: Mapping[str, str], order: Order, catalog: "Catalog"
) -> "Task[bytes]":
    from jumpscope.engine.export.booklet import booklet_of, with_settings

    if options.source in catalog.experiments:
        _forbid(options, ("scene",), "an experiment")
        return _scene_task(options, _scene_of_run(options, settings, catalog), order, catalog)
    lesson = with_settings(_lesson(options, order, catalog), settings, catalog)
    if options.scene is not None and order.kind != "html":
        (slide,) = lesson.slides
        return _scene_task(
            options, slide.scene(catalog), replace(order, title=slide.title), catalog
        )
    _forbid(options, SCENE_ONLY, "a lesson's handout or page")
    if order.kind == "pdf":
        _forbid(options, ("size",), "a lesson's handout or page")
    _prepare_to_draw(catalog)
    from jumpscope.gui.export.files import export_booklet

    booklet = booklet_of(lesson, catalog)
    return export_booklet(catalog, booklet, order, lambda why: print(why, file=sys.stderr))


def _lesson(options: argparse.Namespace, order: Order, catalog: "Catalog") -> "Lesson":
    """Cut down to the one scene, if one is asked for."""
    from jumpscope.engine.lessons import find_lesson, read_lesson

    try:
        path = find_lesson(options.source)
    except InputError as error:
        raise InputError(f"{error}; or an experiment: {', '.join(catalog.experiments)}") from None
    _forbid(options, RUN_ONLY, "a lesson, whose scenes have their own")
    lesson = read_lesson(path)
    if options.scene is None and order.kind in ("pdf", "html"):
        return lesson
    if options.scene is None or not 1 <= options.scene <= len(lesson.slides):
        choice = f"choose one with --scene, from 1 to {len(lesson.slides)}"
        raise InputError(f"this .{order.kind} file holds one scene; {choice}")
    return lesson.with_slides([lesson.slides[options.scene - 1]])


def _scene_of_run(
    options: argparse.Namespace, settings: Mapping[str, str], catalog: "Catalog"
) -> "Scene":
    from jumpscope.engine.headless import recipe_for
    from jumpscope.engine.scene import END, Scene
    from jumpscope.engine.settings import look_up

    experiment = catalog.experiment(options.source)
    base = {**(look_up(experiment.presets, options.preset, "--preset") or {}), **settings}
    seed, device = options.seed or 0, options.device or "auto"
    lanes = look_up(experiment.comparisons, options.compare, "--compare") or [{}]
    recipes = (recipe_for(catalog, experiment.id, {**base, **own}, seed, device) for own in lanes)
    return Scene(tuple(recipes), END)


def _scene_task(
    options: argparse.Namespace, scene: "Scene", order: Order, catalog: "Catalog"
) -> "Task[bytes]":
    from jumpscope.engine.export.darkroom import Darkroom
    from jumpscope.engine.export.data import export_data
    from jumpscope.engine.settings import read_assignments

    clicked = read_assignments(options.select or [], "--select takes NAME=N")
    if not all(index.isdecimal() and len(index) < 10 for index in clicked.values()):
        raise InputError(f"--select takes whole numbers from 0; got {' '.join(options.select)}")
    scene = replace(scene, selection={**scene.selection, **{n: int(i) for n, i in clicked.items()}})
    darkroom, asked = Darkroom(catalog), options.step
    scene = yield from darkroom.ends(scene if asked is None else replace(scene, step=asked))
    if asked not in (None, scene.step):
        raise InputError(f"--step is {asked:,}, but this run ends at {scene.step:,}")
    if order.kind in DATA:
        return (yield from export_data(darkroom, scene, order))
    _prepare_to_draw(catalog)
    from jumpscope.gui.export.files import export_scene

    if order.kind == "gif" and asked is None:
        scene = replace(scene, step=(yield from darkroom.span(scene)))
    return (yield from export_scene(darkroom, scene, order))


def _prepare_to_draw(catalog: "Catalog") -> None:
    _start_qt()
    from jumpscope.gui.custom import register_widgets

    register_widgets(catalog)


@functools.cache
def _start_qt() -> object:
    """The application, which the cache keeps alive."""
    try:
        from jumpscope.gui.app import start_without_display
    except ImportError as error:
        raise InputError(f"pictures need Qt, which cannot be loaded: {error}") from error
    return start_without_display()
