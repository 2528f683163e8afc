"""Snapshots of a run, thinned evenly to stay within a fixed budget."""

import bisect
import dataclasses
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from typing import Any, Generic, TypeVar

import numpy as np

MAX_BYTES = 128 * 2**20
MAX_SNAPSHOTS, SPARED_BUDGETS = 2048, 3
RECENT = 2
"""How many of the latest additions are spared, since an edit or a step back starts from one."""

T = TypeVar("T")


class History(Generic[T]):
    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._max_bytes = max_bytes
        self._steps: list[int] = []
        self._snapshots: dict[int, tuple[T, dict[int, int]]] = {}
        self._holders: Counter[int] = Counter()
        self.shown: deque[int] = deque(maxlen=RECENT)
        """Steps that were lately on screen are spared too, since a pause goes back to one."""
        self.bytes = 0
        """The size of the arrays held, counting once those that snapshots share."""

    def __len__(self) -> int:
        return len(self._steps)

    def add(self, step: int, snapshot: T) -> None:
        if step in self._snapshots:
            self._drop(step)
        self._hold(step, snapshot, _arrays(snapshot))
        while self._is_too_full():
            self._drop(self._most_redundant())

    def _is_too_full(self) -> bool:
        """The two ends always stay, and the spared snapshots do unless they are very large."""
        if len(self) > 2 * RECENT + 2:
            return len(self) > MAX_SNAPSHOTS or self.bytes > self._max_bytes
        return len(self) > 2 and self.bytes > SPARED_BUDGETS * self._max_bytes

    def at_or_before(self, step: int) -> tuple[int, T] | None:
        place = bisect.bisect_right(self._steps, step)
        if place == 0:
            return None
        found = self._steps[place - 1]
        return found, self._snapshots[found][0]

    def before(self, step: int) -> "History[T]":
        """A history that shares this one's snapshots before `step`."""
        earlier: History[T] = History(self._max_bytes)
        for kept in self._steps[: bisect.bisect_left(self._steps, step)]:
            earlier._hold(kept, *self._snapshots[kept])
        return earlier

    def _hold(self, step: int, snapshot: T, arrays: dict[int, int]) -> None:
        bisect.insort(self._steps, step)
        self._snapshots[step] = snapshot, arrays
        self.bytes += sum(size for key, size in arrays.items() if key not in self._holders)
        self._holders.update(arrays.keys())

    def _drop(self, step: int) -> None:
        self._steps.remove(step)
        for key, size in self._snapshots.pop(step)[1].items():
            self._holders[key] -= 1
            if not self._holders[key]:
                del self._holders[key]
                self.bytes -= size

    def _most_redundant(self) -> int:
        """The inner snapshot whose loss leaves the shortest gap."""
        steps = np.array(self._steps)
        gaps = (steps[2:] - steps[:-2]).astype(float)
        gaps[np.isin(steps[1:-1], [*list(self._snapshots)[-RECENT:], *self.shown])] = np.inf
        return int(steps[1 + gaps.argmin()])


def leaves(state: Any) -> Iterator[Any]:
    """All that a state holds, through any nesting of mappings, lists, tuples and dataclasses."""
    pending = [state]
    while pending:
        item = pending.pop()
        if isinstance(item, list | tuple):
            pending += item
        elif isinstance(item, Mapping):
            pending += item.values()
        elif dataclasses.is_dataclass(item):
            pending += (getattr(item, spec.name) for spec in dataclasses.fields(item))
        else:
            yield item


def _arrays(snapshot: Any) -> dict[int, int]:
    """The bytes of each tensor or array inside it, by identity."""
    found: dict[int, int] = {}
    for item in leaves(snapshot):
        if hasattr(item, "untyped_storage"):
            storage = item.untyped_storage()
            found[storage.data_ptr()] = storage.nbytes()
        elif isinstance(item, np.ndarray):
            found[id(item)] = item.nbytes
    return found
