"""A lesson as plain data. It needs no plugin until a slide is asked for its scene."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    StrictInt,
    field_validator,
    model_validator,
)

from jumpscope.api import InputError, Params, Sweep
from jumpscope.engine import sweep as sweeps
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure
from jumpscope.engine.lessons.values import Values, restored
from jumpscope.engine.recipe import Edit, Recipe
from jumpscope.engine.scene import END, MAX_LANES, Scene

FORMAT = 1
MAX_SLIDES, MAX_EDITS, MAX_STEP, MAX_SEED = 200, 2000, 10**9, 999_999
MAX_TITLE, MAX_WORDS = 200, 5000
"""In characters."""
TEXTS = {"title", "caption", "question", "answer", "notes"}
"""The fields of a slide that hold its words."""

Count = Annotated[StrictInt, Field(ge=0, le=MAX_STEP)]
Title = Annotated[str, Field(max_length=MAX_TITLE)]
Words = Annotated[str, Field(max_length=MAX_WORDS)]


class Record(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_by_name=True, defer_build=True
    )


class Change(Record):
    """At `step`, the lane takes `settings` over its own, or a `forced` choice; else it forks."""

    step: Count
    settings: Values | None = None
    forced: dict[str, Count] | None = None


class LaneRecord(Record):
    """One lane. Its `settings` lie over the slide's."""

    settings: Values = Field(default_factory=dict)
    changes: tuple[Change, ...] = Field(default=(), validation_alias="change", max_length=MAX_EDITS)


class SweepRecord(Record):
    """A sweep, as the slide's first panel."""

    setting: str
    values: tuple[float, ...]
    figure: str
    against: str | None = None
    seeds: Count = 5


class Slide(Record):
    """A scene with its words. `panels` are the ones open, and `active` counts lanes from 1.

    `controls` are the settings that stay within reach when it is presented.
    """

    title: Title = ""
    caption: Words = ""
    question: Words = ""
    answer: Words = ""
    notes: Words = ""
    controls: tuple[str, ...] = ()
    equation: bool = True
    play: bool = False
    experiment: str
    seed: Annotated[StrictInt, Field(ge=0, le=MAX_SEED)] = 0
    device: Literal["auto", "cpu"] = "auto"
    step: Count | Literal["end"] = 0
    panels: tuple[str, ...] | None = None
    maximised: str | None = None
    inspecting: bool = False
    active: Count = 1
    selection: dict[str, Count] = Field(default_factory=dict)
    settings: Values = Field(default_factory=dict)
    sweep: SweepRecord | None = None
    lanes: tuple[LaneRecord, ...] = Field(default=(), validation_alias="lane", max_length=MAX_LANES)
    _folder: Path | None = PrivateAttr(None)

    def model_post_init(self, context: Any) -> None:
        self._folder = context

    @field_validator("caption", "question", "answer", "notes")
    @classmethod
    def _trimmed(cls, words: str) -> str:
        return words.strip()

    @model_validator(mode="after")
    def _names_a_lane(self) -> Self:
        if not 1 <= self.active <= (count := len(self.lanes) or 1):
            raise ValueError(f"active must be a lane from 1 to {count}; got {self.active}")
        return self

    @property
    def folder(self) -> Path:
        """Where the files that it names are looked for."""
        return self._folder or Path()

    def all_settings(self) -> Iterator[Values]:
        """Its own, its lanes' and their changes'."""
        yield self.settings
        for lane in self.lanes:
            yield lane.settings
            yield from (change.settings for change in lane.changes if change.settings)

    def with_settings(self, rewrite: Callable[[Values], Values]) -> "Slide":
        """With each of `all_settings` rewritten."""

        def rewritten(record: Any, **parts: Any) -> Any:
            settings = record.settings and rewrite(record.settings)
            return record.model_copy(update={"settings": settings, **parts})

        lanes = (rewritten(n, changes=tuple(map(rewritten, n.changes))) for n in self.lanes)
        slide: Slide = rewritten(self, lanes=tuple(lanes))
        return slide

    def worded(self, **words: Any) -> "Slide":
        return Slide.model_validate(dict(self) | words, context=self._folder)

    def scene(self, catalog: Catalog) -> Scene:
        """An `InputError` if its plugin or its model is missing, or refuses its settings."""
        if self.experiment not in catalog.experiments:
            failed = "".join(f"; the plugin {name} failed to load" for name in catalog.failures)
            raise InputError(f"the plugin that brings {self.experiment} is missing{failed}")
        kind = catalog.experiment(self.experiment).kind
        if kind == "chain" and self.step == "end":
            raise InputError("a chain has no end, so its step must be a number")
        if kind == "training" and (len(self.lanes) > 1 or self.sweep):
            raise InputError("training has one lane, and cannot be swept")
        scene = Scene(
            tuple(self._recipe(lane, catalog) for lane in self.lanes or [LaneRecord()]),
            END if self.step == "end" else self.step,
            self.selection,
            dict.fromkeys(self.panels or (), True),
            self.maximised,
            self.active - 1,
            self.inspecting,
            curated=self.panels is not None,
        )
        if self.sweep is None:
            return scene
        plan = Sweep(**dict(self.sweep))
        sweeps.recipes(scene.recipe, plan, catalog)
        return replace(scene, sweep=plan)

    def _recipe(self, lane: LaneRecord, catalog: Catalog) -> Recipe:
        def params(changed: Values) -> Params:
            values, folder = self.settings | lane.settings | changed, self.folder
            try:
                return restored(values, folder, catalog.experiment(self.experiment), catalog)
            except PLUGIN_ERRORS as error:  # A plugin's validator may raise anything.
                raise InputError(Failure.of(error).summary) from error

        edits = (
            Edit(each.step, None if each.settings is None else params(each.settings), each.forced)
            for each in sorted(lane.changes, key=lambda change: change.step)
        )
        return Recipe(self.experiment, params({}), self.seed, self.device, tuple(edits))


class Lesson(Record):
    title: Title = "Untitled lesson"
    summary: Title = ""
    slides: tuple[Slide, ...] = Field(default=(), validation_alias="scene", max_length=MAX_SLIDES)

    def with_slides(self, slides: list[Slide]) -> "Lesson":
        if len(slides) > MAX_SLIDES:
            raise InputError(f"a lesson holds at most {MAX_SLIDES} scenes")
        return self.model_copy(update={"slides": tuple(slides)})

    def without_notes(self) -> "Lesson":
        return self.with_slides([slide.model_copy(update={"notes": ""}) for slide in self.slides])
