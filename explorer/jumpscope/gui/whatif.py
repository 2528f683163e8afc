"""Asking why and what if: selections, the inspector, lanes, forks and sweeps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from jumpscope.api import Params, Selection, Sweep
from jumpscope.api.selection import DECISION, after_click, selected_row, with_row
from jumpscope.engine import sweep as sweeps
from jumpscope.engine.failure import Failure
from jumpscope.engine.names import differing
from jumpscope.engine.recipe import Edit, Recipe
from jumpscope.engine.scene import MAX_LANES
from jumpscope.engine.settings import Setting
from jumpscope.gui.controls.numbers import slider_stops
from jumpscope.gui.editor import Editor


def values_to_compare(setting: Setting, value: Any) -> list[Any]:
    """The present value of a setting and the others worth trying, best first."""
    if setting.kind == "switch":
        return [value, not value]
    if setting.kind not in ("whole", "number"):
        named = setting.control.named() if setting.control.named else setting.choices
        return list(dict.fromkeys([value, *named]))
    factors = (1 / 4, 4, 1 / 16, 16) if setting.control.log else (2, 1 / 2, 3)
    stops = slider_stops(setting)
    near = [value * factor for factor in factors] if value else []
    near = [each for each in near if not stops or stops[0] <= each <= stops[-1]]
    near += stops[len(stops) // 4 :: len(stops) // 4 or 1]
    tidy = (round(each) if setting.kind == "whole" else float(f"{each:.2g}") for each in near)
    return list(dict.fromkeys([value, *tidy]))


class WhatIf(QObject):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, self._player = editor, editor.player
        self._clicked: Selection | None = None
        self._player.framed.connect(self._inspect_click)

    def select(self, picked: Selection) -> None:
        scene = self._editor.scene
        if sweeps.POINT not in picked:
            self._clicked = after_click(scene.selection, picked)
            self._player.amend(selection=self._clicked)
        elif scene.sweep and picked[sweeps.POINT] < len(scene.sweep.values):
            self._open_run({scene.sweep.setting: scene.sweep.values[picked[sweeps.POINT]]})

    def select_decision(self, number: int) -> None:
        self._player.amend(selection={**self._editor.scene.selection, DECISION: number})

    def move_sample(self, by: int, count: int) -> None:
        """Select the next or the previous of `count` samples."""
        selection = self._editor.scene.selection
        row = (min(selected_row(selection), count - 1) + by) % count
        self._player.amend(selection=with_row(selection, row))

    def toggle_inspector(self) -> None:
        self._player.amend(inspecting=not self._editor.scene.inspecting)

    def compare_setting(self, name: str) -> None:
        """Lanes over some values of a setting; or, if they are up, back to one lane."""
        editor = self._editor
        if name in differing(editor.scene.recipes):
            self.keep_active()
            return
        setting = editor.settings[name]
        frame, value = self._player.frame, getattr(editor.params, name)
        if value is None and frame is not None:
            value = frame.shots[frame.scene.active].resolved.get(name)
        values = values_to_compare(setting, value)
        values = [value for value in values if self._allows({name: value})][:MAX_LANES]
        if None not in values:
            values.sort(key=list(setting.choices).index if setting.choices else None)
        self.compare([{name: value} for value in values])

    def compare(self, lanes: Sequence[Mapping[str, Any]]) -> None:
        """A lane for each of these changes to the present settings."""
        editor = self._editor
        try:
            each = [editor.checked(settings, editor.params) for settings in lanes[:MAX_LANES]]
        except Exception as error:
            editor.refuse(Failure.of(error))
            return
        editor.refuse(None)
        active = each.index(editor.params) if editor.params in each else 0
        recipes = tuple(map(self._run_of, each))
        editor.rerun(recipes, editor.same_step(), active=active, **editor.usual_layout)

    def compare_with(self, settings: Mapping[str, Any]) -> None:
        """One more lane: the active one, with these settings throughout."""
        editor = self._editor
        try:
            recipe = editor.recipe.rewritten(partial(editor.checked, settings))
        except Exception as error:
            editor.refuse(Failure.of(error))
        else:
            self._add_lane(recipe, editor.same_step())

    def activate(self, lane: int) -> None:
        self._editor.refuse(None)
        self._player.amend(active=lane % len(self._editor.scene.recipes))

    def close_lane(self, lane: int) -> None:
        scene = self._editor.scene
        if recipes := scene.recipes[:lane] + scene.recipes[lane + 1 :]:
            active = max(scene.active - (lane <= scene.active), 0)
            self._editor.commit(recipes=recipes, active=active)

    def close_active(self) -> None:
        self.close_lane(self._editor.scene.active)

    def keep_active(self) -> None:
        self._editor.commit(recipes=(self._editor.recipe,), active=0)

    def fork(self) -> None:
        """A new lane that goes on from the present step, to be changed."""
        self._player.pause()
        self._add_lane(self._editor.recipe.forked(self._player.step), self._player.step)

    def fork_with(self, index: int, choice: Selection) -> None:
        """A new lane in which the step from `index` makes this choice."""
        recipe = self._editor.recipe.forked(index).edited(Edit(index, forced=choice))
        self._add_lane(recipe, max(self._player.step, index + 1))

    def force(self, choice: Selection) -> None:
        """Impose a choice on the active lane now. In its past, that makes a fork."""
        scene, step = self._editor.scene, self._player.step
        if step < self._player.furthest and scene.recipe.forked_at != step:
            self._add_lane(scene.recipe.forked(step).edited(Edit(step, forced=choice)), step)
            return
        recipes = list(scene.recipes)
        recipes[scene.active] = scene.recipe.edited(Edit(step, forced=choice))
        self._editor.commit(recipes=tuple(recipes), step=step)

    def start_sweep(self, sweep: Sweep) -> None:
        editor = self._editor
        try:
            recipes = editor.scene.recipes
            if sweep.settings or sweep.setting in differing(recipes):
                recipes = (self._run_of(editor.checked(sweep.settings, editor.params)),)
            sweeps.recipes(recipes[0], sweep, self._player.catalog)
        except Exception as error:
            editor.refuse(Failure.of(error))
            return
        editor.refuse(None)
        scene = editor.scene
        editor.commit(
            recipes=recipes,
            step=scene.step if recipes == scene.recipes else editor.same_step(),
            active=min(scene.active, len(recipes) - 1),
            sweep=sweep,
            opened={**scene.opened, sweeps.TITLE: True},
            maximised=None,
            halted=scene.halted - {sweeps.TITLE},
        )

    def has_room(self, purpose: str) -> bool:
        """Whether another lane fits. If not, the window says so."""
        full = len(self._editor.scene.recipes) == MAX_LANES
        advice = f"There is room for {MAX_LANES} lanes. Close one {purpose}."
        self._editor.refuse(Failure(advice) if full else None)
        return not full

    def _run_of(self, params: Params) -> Recipe:
        return replace(self._editor.recipe, params=params, edits=())

    def _allows(self, settings: Mapping[str, Any]) -> bool:
        try:
            self._editor.checked(settings, self._editor.params)
        except Exception:
            return False
        return True

    def _open_run(self, settings: Mapping[str, Any]) -> None:
        editor = self._editor
        try:
            each = [editor.checked(settings, recipe.params_at()) for recipe in editor.scene.recipes]
        except Exception as error:
            editor.refuse(Failure.of(error))
            return
        editor.refuse(None)
        editor.rerun(tuple(map(self._run_of, each)), 0, play=True)

    def _add_lane(self, recipe: Recipe, step: int) -> None:
        recipes = self._editor.scene.recipes
        if self.has_room("to fork"):
            self._editor.commit(recipes=(*recipes, recipe), active=len(recipes), step=step)

    def _inspect_click(self) -> None:
        """A click opens the inspector once the worker has said that it was on a jump."""
        frame = self._player.frame
        if frame and frame.scene.selection is self._clicked:
            self._clicked = None
            if frame.sheet.has_event:
                self._player.amend(inspecting=True)
