"""Jumpscope: discrete generative samplers, each beside the exact answer."""

from typing import TYPE_CHECKING, Any

from jumpscope.errors import InputError

if TYPE_CHECKING:
    from jumpscope.engine.headless import Result, run
    from jumpscope.engine.replay import replay

__all__ = ["InputError", "Result", "replay", "run"]


def __getattr__(name: str) -> Any:
    # The engine loads on first use, which keeps `jumpscope --help` instant.
    if name in ("Result", "run"):
        from jumpscope.engine import headless

        return getattr(headless, name)
    if name == "replay":
        from jumpscope.engine.replay import replay

        return replay
    raise AttributeError(f"module 'jumpscope' has no attribute {name!r}")
