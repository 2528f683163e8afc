"""The menu bar, which is also where every key is bound."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction

from jumpscope.gui.opening import sample_trained
from jumpscope.gui.player import Player
from jumpscope.gui.widgets import add_action

if TYPE_CHECKING:
    from jumpscope.gui.window import Window

Entry = tuple[str, str, tuple[str, ...], Callable[[], object]]
"""A name, the menu's text, its keys and what it does."""

VIEWING = {"next", "previous", "restore", "theme", "larger", "smaller", "usual", "full"}
ALWAYS = {"open", "quit", *VIEWING}
"""The actions that need no open experiment."""
TRAINING = {"save", "sample"}
SAMPLING = {"why", "fork", "compare", "sweep", "lane", "drop"}


def is_available(action: str, player: Player) -> bool:
    if player.scene is None:
        return action in ALWAYS
    return action not in (SAMPLING if player.training else TRAINING)


def build_menus(window: "Window") -> dict[str, QAction]:
    player, editor, what_if = window.player, window.editor, window.what_if
    menus: dict[str, list[Entry]] = {
        "&File": [
            ("open", "Open data or a model…", ("Ctrl+O",), window.choose_file),
            ("save", "Save model", ("Ctrl+S",), editor.trainer.save),
            ("sample", "Sample from the model", ("Ctrl+Return",), lambda: sample_trained(editor)),
            ("quit", "Quit", ("Ctrl+Q",), window.close),
        ],
        "&Edit": [
            ("undo", "Undo", ("Ctrl+Z",), editor.undo),
            ("redo", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), editor.redo),
        ],
        "&Run": [
            ("play", "Play or pause", ("Space",), player.toggle),
            ("forward", "Step forward", ("Right",), lambda: player.step_by(1)),
            ("back", "Step back", ("Left",), lambda: player.step_by(-1)),
            ("leap", "Scrub forward", ("Shift+Right",), lambda: player.leap(1)),
            ("retreat", "Scrub back", ("Shift+Left",), lambda: player.leap(-1)),
            ("start", "Go to the start", ("Home",), lambda: player.seek(0)),
            ("end", "Go to the end", ("End",), lambda: player.seek(max(player.steps, player.step))),
            ("faster", "Faster", ("]",), lambda: player.shift_speed(1)),
            ("slower", "Slower", ("[",), lambda: player.shift_speed(-1)),
            ("restart", "Restart", ("R",), editor.restart),
            ("seed", "New seed", ("N",), editor.new_seed),
        ],
        "&Ask": [
            ("why", "Why this jump?", ("I",), what_if.toggle_inspector),
            ("fork", "Fork here", ("F",), what_if.fork),
            ("compare", "Compare…", ("C",), lambda: window.tools.offer_comparisons()),
            ("sweep", "Sweep…", ("S",), lambda: window.tools.offer_sweeps()),
            ("lane", "Next lane", ("L",), lambda: what_if.activate(editor.scene.active + 1)),
            ("drop", "Close this lane", ("Ctrl+W",), what_if.close_active),
        ],
        "&View": [
            ("next", "Next experiment", ("Ctrl+Down", "Ctrl+Tab"), lambda: window.cycle(1)),
            ("previous", "Previous experiment", ("Ctrl+Up",), lambda: window.cycle(-1)),
            ("restore", "Restore panels, or clear the selection", ("Esc",), window.back_out),
            ("theme", "Light or dark", ("T",), window.switch_theme),
            ("larger", "Larger", ("Ctrl++", "Ctrl+="), lambda: window.magnify(1)),
            ("smaller", "Smaller", ("Ctrl+-",), lambda: window.magnify(-1)),
            ("usual", "Usual size", ("Ctrl+0",), lambda: window.magnify(0)),
            ("full", "Full screen", ("F11",), window.toggle_full_screen),
        ],
    }
    actions = {}
    for title, entries in menus.items():
        menu = window.menuBar().addMenu(title)
        for name, text, keys, act in entries:
            actions[name] = add_action(menu, text, act, *keys)
    return actions
