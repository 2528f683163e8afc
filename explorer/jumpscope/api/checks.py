"""What a plugin gives to `jumpscope check` and `jumpscope new`."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from jumpscope.api.experiment import Experiment


class Flaw(AssertionError):
    """Raised by a check. Say what is wrong, and where to look."""


@dataclass(frozen=True)
class Slot:
    """A variable part of an `experiment`, to which any plugin can add a `Choice`.

    `template` is a plugin file that adds one, with `$name` for its name. Each of `checks`, under
    what it shows to be true, takes a choice's value, and raises `Flaw` or returns a remark. A
    choice is also tried in the experiment.
    """

    name: str
    summary: str
    experiment: str
    _: KW_ONLY
    template: Path | None = None
    checks: Mapping[str, Callable[[Any], str | None]] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    """A `claim` about an experiment. `test` takes the experiment and a state, and raises `Flaw`.

    It is called at the end of a run under the defaults, and under each end of each setting.
    """

    experiment: type[Experiment[Any, Any]]
    claim: str
    test: Callable[[Any, Any], object]


@dataclass(frozen=True)
class Miniature:
    """Settings under which an experiment is quick, for the checks that run it many times."""

    experiment: type[Experiment[Any, Any]]
    settings: Mapping[str, Any]
