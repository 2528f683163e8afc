"""Pictures that take long, worked on a little at a time while the runs are at rest."""

from collections.abc import Hashable

from jumpscope.api import Message, View, Work
from jumpscope.engine.catalog import PLUGIN_ERRORS, Failure
from jumpscope.engine.frames import Failed

KEPT, KEPT_UNFINISHED = 24, 12


class Chore:
    """`progress` is None once it is finished."""

    def __init__(self, work: Work) -> None:
        self._stages = iter(work.stages())
        self.view: View = Message("Working…")
        self.progress: float | None = 0.0

    def advance(self) -> None:
        try:
            self.progress, view = next(self._stages, (None, None))
        except PLUGIN_ERRORS as error:
            self.progress, view = None, Failed(Failure.of(error).summary)
        self.view = view or self.view


class Chores:
    def __init__(self) -> None:
        self._kept: dict[Hashable, Chore] = {}
        self.wanted: list[Chore] = []
        """Those on screen, in the order of their turns."""

    def find(self, key: Hashable, work: Work) -> Chore:
        chore = self._kept[key] = self._kept.pop(key) if key in self._kept else Chore(work)
        if len(self._kept) > KEPT:
            del self._kept[next(iter(self._kept))]
        unfinished = [key for key, each in self._kept.items() if each.progress is not None]
        for abandoned in unfinished[:-KEPT_UNFINISHED]:  # Each holds a whole run.
            del self._kept[abandoned]
        return chore

    def finished(self) -> "Chores":
        done = Chores()
        done._kept = {key: chore for key, chore in self._kept.items() if chore.progress is None}
        return done

    @property
    def pending(self) -> bool:
        return any(chore.progress is not None for chore in self.wanted)

    def advance(self) -> None:
        """Give the one that is furthest behind a turn."""
        unfinished = [chore for chore in self.wanted if chore.progress is not None]
        if unfinished:
            min(unfinished, key=lambda chore: chore.progress or 0).advance()
