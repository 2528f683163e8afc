"""Files that are dropped on the window, or opened from the menu, go to the experiment they suit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jumpscope.engine.matching import destination, match
from jumpscope.gui.editor import Editor


def open_file(editor: Editor, path: Path) -> None:
    player = editor.player
    matching = player.worker.submit(lambda _: match(path, player.catalog))
    editor.when_done(matching, lambda found: _open_with(editor, *found))


def sample_trained(editor: Editor) -> None:
    """Save the model in training, and open the experiment that samples from it."""
    training = editor.player.experiment
    if training.opens:
        editor.trainer.save(lambda path: _open_with(editor, *destination(training, path)))


def _open_with(editor: Editor, experiment: str, settings: Mapping[str, Any]) -> None:
    editor.open(experiment)
    editor.load_preset(settings)
