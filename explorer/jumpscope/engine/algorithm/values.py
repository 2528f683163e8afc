"""What each line of a function set, for the inspected sample, in a few letters. Imports torch."""

import ast
import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from types import CodeType, FrameType
from typing import Any

import numpy as np
from torch import Tensor, strided

from jumpscope.engine.algorithm.listing import heading
from jumpscope.engine.inspection import LineRecorder
from jumpscope.kit.draws import Decision

SHORT_ROW, LONGEST_ROW, LONGEST_TEXT = 6, 12, 44
"""A short row is shown whole; so is a longer one with no place to show, if its text is short."""

Values = dict[str, Any]


class Tracer:
    """While it is entered, it notes what `code` sets at each of its `statements`.

    A name may be set twice, or in a branch that is not taken, so the final locals would not do.
    In a loop, the values are those of the turn that made the recorder's decision `number`.
    """

    def __init__(
        self,
        code: CodeType,
        statements: Mapping[int, ast.stmt],
        recorder: LineRecorder,
        number: int,
    ) -> None:
        self._code, self._statements = code, statements
        self._recorder, self._number = recorder, number
        self.values: dict[FrameType | None, dict[int, Values]] = defaultdict(dict)
        """For each call, by line."""

    def __enter__(self) -> "Tracer":
        self._outer = sys.gettrace()
        sys.settrace(self._call)
        return self

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._outer)

    def _call(self, frame: FrameType, event: str, arg: Any) -> Any:
        if frame.f_code is not self._code:
            return None
        values = self.values[frame]
        running = self._statements.get(self._code.co_firstlineno)
        furthest = 0

        def on_line(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal running, furthest
            following = self._statements.get(frame.f_lineno) if event == "line" else None
            if running is not None and following is not running:
                now = frame.f_locals
                for line, name in _set_by(running) if running.lineno > furthest else ():
                    if name in now:
                        values.setdefault(line, {})[name] = _kept(now[name])
                if len(self._recorder.decisions) > self._number:
                    furthest = max(furthest, running.lineno)
            running = following
            return on_line

        return on_line


def _set_by(statement: ast.stmt) -> Iterator[tuple[int, str]]:
    """Each name that it assigns, whole or in part, with its line; of a `def`, the arguments."""
    for node in ast.walk(statement):
        match node:
            case ast.arg(name) if isinstance(statement, ast.FunctionDef):
                pass
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), ctx=ast.Store()):
                pass
            case _:
                continue
        if node.lineno in heading(statement):
            yield node.lineno, name


def _kept(value: Any) -> Any:
    """A copy, if later lines could change it in place and it is not large."""
    if isinstance(value, Tensor | np.ndarray) and math.prod(value.shape) <= 2**20:
        return value.clone() if isinstance(value, Tensor) else value.copy()
    return value.copy() if type(value) is list else value


def described(
    values: Values, decisions: Sequence[Decision], number: int, cell: tuple[int, ...]
) -> str:
    """Arrays are indexed, in so many words, by the cell and by what was chosen for its row."""
    decision = decisions[number]
    rows, places = decision.outcome.shape[:1], {}
    for each in decisions[:number]:
        if cell and each.outcome.shape == rows and not each.accepts:
            places[each.weights.shape[-1]] = int(each.outcome[cell[0]])
    places |= dict(zip(decision.outcome.shape[1:], cell[1:], strict=True))
    if not decision.accepts:
        places.setdefault(decision.weights.shape[-1], int(decision.outcome[cell]))
    parts = []
    for name, value in values.items():
        if isinstance(value, Tensor | np.ndarray):
            parts.append(_array(name, value, cell[:1] if value.shape[:1] == rows else (), places))
        elif (text := _plain(value)) is not None:
            parts.append(f"{name} = {text}")
    return "   ".join(parts)


def _array(name: str, array: Any, index: tuple[int, ...], places: Mapping[int, int]) -> str:
    shape = tuple(array.shape)
    while math.prod(rest := shape[len(index) :]) > SHORT_ROW or len(rest) > 1:
        if rest[0] != 1 and rest[0] not in places:
            break
        index += (places.get(rest[0], 0),)
    is_dense = getattr(array, "layout", strided) == strided
    entries = array[index].tolist() if is_dense and math.prod(rest) <= LONGEST_ROW else None
    if (text := _plain(entries[0] if entries and rest == (1,) else entries)) is None:
        return f"{name}: {'×'.join(map(str, shape))}"
    return f"{name}{list(index) or ''} = {text}"


def _plain(value: Any) -> str | None:
    """Numbers, short text and short rows of them. Nothing else is asked to describe itself."""
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) is float:
        return f"{value:.3g}"
    if type(value) in (bool, int) or (type(value) is str and len(value) <= LONGEST_TEXT):
        return repr(value)
    if type(value) in (list, tuple) and len(value) <= LONGEST_ROW:
        entries = [None if type(each) in (list, tuple) else _plain(each) for each in value]
        text = f"[{', '.join(map(str, entries))}]"
        if None not in entries and (len(value) <= SHORT_ROW or len(text) <= LONGEST_TEXT):
            return text
    return None
