"""A run as plain data: whoever holds the recipe can make the same run again."""

from dataclasses import dataclass, replace

from jumpscope.api import Params, Selection


@dataclass(frozen=True)
class Edit:
    """New settings, or a forced choice, taken by the state at `step`."""

    step: int
    params: Params | None = None
    forced: Selection | None = None


@dataclass(frozen=True)
class Recipe:
    """`params` hold from the start; `edits` are in the order of their steps.

    `attempt` tells apart training runs that are otherwise alike, since those cannot be rewound.
    """

    experiment: str
    params: Params
    seed: int = 0
    device: str = "auto"
    edits: tuple[Edit, ...] = ()
    attempt: int = 0

    def params_at(self, step: int | None = None) -> Params:
        """The settings in force at `step`, or after every edit."""
        changes = [e.params for e in self.edits if e.params and (step is None or e.step <= step)]
        return changes[-1] if changes else self.params

    def edited(self, edit: Edit) -> "Recipe":
        """With `edit` made, and what it overtakes dropped."""
        kept = [earlier for earlier in self.edits if earlier.step <= edit.step]
        if edit.params and kept and kept[-1].step == edit.step and kept[-1].params:
            kept.pop()
        return replace(self, edits=(*kept, edit))

    def restarted(self) -> "Recipe":
        """The latest settings from the start, with no edits."""
        return replace(self, params=self.params_at(), edits=())

    def parts_from(self, other: "Recipe") -> int | None:
        """The step from which the two runs' edits differ; None if they differ from the outset."""
        if replace(self, edits=()) != replace(other, edits=()):
            return None
        shared = 0
        for mine, theirs in zip(self.edits, other.edits, strict=False):
            if mine != theirs:
                break
            shared += 1
        return min((e.step for e in self.edits[shared:] + other.edits[shared:]), default=None)
