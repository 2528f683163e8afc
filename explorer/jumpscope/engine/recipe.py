"""A run as plain data: whoever holds the recipe can make the same run again."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from jumpscope.api import Params, Selection


@dataclass(frozen=True)
class Edit:
    """New settings, or a forced choice, taken by the state at `step`. With neither, a fork."""

    step: int
    params: Params | None = None
    forced: Selection | None = None

    @property
    def is_fork(self) -> bool:
        return self.params is None and self.forced is None


@dataclass(frozen=True)
class Recipe:
    """`params` hold from the start; `edits` are in the order of their steps.

    `attempt` tells apart training runs that are otherwise alike, since those cannot be rewound.
    Training that `resumes` begins where the kept run of that name stands.
    """

    experiment: str
    params: Params
    seed: int = 0
    device: str = "auto"
    edits: tuple[Edit, ...] = ()
    attempt: int = 0
    resumes: str | None = None

    @property
    def forked_at(self) -> int | None:
        return max((edit.step for edit in self.edits if edit.is_fork), default=None)

    @property
    def changes(self) -> tuple[Edit, ...]:
        return tuple(edit for edit in self.edits if not edit.is_fork)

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

    def forked(self, step: int) -> "Recipe":
        """The same run under a name of its own, which later changes can tell apart."""
        edits = sorted((*self.edits, Edit(step)), key=lambda edit: edit.step)
        return replace(self, edits=tuple(edits))

    def rewritten(self, change: Callable[[Params], Params], since: int | None = None) -> "Recipe":
        """With `change` made to the settings from step `since` on, or throughout."""
        first = 0 if since is None else since
        kept = [edit for edit in self.edits if edit.step < first or not edit.params]
        later = {e.step: e.params for e in self.edits if e.params and e.step >= first}
        if since is not None:
            later.setdefault(since, self.params_at(since))
        edits = sorted(kept + [Edit(s, change(p)) for s, p in later.items()], key=lambda e: e.step)
        params = change(self.params) if since is None else self.params
        return replace(self, params=params, edits=tuple(edits))

    def restarted(self) -> "Recipe":
        """The latest settings from the start, with no edits."""
        return replace(self, params=self.params_at(), edits=(), resumes=None)

    def begins_as(self, other: "Recipe") -> bool:
        return replace(self, edits=()) == replace(other, edits=())

    def parts_from(self, other: "Recipe") -> int | None:
        """The step from which the runs' edits differ; None if they begin apart, or never part."""
        if not self.begins_as(other):
            return None
        shared = 0
        for mine, theirs in zip(self.edits, other.edits, strict=False):
            if mine != theirs:
                break
            shared += 1
        return min((e.step for e in self.edits[shared:] + other.edits[shared:]), default=None)
