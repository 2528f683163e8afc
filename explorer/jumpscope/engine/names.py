"""What to call each lane: whatever sets it apart from the others."""

import os
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from jumpscope.api import Colour
from jumpscope.engine.frames import Shot
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.settings import Setting, spell

LANE_COLOURS: tuple[Colour, ...] = ("accent", "sky", "pink", "olive")
LONGEST_VALUE = 16


def differing(recipes: Sequence[Recipe]) -> list[str]:
    """The settings on which the lanes end up disagreeing."""
    first, *others = (recipe.params_at() for recipe in recipes)
    return [name for name, value in first if any(getattr(o, name) != value for o in others)]


def _phrase(setting: Setting, value: Any, rivals: Sequence[Any]) -> str:
    if setting.kind == "switch" and value is not None:
        return f"{setting.label} {'on' if value else 'off'}"
    text = setting.control.unset if value is None else spell(value)
    if setting.control.file:
        text = PurePath(text).stem
    elif setting.kind == "text":  # Skip most of what every lane's text begins with.
        shared = len(os.path.commonprefix(list(map(spell, rivals))))  # noqa: RUF071  (not paths)
        text = f"…{text[shared - 4 :]}" if shared > LONGEST_VALUE // 2 else text
    if len(text) > LONGEST_VALUE:
        text = text[: LONGEST_VALUE - 1] + "…"
    return text if setting.kind in ("choice", "text") else f"{setting.name} {text}"


def _rounded(value: float) -> float:
    return int(value) if value.is_integer() else float(f"{value:.3g}")


def lane_names(
    recipes: Sequence[Recipe], settings: Mapping[str, Setting], shots: Sequence[Shot] = ()
) -> list[str]:
    """With the lanes' `shots`, a setting that is left to the experiment goes by its value."""
    varied = [settings[name] for name in differing(recipes)]
    values = {s.name: [getattr(r.params_at(), s.name) for r in recipes] for s in varied}
    names: list[str] = []
    for number, recipe in enumerate(recipes, 1):
        params = recipe.params_at()
        resolved = shots[number - 1].resolved if shots else {}
        own = {name: _rounded(value) for name, value in resolved.items()}
        own |= {name: value for name, value in params if value is not None}
        parts = [_phrase(s, own.get(s.name), values[s.name]) for s in varied if s.applies(params)]
        if recipe.forked_at is not None:
            forced = any(e.forced and e.step >= recipe.forked_at for e in recipe.edits)
            at = recipe.forked_at
            parts.append(f"step {at + 1:,} forced" if forced else f"fork at {at:,}")
        name = ", ".join(parts) or "original"
        names.append(f"{name} ({number})" if name in names else name)
    return names
