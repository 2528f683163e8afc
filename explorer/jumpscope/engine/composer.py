"""Turns what the lanes show into the one sheet that the window draws. Imports torch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from jumpscope.api import Formula, Message, Notice, Panel, View, Work
from jumpscope.engine import overlay, sweep
from jumpscope.engine.algorithm.listing import TITLE as ALGORITHM
from jumpscope.engine.algorithm.panel import CAPTION
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure
from jumpscope.engine.frames import Drawn, Failed, Sheet
from jumpscope.engine.lane import Lane
from jumpscope.engine.names import lane_names
from jumpscope.engine.scene import Scene
from jumpscope.engine.settings import settings_of
from jumpscope.engine.slow_panels import SlowPanels
from jumpscope.engine.typeset import typeset

LANES = "Lanes"
PLOTS_OPEN, TILES_OPEN = 2, 4
"""How many plots, and how many tiles in all, start open when there are several lanes."""
BESIDE_ALGORITHM = 2
"""How many panels stay open, unasked, in the room that the Algorithm panel leaves."""


class Composer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.slow_panels = SlowPanels()
        self._sharings: dict[tuple[str, str], overlay.Sharing] = {}
        self._progress: dict[str, list[float | None]] = {}

    def compose(self, scene: Scene, lanes: Sequence[Lane], hurried: bool) -> Sheet:
        self.slow_panels.wanted, self._progress = [], {}
        shown = {n: items for n, lane in enumerate(lanes) if (items := lane.show(scene.selection))}
        if not shown:
            return Sheet()
        lead = scene.active if scene.active in shown else min(shown)
        run = lanes[lead].run
        assert run is not None
        own = {n: self._own_panels(scene, lanes[n], items) for n, items in shown.items()}
        panels, names = own[lead], [""]
        if len(lanes) > 1:
            settings = settings_of(type(run.experiment), self._catalog)
            names = lane_names(scene.recipes, settings, [lane.shot for lane in lanes])

            def table() -> View:
                figures = {n: lanes[n].figures(hurried) for n in shown}
                unrounded = [
                    key for lane in lanes if lane.run for key in lane.run.experiment.unrounded
                ]
                return overlay.figure_table(figures, names, run.experiment.headlines, unrounded)

            width = 0.85 + 0.24 * len(lanes)
            first = Panel(LANES, table, "Each on the same random draws.", width=width)
            panels = [first, *self._shared_panels(scene, own, names, lead)]
        notices = [(names[n], item) for n in shown for item in shown[n] if isinstance(item, Notice)]
        inspecting = scene.inspecting and run.replays
        inspection = lanes[lead].inspect(scene.selection) if inspecting else None
        if run.replays and all(panel.title != ALGORITHM for panel in panels):
            listing = partial(lanes[lead].listing, inspection, self._catalog)
            panels = _with_algorithm(scene, panels, Panel(ALGORITHM, listing, CAPTION, extra=True))
        sheet = Sheet(
            panels=self._drawn(scene, panels, everything=not run.replays),
            formula=next((item for item in shown[lead] if isinstance(item, Formula)), None),
            notices=tuple(f"{name}: {each.text}" if name else each.text for name, each in notices),
            inspection=inspection,
            has_event=lanes[lead].event_step(scene.selection) is not None,
            calm=all(notice.calm for _, notice in notices),
        )
        try:
            _typeset_ahead(sheet)
        except PLUGIN_ERRORS as error:
            lanes[lead].failure = Failure.of(error)
            return Sheet()
        return sheet

    def _own_panels(self, scene: Scene, lane: Lane, shown: Sequence[object]) -> list[Panel]:
        """The lane's panels, whose views are worked out at most once and never raise."""
        assert lane.run is not None
        recipe = replace(lane.recipe, params=lane.run.experiment.params, edits=())
        panels = [item for item in shown if isinstance(item, Panel)]
        if scene.sweep is not None:
            panels.insert(0, sweep.panel(recipe, scene.sweep, self._catalog))

        def view(panel: Panel) -> View:
            found = _view(panel)
            if not isinstance(found, Work):
                return found
            key = panel.title, recipe if found.key is None else found.key
            slow = self.slow_panels.find(key, found)
            self._progress.setdefault(panel.title, []).append(slow.progress)
            if panel.title not in scene.halted:
                self.slow_panels.wanted.append(slow)
            swept = scene.sweep if panel.title == sweep.TITLE else None
            return sweep.marked(slow.view, recipe, swept) if swept else slow.view

        return [replace(panel, view=cache(partial(view, panel))) for panel in panels]

    def _shared_panels(
        self, scene: Scene, own: Mapping[int, list[Panel]], names: Sequence[str], lead: int
    ) -> list[Panel]:
        """Plots first and rows of tiles last, with only as many open as stay legible."""
        by_title: dict[str, dict[int, Panel]] = {panel.title: {} for panel in own[lead]}
        for lane, panels in own.items():
            for panel in panels:
                by_title.setdefault(panel.title, {})[lane] = panel
        room = {"overlay": PLOTS_OPEN, "tiles": TILES_OPEN // len(own), "alone": 0}
        narrow: list[Panel] = []
        wide: list[Panel] = []
        for title, each in by_title.items():
            leader = lead if lead in each else min(each)
            panel = each[leader]
            sharing = self._sharing(scene, panel)
            if not panel.extra and scene.is_open(panel):
                room[sharing] -= 1

            def view(each: Mapping[int, Panel] = each, leader: int = leader) -> View:
                return overlay.combine({n: _view(p) for n, p in each.items()}, names, leader)

            tiled = sharing == "tiles"
            width = 0.9 * len(each) if tiled else panel.width
            extra = panel.extra or (room[sharing] < 0 and title != sweep.TITLE)
            (wide if tiled else narrow).append(replace(panel, view=view, width=width, extra=extra))
        return narrow + wide

    def _sharing(self, scene: Scene, panel: Panel) -> overlay.Sharing:
        """Found once, since it takes the view of a panel that may then stay closed."""
        key = scene.experiment, panel.title
        wanted = key not in self._sharings and scene.is_open(panel)
        if wanted and not isinstance(view := _view(panel), Message):
            self._sharings[key] = overlay.sharing(view)
        return self._sharings.get(key, "overlay")

    def _drawn(self, scene: Scene, panels: list[Panel], everything: bool) -> tuple[Drawn, ...]:
        views = {p.title: _view(p) for p in (panels if everything else scene.on_screen(panels))}

        def progress(title: str) -> float | None:
            shares = self._progress.get(title, [None])
            if title not in views or all(share is None for share in shares):
                return None
            return sum(1 if share is None else share for share in shares) / len(shares)

        return tuple(
            Drawn(
                p.title, p.caption, p.width, scene.is_open(p), views.get(p.title), progress(p.title)
            )
            for p in panels
        )


def _with_algorithm(scene: Scene, panels: list[Panel], algorithm: Panel) -> list[Panel]:
    if scene.is_open(algorithm):
        asked = [panel.title for panel in panels if scene.opened.get(panel.title)]
        usual = [panel.title for panel in panels if not panel.extra and panel.title not in asked]
        beside = (asked + usual)[:BESIDE_ALGORITHM]
        panels = [replace(panel, extra=panel.title not in beside) for panel in panels]
    return [*panels, algorithm]


def _view(panel: Panel) -> View:
    try:
        return panel.view if isinstance(panel.view, View) else panel.view()
    except PLUGIN_ERRORS as error:
        return Failed(f"This panel failed. {Failure.of(error).summary}")


def _typeset_ahead(sheet: Sheet) -> None:
    """Typesetting is slow the first time, so it is done here and not by the window."""
    for view in (sheet.formula, *(panel.view for panel in sheet.panels)):
        for term in view.terms if isinstance(view, Formula) else ():
            typeset(term.tex)


def rearranged(sheet: Sheet, scene: Scene) -> Sheet:
    """A sheet that has every view, as the scene's layout shows it."""
    panels = [Panel(p.title, Message(""), extra=not p.is_open) for p in sheet.panels]
    wanted = {panel.title for panel in scene.on_screen(panels)}
    drawn = (
        replace(old, is_open=scene.is_open(new), view=old.view if old.title in wanted else None)
        for old, new in zip(sheet.panels, panels, strict=True)
    )
    return replace(sheet, panels=tuple(drawn))
