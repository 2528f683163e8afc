"""The scenes that each change left behind."""

import time
from collections import deque
from collections.abc import Hashable

from jumpscope.engine.scene import Scene

DEPTH = 200
GESTURE_SECONDS = 0.7


class Undo:
    def __init__(self) -> None:
        self.past: deque[Scene] = deque(maxlen=DEPTH)
        self.future: deque[Scene] = deque(maxlen=DEPTH)
        self._gesture: tuple[Hashable, float] = None, 0.0

    def remember(self, scene: Scene, gesture: Hashable = None) -> None:
        """Note the scene before a change. Changes that follow closely in one `gesture` are one."""
        (last, when), now = self._gesture, time.monotonic()
        self._gesture = gesture, now
        if gesture is None or gesture != last or now - when > GESTURE_SECONDS:
            self.past.append(scene)
        self.future.clear()

    def peek(self, back: bool) -> Scene | None:
        """The scene that undo (`back`) or redo would bring."""
        source = self.past if back else self.future
        return source[-1] if source else None

    def move(self, present: Scene, back: bool) -> None:
        """Swap that scene for the present one, which goes on the other stack."""
        source, sink = (self.past, self.future) if back else (self.future, self.past)
        source.pop()
        sink.append(present)
        self._gesture = None, 0.0
