"""What went wrong in a plugin, as text that names its file and line."""

import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from jumpscope.errors import InputError

PLUGIN_ERRORS = (Exception, SystemExit)
DEVICE_FULL = "The GPU ran out of memory. Ask for less, or use the device cpu."
_LIBRARIES = sys.stdlib_module_names | {
    *("jumpscope", "torch", "numpy", "scipy", "pydantic", "pluggy", "safetensors", "ziamath"),
    *("pyqtgraph", "pytest", "_pytest", "pytestqt", "__main__", ""),
}


class Interrupted(BaseException):
    """Raised inside code that the user stops. `except Exception` in a plugin lets it through."""


class Place(NamedTuple):
    file: Path
    line: int

    def __str__(self) -> str:
        return f"{self.file.name}, line {self.line}"


def _is_a_plugins(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__", "")).partition(".")[0]
    return package not in _LIBRARIES and not frame.f_code.co_filename.startswith("<")


def plugin_line(frame: FrameType | None) -> Place | None:
    """The innermost line of a live stack that is a plugin's, not a library's."""
    while frame is not None and not _is_a_plugins(frame):
        frame = frame.f_back
    return Place(Path(frame.f_code.co_filename), frame.f_lineno or 1) if frame else None


@dataclass(frozen=True)
class Failure:
    """An exception as text. `field` names the setting at fault; bad input has no `details`."""

    summary: str
    details: str = ""
    field: str | None = None
    place: Place | None = None
    device_full: bool = False
    options: tuple[str, ...] = ()

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, InputError):
            return cls(str(error), field=error.field, options=error.options)
        # Told by its name and words, since the window makes failures too and has no torch.
        if type(error).__name__ == "OutOfMemoryError" or "MPS backend out of memory" in str(error):
            return cls(DEVICE_FULL, device_full=True)
        trail = list(traceback.walk_tb(error.__traceback__))
        own = [depth for depth, (frame, _) in enumerate(trail) if _is_a_plugins(frame)]
        place, words = None, str(error).partition("\n")[0]
        if isinstance(error, SyntaxError) and error.filename:
            place, words = Place(Path(error.filename), error.lineno or 1), error.msg
            own = own or [len(trail)]
        elif own:
            frame, line = trail[own[-1]]
            place = Place(Path(frame.f_code.co_filename), line or frame.f_code.co_firstlineno)
        summary = ": ".join(filter(None, (type(error).__name__, words)))
        if isinstance(error, Interrupted):
            summary = "The plugin was still running"
        # The host's own frames, above the plugin's, would only bury them.
        lines = traceback.format_exception(error, limit=own[0] - len(trail) if own else None)
        return cls(f"{summary} ({place})" if place else summary, "".join(lines), place=place)
