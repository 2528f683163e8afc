"""The moment on screen, held still for an export while the run plays on."""

from dataclasses import dataclass, replace

from jumpscope.api import InputError
from jumpscope.engine.export.darkroom import Darkroom, last_step
from jumpscope.engine.frames import Frame
from jumpscope.engine.scene import Scene
from jumpscope.gui.player import Player

MOST_STEPS = 10**9


@dataclass(frozen=True)
class Snapshot:
    """An animation runs to `last` by default, and can go no further than `most`."""

    frame: Frame
    darkroom: Darkroom
    last: int
    most: int
    training: bool
    title: str

    @classmethod
    def take(cls, player: Player, title: str = "") -> "Snapshot":
        frame, scene = player.frame, player.scene
        if frame is None or scene is None or not frame.sheet.panels:
            raise InputError("there is nothing on screen to export")
        # Training has one set of weights, which have already moved on to the new settings.
        if player.training and frame.scene.recipes != scene.recipes:
            raise InputError("the picture is still catching up; try again in a moment")
        frame = replace(frame, scene=replace(frame.scene, step=player.step))
        understudy = player.worker.submit(lambda studio: studio.understudy())
        darkroom = Darkroom(player.catalog, understudy.result, frame)
        if player.training:
            return cls(frame, darkroom, player.step, player.step, training=True, title=title)
        last = last_step(player.catalog, frame.scene, player.shots)
        most = max(last, MOST_STEPS) if player.endless else player.steps
        return cls(frame, darkroom, last, most, training=False, title=title)

    @property
    def scene(self) -> Scene:
        return self.frame.scene

    @property
    def panels(self) -> list[str]:
        return [panel.title for panel in self.frame.sheet.panels if panel.view is not None]
