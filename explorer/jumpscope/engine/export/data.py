"""The exports that are text: numbers, samples and Python."""

from typing import TYPE_CHECKING

from jumpscope.api import InputError, View
from jumpscope.engine.export import samples
from jumpscope.engine.export.darkroom import Darkroom
from jumpscope.engine.export.numbers import Rows, as_csv, numbers_of
from jumpscope.engine.export.order import Order
from jumpscope.engine.export.script import as_python
from jumpscope.engine.export.tasks import Task, in_background, on_worker
from jumpscope.engine.frames import Frame
from jumpscope.engine.scene import Scene

if TYPE_CHECKING:
    from jumpscope.engine.run import Run


def export_data(darkroom: Darkroom, scene: Scene, order: Order) -> Task[bytes]:
    if order.kind == "csv":
        # The byte-order mark makes Excel read Greek letters as such.
        return (yield from numbers(darkroom, scene, order.panel)).encode("utf-8-sig", "replace")
    task = python(darkroom, scene) if order.kind == "py" else _samples(darkroom, scene, order.kind)
    return (yield from task).encode(errors="replace")


def numbers(darkroom: Darkroom, scene: Scene, panel: str | None, delimiter: str = ",") -> Task[str]:
    """A panel's numbers, or with no panel the run's report."""
    if panel is None:
        rows = yield from darkroom.read(scene, _report)
        return as_csv(*rows, delimiter)
    view = view_of((yield from darkroom.frame(scene, panel)), panel)
    return (yield from in_background(lambda: as_csv(*numbers_of(view), delimiter)))


def view_of(frame: Frame, panel: str) -> View:
    for drawn in frame.sheet.panels:
        if drawn.title == panel and drawn.view is not None:
            return drawn.view
    titles = ", ".join(repr(drawn.title) for drawn in frame.sheet.panels)
    raise InputError(f"no panel {panel!r}; there are {titles}")


def python(darkroom: Darkroom, scene: Scene) -> Task[str]:
    def write() -> str:
        from jumpscope.engine import devices

        return as_python(scene, darkroom.shots(scene), darkroom.catalog, devices.available()[0])

    return (yield from on_worker(write))


def _report(run: "Run") -> Rows:
    figures = {name: float(value) for name, value in run.experiment.report(run.state).items()}
    return ("figure", "value"), [*figures.items(), *run.experiment.findings(run.state).items()]


def _samples(darkroom: Darkroom, scene: Scene, kind: str) -> Task[str]:
    def read(run: "Run") -> tuple[list[str], list[float] | None, int]:
        return run.experiment.samples(run.state), run.experiment.weights(run.state), run.step

    found, weights, step = yield from darkroom.read(scene, read)
    if not found:
        raise InputError(f"{scene.experiment} has no samples with these settings")
    if kind == "txt":
        return (yield from in_background(lambda: samples.as_text(found, weights)))
    origin = f"{scene.experiment} seed={scene.recipe.seed} step={step}"
    return (yield from in_background(lambda: samples.as_fasta(found, weights, origin)))
