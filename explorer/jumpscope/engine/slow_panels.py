"""Pictures that take long, worked on a little at a time while the runs are at rest."""

from collections.abc import Hashable

from jumpscope.api import Message, View, Work
from jumpscope.engine.failure import Failure
from jumpscope.engine.frames import Failed

KEPT, KEPT_UNFINISHED = 24, 12


class SlowPanel:
    """`progress` is None once it is finished."""

    def __init__(self, work: Work) -> None:
        self._stages = iter(work.stages())
        self.view: View = Message("Working…")
        self.progress: float | None = 0.0

    def advance(self) -> None:
        try:
            self.progress, view = next(self._stages, (None, None))
        except BaseException as error:
            self.progress, view = None, Failed(Failure.caught(error).summary)
        self.view = view or self.view


class SlowPanels:
    def __init__(self) -> None:
        self._kept: dict[Hashable, SlowPanel] = {}
        self.wanted: list[SlowPanel] = []
        """Those on screen."""

    def find(self, key: Hashable, work: Work) -> SlowPanel:
        """The one under `key`, begun from `work` if there is none. The least recent are dropped."""
        slow = self._kept.pop(key, None) or SlowPanel(work)
        self._kept[key] = slow
        if len(self._kept) > KEPT:
            del self._kept[next(iter(self._kept))]
        unfinished = [key for key, each in self._kept.items() if each.progress is not None]
        for abandoned in unfinished[:-KEPT_UNFINISHED]:  # Each holds a whole run.
            del self._kept[abandoned]
        return slow

    def finished(self) -> "SlowPanels":
        """A copy that has only the finished ones."""
        done = SlowPanels()
        done._kept = {key: slow for key, slow in self._kept.items() if slow.progress is None}
        return done

    @property
    def pending(self) -> bool:
        return any(slow.progress is not None for slow in self.wanted)

    def advance(self) -> None:
        """Give the one that is furthest behind a turn."""
        unfinished = [slow for slow in self.wanted if slow.progress is not None]
        if unfinished:
            min(unfinished, key=lambda slow: slow.progress or 0).advance()
