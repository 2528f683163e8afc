"""Between a slide and the screen, both ways."""

from dataclasses import replace
from typing import Any

from jumpscope.engine.lessons import Slide, capture
from jumpscope.engine.scene import END, Scene
from jumpscope.gui.editor import Editor
from jumpscope.gui.player import Player


def scene_of(slide: Slide, editor: Editor) -> Scene:
    """On the window's device, unless the slide names its own."""
    scene = slide.scene(editor.player.catalog)
    device = editor.device if slide.device == "auto" else slide.device
    return replace(scene, recipes=tuple(replace(each, device=device) for each in scene.recipes))


def show_scene(scene: Scene, editor: Editor, play: bool) -> bool:
    """False if the user would rather keep their unsaved training, which is then shown."""
    player = editor.player
    if player.catalog.experiment(scene.experiment).kind != "training":
        editor.jump(scene, play)
        return True
    editor.open(scene.experiment)
    present, reached = editor.recipe, editor.trainer.reached
    recipe = replace(scene.recipe, attempt=present.attempt, resumes=present.resumes)
    if reached and recipe.begins_as(present):  # It has been here before, and cannot be rewound.
        scene = replace(scene, recipes=(present,), step=max(scene.step, reached))
    elif editor.trainer.abandon():
        scene = replace(scene, recipes=(replace(scene.recipe, attempt=present.attempt + 1),))
    else:
        return False
    editor.jump(scene, play)
    return True


def as_seen(player: Player) -> Scene:
    """The scene, at the step that is on screen."""
    assert player.scene is not None
    if player.settled and player.at_end and player.experiment.kind == "finite":
        return replace(player.scene, step=END)
    arrived = player.shots and (player.playing or player.settled)
    return replace(player.scene, step=player.step) if arrived else player.scene


def snapshot(player: Player, **words: Any) -> Slide:
    scene = as_seen(player)
    panels = player.frame.sheet.panels if player.frame else ()
    titles = [panel.title for panel in panels if scene.opened.get(panel.title, panel.is_open)]
    return capture(scene, player.catalog, titles if panels else None, **words)
