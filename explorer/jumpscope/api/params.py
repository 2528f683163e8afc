"""An experiment's settings. The form and the command line are both built from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Params(BaseModel):
    """Subclass this with one field a setting, each with a default.

    A field is a bool, int, float, str, Literal of strings or tuple of floats; a number or a string
    may also allow None. A rule across fields is a pydantic validator that raises `InputError`.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Control:
    """What `param` knows of a field beyond its type and bounds."""

    label: str = ""
    advanced: bool = False
    when: Callable[[Any], bool] | None = None
    live: bool = False
    log: bool = False
    slider: tuple[float, float] | None = None
    slot: str | None = None
    named: Callable[[], Sequence[str]] | None = None
    file: str | None = None
    unset: str = "auto"
    editor: str | None = None
    examples: Sequence[str] = ()


def controls_of(params: Params) -> dict[str, Control]:
    return {
        name: next((item for item in field.metadata if isinstance(item, Control)), Control())
        for name, field in type(params).model_fields.items()
    }


def param(
    default: Any, help: str, *, low: float | None = None, high: float | None = None, **control: Any
) -> Any:
    """Declare a field of `Params`.

    Args:
        default: The value when none is given.
        help: One sentence, for the tooltip and `jumpscope list`.
        low, high: The inclusive limits of a number.
        label: Its name in the form, if not the field's.
        advanced: Fold it away.
        when: Given the current `Params`, whether it applies; it is hidden if not.
        live: It can change in mid-run, by `Experiment.adopt`: in a chain, in training or in a fork.
        log: Give the slider a logarithmic scale.
        slider: The slider's range, if narrower than the limits.
        slot: The value names a `Choice` in this slot.
        named: Lists names to offer in a menu, beside any path.
        file: The value may be a path; this is the file dialog's filter, as "Weights (*.pt)".
        unset: What None means, in a word or two.
        editor: A special control: "template" edits text with holes, above the panels.
        examples: What that editor offers, with the holes written out: "the [cat] sat".
    """
    field: Any = Field(default, description=help, ge=low, le=high)
    field.metadata.append(Control(**control))
    return field
