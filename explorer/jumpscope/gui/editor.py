"""Every change that the user can make to what runs: experiment, settings, seed and device."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from jumpscope.api import InputError, Params
from jumpscope.engine.choice_settings import dormant
from jumpscope.engine.failure import Failure
from jumpscope.engine.names import differing
from jumpscope.engine.recipe import Edit, Recipe
from jumpscope.engine.scene import END, Scene
from jumpscope.engine.settings import Setting, settings_of, validate
from jumpscope.engine.training.store import KeptRun
from jumpscope.gui.player import Player
from jumpscope.gui.trainer import Trainer
from jumpscope.gui.undo import Undo

T = TypeVar("T")

MAX_SEED = 999_999


class Editor(QObject):
    refused = Signal()
    """`refusal` has changed."""

    def __init__(self, player: Player, may_discard: Callable[[], bool]) -> None:
        """`may_discard` asks the user whether unsaved training may be thrown away."""
        super().__init__(player)
        self.player = player
        self.trainer = Trainer(player, may_discard)
        self.trainer.failed.connect(self.refuse)
        self.device = "auto"
        self.refusal: Failure | None = None
        self.draft: dict[str, Any] = {}
        """Refused values, kept since a change to another setting may make them right."""
        self._scenes: dict[str, Scene] = {}
        self.displaced: dict[str, Scene | None] = {}
        """How the user had each experiment before the first `jump` into it."""
        self._undo: dict[str, Undo] = defaultdict(Undo)

    @property
    def scene(self) -> Scene:
        assert self.player.scene is not None
        return self.player.scene

    @property
    def recipe(self) -> Recipe:
        return self.scene.recipe

    @property
    def params(self) -> Params:
        """The active lane's settings, as the form shows them."""
        return self._params_of(self.recipe)

    @property
    def settings(self) -> dict[str, Setting]:
        return settings_of(self.player.experiment, self.player.catalog)

    @property
    def history(self) -> Undo:
        return self._undo[self.scene.experiment]

    @property
    def unsaved(self) -> set[str]:
        return self.trainer.unsaved

    def open(self, experiment_id: str | None) -> None:
        """Go to an experiment, as it was left; a first visit plays it. None leaves them all."""
        player = self.player
        self._leave()
        if experiment_id is None:
            player.show(None)
            return
        experiment = player.catalog.experiment(experiment_id)
        player.playing = experiment_id not in self._scenes and experiment.kind != "training"
        fresh = Scene((Recipe(experiment_id, experiment.Params()),))
        scene = self._scenes.get(experiment_id, fresh)
        if not self.trainer.has_begun(experiment_id):
            recipes = tuple(replace(recipe, device=self.device) for recipe in scene.recipes)
            scene = replace(scene, recipes=recipes)
        player.show(scene)

    def jump(self, scene: Scene, play: bool = False) -> None:
        """Go to a scene that was made elsewhere. Undo brings back the one that it replaces."""
        self._leave()
        self.displaced.setdefault(scene.experiment, self._scenes.get(scene.experiment))
        if (replaced := self._scenes.get(scene.experiment, scene)) != scene:
            self._undo[scene.experiment].remember(replaced)
        self.player.playing = play
        self.player.show(scene)

    def resume(self, run: KeptRun) -> None:
        """Go on with training that was kept on disk."""
        try:
            recipe = run.recipe(self.player.catalog)
        except Exception as error:
            raise InputError(f"It cannot go on: {Failure.of(error).summary}") from error
        self.open(recipe.experiment)
        if self.trainer.abandon():
            recipe = replace(recipe, attempt=self.recipe.attempt + 1)
            self.player.playing = True
            self.player.show(Scene((recipe,), run.note.step))

    def restore_displaced(self) -> None:
        """Return every sampler that was jumped into to how the user had it."""
        showing = self.player.scene and self.scene.experiment
        self._leave()
        for key, scene in self.displaced.items():
            experiment = self.player.catalog.experiments.get(key)
            if experiment and experiment.kind != "training":
                self._scenes[key] = scene or Scene((Recipe(key, experiment.Params()),))
        self.displaced.clear()
        if showing:
            self.player.show(self._scenes[showing])

    @property
    def usual_layout(self) -> dict[str, Any]:
        """The changes that give a curated scene's choice of panels back to the experiment."""
        return {"curated": False, "opened": {}} if self.scene.curated else {}

    def rebase(self, carry: Callable[[Scene], Scene | None]) -> None:
        """Carry every scene over to reloaded plugins, without showing any. Undo starts afresh."""
        carried = {key: carry(scene) for key, scene in self._scenes.items()}
        self._scenes = {key: scene for key, scene in carried.items() if scene}
        self._undo.clear()
        self.displaced.clear()
        self.player.scene = self.player.scene and carry(self.player.scene)

    def commit(self, gesture: Hashable = None, **changes: Any) -> None:
        """Amend the scene in a way that can be undone."""
        if any(getattr(self.scene, name) != value for name, value in changes.items()):
            self.history.remember(self.scene, gesture)
        self.player.amend(**changes)

    def undo(self) -> None:
        self._move_in_history(back=True)

    def redo(self) -> None:
        self._move_in_history(back=False)

    def checked(self, settings: Mapping[str, Any], base: Params | None = None) -> Params:
        """`settings` over `base`, or over the defaults. A plugin's validator may raise anything."""
        experiment, catalog, kept = self.player.experiment, self.player.catalog, dict(base or {})
        params = validate(experiment, {**kept, **settings}, catalog)
        # A newly chosen function's own settings begin at its defaults.
        if base and (woken := dormant(base, catalog.slots) - dormant(params, catalog.slots)):
            kept = {name: value for name, value in kept.items() if name not in woken}
            return validate(experiment, {**kept, **settings}, catalog)
        return params

    def refuse(self, failure: Failure | None, draft: dict[str, Any] | None = None) -> None:
        self.refusal, self.draft = failure, draft or {}
        self.refused.emit()

    def when_done(self, job: Future[T], then: Callable[[T], None]) -> None:
        """Give `then` the result of a job on the worker, or show why there is none."""

        def finish(_: Future[T]) -> None:
            if error := job.exception():
                self.refuse(Failure.of(error))
            else:
                then(job.result())

        self.player.when_done(job, finish)

    def change(self, name: str, value: Any) -> None:
        draft = self.draft | {name: value}
        if self.apply(draft) or (len(draft) > 1 and self.apply({name: value})):
            return
        assert self.refusal is not None
        self.refuse(replace(self.refusal, field=self.refusal.field or name), draft)

    def change_entry(self, name: str, index: int, value: float) -> None:
        entries = list(getattr(self.params, name))
        entries[index] = value
        self.change(name, tuple(entries))

    def apply(self, settings: Mapping[str, Any]) -> bool:
        """Change a fork alone, and so a setting that sets the lanes apart; else every lane."""
        scene = self.scene
        alone = self.recipe.forked_at is not None or settings.keys() & differing(scene.recipes)
        try:
            wanted = self.checked(settings, self.params)
            changes = {n: value for n, value in wanted if value != getattr(self.params, n)}
            recipes = tuple(
                self._changed(recipe, changes) if lane == scene.active or not alone else recipe
                for lane, recipe in enumerate(scene.recipes)
            )
        except Exception as error:
            self.refuse(Failure.of(error))
            return False
        self.refuse(None)
        if not changes:
            self.player.amend()
        elif self._applies_from_now(changes):
            self.commit(tuple(changes), recipes=recipes, step=self._present_step())
        else:
            self.rerun(recipes, self.same_step(), gesture=tuple(changes))
        return True

    def load_preset(self, settings: Mapping[str, Any]) -> None:
        try:
            recipe = replace(self.recipe, params=self.checked(settings), edits=())
        except Exception as error:
            self.refuse(Failure.of(error))
        else:
            self.refuse(None)
            self.rerun((recipe,), 0, play=True, active=0, sweep=None, **self.usual_layout)

    def restart(self) -> None:
        self.rerun(self._restarted(), 0, play=True)

    def set_seed(self, seed: int) -> None:
        self.rerun(self._restarted(seed=seed), self.same_step())

    def new_seed(self) -> None:
        self.rerun(self._restarted(seed=(self.recipe.seed + 1) % (MAX_SEED + 1)), 0, play=True)

    def set_device(self, device: str) -> None:
        if self.rerun(self._restarted(device=device), self.same_step()):
            self.device = device

    def same_step(self) -> int:
        """Where to pick up a run that has to be worked out again."""
        player = self.player
        if player.experiment.kind == "finite":
            return END if player.at_end and self.scene.step >= player.step else self.scene.step
        return 0 if player.training or player.playing else min(player.step, player.steps)

    def rerun(
        self,
        recipes: tuple[Recipe, ...],
        step: int,
        play: bool = False,
        gesture: Hashable = None,
        **changes: Any,
    ) -> bool:
        """Run other recipes, unless that would lose training that the user wants to keep."""
        if self.player.training:
            if not self.trainer.abandon():
                return False
            recipes = (replace(recipes[0].restarted(), attempt=self.recipe.attempt + 1),)
        self.player.playing |= play and not self.player.training
        self.commit(gesture, recipes=recipes, step=step, from_lesson=False, **changes)
        return True

    def _leave(self) -> None:
        if self.player.scene is not None:
            if self.player.playing:  # Else asking for the scene again might only hang again.
                self.player.pause()
            self._scenes[self.scene.experiment] = replace(self.scene, from_lesson=False)
        self.refuse(None)

    def _params_of(self, recipe: Recipe) -> Params:
        latest = self.player.training or recipe.forked_at is not None
        return recipe.params_at(None if latest else self.scene.step)

    def _present_step(self) -> int:
        shown = min(self.scene.step, self.player.step) if self.player.shots else self.scene.step
        return max(shown, self.trainer.reached)

    def _is_live(self, changes: Mapping[str, Any]) -> bool:
        return all(self.settings[name].control.live for name in changes)

    def _applies_from_now(self, changes: Mapping[str, Any]) -> bool:
        return (
            self._is_live(changes)
            and self.player.experiment.kind != "finite"
            and self._present_step() > 0
        )

    def _changed(self, recipe: Recipe, changes: Mapping[str, Any]) -> Recipe:
        def change(params: Params) -> Params:
            return self.checked(changes, params)

        if self._applies_from_now(changes):
            step = max(self._present_step(), recipe.forked_at or 0)
            return recipe.edited(Edit(step, change(self._params_of(recipe))))
        if recipe.forked_at is None:
            return replace(recipe, params=change(self._params_of(recipe)), edits=())
        return recipe.rewritten(change, recipe.forked_at if self._is_live(changes) else None)

    def _restarted(self, **changes: Any) -> tuple[Recipe, ...]:
        """Where there are forks, the edits are what is being compared, so they stay."""
        recipes = self.scene.recipes
        forked = any(recipe.forked_at is not None for recipe in recipes)
        return tuple(replace(r if forked else r.restarted(), **changes) for r in recipes)

    def _move_in_history(self, back: bool) -> None:
        present, scene = self.scene, self.history.peek(back)
        if scene is not None and self.player.training:
            scene = self.trainer.reconcile(scene)
        if scene is None:
            return
        self.history.move(present, back)
        self.refuse(None)
        self.player.playing = False
        self.player.show(replace(scene, selection=present.selection, from_lesson=False))
