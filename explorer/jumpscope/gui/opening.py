"""Files that are dropped on the window, or opened from the menu, go to the experiment they suit."""

from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from jumpscope.engine.catalog import Failure
from jumpscope.engine.matching import destination, match
from jumpscope.gui.editor import Editor


def open_file(editor: Editor, path: Path) -> None:
    player = editor.player

    def go(found: Future[tuple[str, Mapping[str, Any]]]) -> None:
        if error := found.exception():
            editor.refuse(Failure.of(error))
        else:
            _open_with(editor, *found.result())

    player.when_done(player.worker.submit(lambda _: match(path, player.catalog)), go)


def sample_trained(editor: Editor) -> None:
    """Save the model in training, and open the experiment that samples from it."""
    training = editor.player.experiment
    if training.opens:
        editor.trainer.save(lambda path: _open_with(editor, *destination(training, path)))


def _open_with(editor: Editor, experiment: str, settings: Mapping[str, Any]) -> None:
    editor.open(experiment)
    editor.load_preset(settings)
