"""One figure of the report against one setting, with error bars over seeds."""

import csv
import io
import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from jumpscope.api import (
    Axis,
    InputError,
    Layer,
    Lines,
    Panel,
    Plot,
    Rule,
    Scatter,
    Sweep,
    View,
    Work,
)
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.overlay import EXACT, figure_name
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.settings import settings_of, validate

TITLE = "Sweep"
POINT = "sweep point"
"""The name under which a click selects a point."""
MAX_VALUES, MAX_SEEDS = 200, 100


@dataclass(frozen=True)
class Point:
    """The mean over `seeds` runs at one `value` of the setting, with its standard error.

    `alarm` says why some of the runs cannot be trusted.
    """

    value: float
    x: float
    mean: float
    error: float
    exact: float
    seeds: int
    alarm: str


def read_values(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.replace(",", " ").split()))
    except ValueError:
        raise InputError(f"values must be numbers separated by commas; got {text!r:.80}") from None


def recipes(base: Recipe, sweep: Sweep, catalog: Catalog) -> list[Recipe]:
    """The run at each value, under the first seed; an `InputError` if the sweep is not allowed."""
    experiment = catalog.experiment(base.experiment)
    if experiment.kind == "training":
        raise InputError(f"{base.experiment} is training, which cannot be swept")
    numeric = [
        n for n, s in settings_of(experiment, catalog).items() if s.kind in ("whole", "number")
    ]
    if sweep.setting not in numeric:
        raise InputError(f"a sweep goes over one of {', '.join(numeric)}; got {sweep.setting!r}")
    if not 1 <= len(sweep.values) <= MAX_VALUES:
        raise InputError(f"a sweep takes 1 to {MAX_VALUES} values; got {len(sweep.values)}")
    if not 1 <= sweep.seeds <= MAX_SEEDS:
        raise InputError(f"seeds must be from 1 to {MAX_SEEDS}; got {sweep.seeds}")
    held = dict(base.params_at())
    each = (validate(experiment, held | {sweep.setting: value}, catalog) for value in sweep.values)
    return [replace(base, params=params, edits=()) for params in each]


def measure(
    runs: Sequence[Recipe], sweep: Sweep, catalog: Catalog
) -> Iterator[tuple[float, list[Point] | None]]:
    """Yields the share done after every stride, with the points so far after every run."""
    from jumpscope.engine.run import Run

    reports: list[list[dict[str, float]]] = [[] for _ in runs]
    total = sweep.seeds * len(runs)
    for done in range(total):
        repeat, place = divmod(done, len(runs))
        run = Run(replace(runs[place], seed=runs[place].seed + repeat), catalog, rewinds=False)
        while not run.approach(run.experiment.steps):
            yield (done + run.step / run.experiment.steps) / total, None
        report = {name: float(value) for name, value in run.experiment.report(run.state).items()}
        for name in (sweep.figure, sweep.against or sweep.figure):
            if name not in report:
                raise InputError(f"the figure must be one of {', '.join(report)}; got {name!r}")
        reports[place].append(report)
        values = (getattr(recipe.params, sweep.setting) for recipe in runs)
        points = [
            _point(v, found, sweep, run.experiment.alarms)
            for v, found in zip(values, reports, strict=True)
            if found
        ]
        yield (done + 1) / total, points


def _point(
    value: float, reports: Sequence[dict[str, float]], sweep: Sweep, alarms: Mapping[str, str]
) -> Point:
    figures, count = [report[sweep.figure] for report in reports], len(reports)
    mean = sum(figures) / count
    spread = statistics.stdev(figures) if count > 1 and math.isfinite(mean) else math.nan
    x = sum(report[sweep.against] for report in reports) / count if sweep.against else value
    exact = reports[0].get(EXACT + sweep.figure, math.nan)
    raised = (why for name, why in alarms.items() if any(report.get(name) for report in reports))
    return Point(value, x, mean, spread / math.sqrt(count), exact, count, next(raised, ""))


def as_csv(points: Sequence[Point], sweep: Sweep) -> str:
    columns = {sweep.setting: "value", **({sweep.against: "x"} if sweep.against else {})}
    headers = [*columns, sweep.figure, "standard_error", "exact", "seeds", "warning"]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(headers)
    for point in points:
        cells = (
            getattr(point, name) for name in (*columns.values(), "mean", "error", "exact", "seeds")
        )
        texts = ("" if math.isnan(c) else str(c).removesuffix(".0") for c in cells)
        writer.writerow([*texts, point.alarm])
    return text.getvalue()


def _plot(points: Sequence[Point], sweep: Sweep, names: Mapping[str, str]) -> Plot:
    x, mean = [point.x for point in points], [point.mean for point in points]
    layers: list[Layer] = [
        Lines(x, mean),
        Scatter(x, mean, errors=[point.error for point in points], selects=POINT),
    ]
    for alarm in dict.fromkeys(point.alarm for point in points if point.alarm):
        doubtful = [point.mean if point.alarm == alarm else math.nan for point in points]
        layers.append(Scatter(x, doubtful, label=alarm, colour="warning", selects=POINT))
    if not all(math.isnan(point.exact) for point in points):
        layers.append(Lines(x, [point.exact for point in points], label="exact", colour="truth"))
    reach = [*x, *(() if sweep.against else sweep.values)]
    low, high = min(reach), max(reach)
    log = low > 0 and high / low >= 16
    margin = 1.15 if log else (high - low) / 25
    limits = (low / margin, high * margin) if log else (low - margin, high + margin)
    across = figure_name(sweep.against or sweep.setting, names)
    x_axis = Axis(across, limits, log=log)
    return Plot(layers, x_axis, Axis(figure_name(sweep.figure, names)))


def marked(view: View, base: Recipe, sweep: Sweep) -> View:
    """With a line at the point whose run is on screen, once that point is plotted."""
    if not isinstance(view, Plot) or not isinstance(curve := view.layers[0], Lines):
        return view
    current = getattr(base.params, sweep.setting)
    found = (x for x, value in zip(curve.x, sweep.values, strict=False) if value == current)
    return replace(
        view, layers=[*view.layers, *(Rule(x=x, label="on screen", colour="data") for x in found)]
    )


def panel(base: Recipe, sweep: Sweep, catalog: Catalog) -> Panel:
    def work() -> Work:
        runs, kind = recipes(base, sweep, catalog), catalog.experiment(base.experiment)
        label = settings_of(kind, catalog)[sweep.setting].label
        names = {**kind.headlines, sweep.setting: label[0].lower() + label[1:]}

        def stages() -> Iterator[tuple[float, View | None]]:
            for done, points in measure(runs, sweep, catalog):
                yield done, _plot(points, sweep, names) if points else None

        return Work(stages, key=(tuple(runs), sweep.figure, sweep.against, sweep.seeds))

    caption = f"Mean ± standard error of {sweep.seeds} seeds. Click a point to open it."
    return Panel(TITLE, work, caption, width=1.3)
