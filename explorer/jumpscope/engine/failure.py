"""What went wrong in a plugin, as text that names its file and line."""

import sys
import threading
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from jumpscope.errors import InputError

PLUGIN_ERRORS = (Exception, SystemExit)
DEVICE_FULL = "The GPU ran out of memory. Ask for less, or use the device cpu."
STILL_RUNNING = "The plugin was still running"
_LIBRARIES = sys.stdlib_module_names | {
    *("jumpscope", "torch", "numpy", "scipy", "pydantic", "pluggy", "safetensors", "ziamath"),
    *("pyqtgraph", "pytest", "_pytest", "pytestqt", "__main__", ""),
}


class Interrupted(BaseException):
    """Raised inside code that the user stops. `except Exception` in a plugin lets it through."""


class Dismissed(BaseException):
    """Raised inside a thread that is to end, and leave everything as it is."""


class Place(NamedTuple):
    file: Path
    line: int

    @classmethod
    def of(cls, frame: FrameType) -> "Place":
        return cls(Path(frame.f_code.co_filename), frame.f_lineno or 1)

    def __str__(self) -> str:
        return f"{self.file.name}, line {self.line}"


def _is_a_plugins(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__", "")).partition(".")[0]
    return package not in _LIBRARIES and not frame.f_code.co_filename.startswith("<")


def plugin_frames(frame: FrameType | None) -> list[FrameType]:
    """Those of a live stack that are a plugin's, not a library's, the innermost first."""
    stack = traceback.walk_stack(frame) if frame else ()
    return [each for each, _ in stack if _is_a_plugins(each)]


def plugin_line(frame: FrameType | None) -> Place | None:
    return next(map(Place.of, plugin_frames(frame)), None)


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
    def caught(cls, error: BaseException) -> "Failure":
        """Of whatever a plugin raised. The user's own Stop or Ctrl+C is raised again."""
        on_main = threading.current_thread() is threading.main_thread()
        from_keys = on_main and isinstance(error, KeyboardInterrupt)
        if from_keys or isinstance(error, Interrupted | Dismissed):
            raise error
        return cls.of(error)

    @classmethod
    def of_running(cls, frame: FrameType | None) -> "Failure":
        """Of a live stack that does not come back."""
        if not (own := plugin_frames(frame)):
            return cls(STILL_RUNNING)
        lines = (line for each in reversed(own) for line in traceback.format_stack(each, 1))
        place = Place.of(own[0])
        return cls(f"{STILL_RUNNING} ({place})", "".join(lines), place=place)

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
            summary = STILL_RUNNING
        # The host's own frames, above the plugin's, would only bury them.
        lines = traceback.format_exception(error, limit=own[0] - len(trail) if own else None)
        return cls(f"{summary} ({place})" if place else summary, "".join(lines), place=place)
