"""Checks of what scrubbing, lanes and other devices rely on. Each raises `Flaw`."""

import math
import pickle
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch

from jumpscope.api import Check, Flaw, InputError, View
from jumpscope.engine.checking import watchers
from jumpscope.engine.checking.rehearsal import Rehearsal, fingerprint, length, views
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure, Place
from jumpscope.engine.history import leaves
from jumpscope.engine.settings import Setting, spell

Draw = Callable[[View], str | None]
"""Draws a view, and says what went wrong if anything did."""

LARGEST_COUNT = 64
"""A whole number's upper end is tried only up to this: beyond, it is a size, and only slower."""


def _at(place: Place | None) -> str:
    return f"{place}," if place else "Some line"


def runs(rehearsal: Rehearsal) -> None:
    experiment, state = rehearsal.run()
    if state is None:
        raise Flaw("The state is None. start and step must each return the new state.")
    report = experiment.report(state)
    if not isinstance(report, dict):
        raise Flaw(f"report must return a dict of numbers, and it returned {report!r:.40}.")
    for name, value in report.items():
        try:
            float(value)
        except (TypeError, ValueError, RuntimeError):
            raise Flaw(f"The report's {name!r} is not one number. Take its mean?") from None
    if not all(isinstance(sample, str) for sample in experiment.samples(state)):
        raise Flaw("samples must return a list of strings.")


def leaves_global_generators_alone(rehearsal: Rehearsal) -> None:
    def other_generators() -> dict[str, bytes]:
        states = {"numpy.random": np.random.get_state(), "Python's random": random.getstate()}
        return {name: pickle.dumps(state) for name, state in states.items()}

    before = other_generators()
    watcher = watchers.GlobalDraws()
    rehearsal.run()
    advice = (
        "so the run cannot be replayed, and lanes do not share their draws. Use "
        'draws.uniform("a name", index, *shape), or generator=draws.generator("a name", index). '
        "If it is a network's dropout, call its eval()."
    )
    if watcher.moved():
        with watchers.GlobalDraws() as watcher:
            rehearsal.run()
        if watcher.place or watcher.moved():
            raise Flaw(f"{_at(watcher.place)} draws from torch's global generator, {advice}")
    for name, state in other_generators().items():
        if state != before[name]:
            raise Flaw(f"It draws from {name}, {advice}")


def replays(rehearsal: Rehearsal) -> None:
    experiment, whole = rehearsal.run()
    again = rehearsal.build()
    state, rewinds = again.start(), again.kind != "training"
    for index in range(length(again)):
        before, digest = state, fingerprint(state)
        state = again.advance(before, index, 1)
        if rewinds and fingerprint(before) != digest:
            raise Flaw(
                f"Step {index} changes the state that it is given, which the timeline keeps to go "
                "back to. Look for x += ..., x[...] = ... or a method ending in _, and clone first."
            )
        if rewinds and index == 1:
            repeated = again.advance(before, index, 1)
            if _outcome(again, repeated) != _outcome(again, state):
                raise Flaw(
                    "The same step from the same state gave two results. Take all randomness from "
                    "draws, and keep what changes in the state, not on self."
                )
    if _outcome(experiment, whole) != _outcome(again, state):
        raise Flaw(
            "Two runs from seed 0 differ, one taken whole and one a step at a time. Take all "
            "randomness from draws, by the step's index, and load any network's weights."
        )


def _outcome(experiment: Any, state: Any) -> object:
    return experiment.samples(state) or fingerprint(state)


def places_its_tensors(rehearsal: Rehearsal) -> None:
    """With `meta` as the default device, a tensor that was not placed fails as on a GPU."""
    watcher = watchers.StrayTensors()
    try:
        with watcher, torch.device("meta"):
            experiment, state = rehearsal.run()
            experiment.report(state)
            list(views(experiment, state))
        strayed = any(getattr(item, "is_meta", False) for item in leaves(state))
    except PLUGIN_ERRORS:
        if watcher.place is None:
            return  # Not for a device's sake, so another check reports it.
        strayed = True
    if strayed:
        raise Flaw(
            f"{_at(watcher.place)} makes a tensor without saying on which device, and would fail "
            "on a GPU. Add device=self.device, or device=x.device for a tensor x that it passes."
        )


def extreme_cases(
    rehearsal: Rehearsal, only: Sequence[str] | None
) -> Iterator[tuple[str, Rehearsal]]:
    """The rehearsal as it is, and with each setting that applies at each end of its range."""
    yield "the defaults", rehearsal
    params = rehearsal.build().params
    for name, setting in rehearsal.fields.items():
        if setting.applies(params) and (only is None or name in only):
            for value in _extremes(setting):
                if value != getattr(params, name):
                    yield f"{name}={spell(value)}", rehearsal.changed(**{name: value})


def _extremes(setting: Setting) -> list[Any]:
    if setting.kind == "switch":
        return [False, True]
    if setting.kind == "choice":
        return [] if setting.control.slot else list(setting.choices)
    first, last = setting.control.slider or (None, None)
    low = first if setting.low is None else setting.low
    high = last if setting.high is None else setting.high
    if setting.kind == "whole":
        return [int(end) for end in (low, high) if end is not None and end <= LARGEST_COUNT]
    return [end for end in (low, high) if end is not None and setting.kind == "number"]


def stays_finite(rehearsal: Rehearsal, tracing: bool = False) -> None:
    """A tensor may hold NaN on purpose, for "not known"; one that arithmetic made is a mistake."""
    with watchers.NaNs(tracing) as watcher:
        experiment, state = rehearsal.run()
    advice = "Look for 0 / 0, inf - inf or 0 * inf, and work with logarithms."
    if isinstance(state, np.ndarray | float) and np.any(state != state):
        raise Flaw(f"The state holds a NaN. {advice}")
    kept = any(isinstance(item, torch.Tensor) and watchers.has_nan(item) for item in leaves(state))
    if (watcher.compared or kept) and not tracing:
        stays_finite(rehearsal, tracing=True)
    elif watcher.made and watcher.compared:
        use = f"on which {watcher.compared}, then decides"
        raise Flaw(f"{_at(watcher.made)} makes a NaN, {use}. {advice}")
    elif watcher.made and kept:
        raise Flaw(f"{_at(watcher.made)} makes a NaN, which ends up in the state. {advice}")
    if experiment.kind == "training":  # Its report is a whole examination, too slow to repeat.
        return
    if unknown := [name for name, value in experiment.report(state).items() if math.isnan(value)]:
        with watchers.NaNs(tracing=True) as watcher:
            experiment.report(state)
        if watcher.made:
            use = f"and the report's {unknown[0]} is one"
            raise Flaw(f"{_at(watcher.made)} makes a NaN, {use}. {advice}")


def in_every_case(
    cases: Sequence[tuple[str, Rehearsal]], test: Callable[[Rehearsal], object]
) -> str:
    """Try each case. Settings that the experiment refuses, as it may, are passed over."""
    tried = 0
    for name, case in cases:
        try:
            test(case)
        except InputError:
            continue
        except Flaw as flaw:
            raise Flaw(f"With {name}: {flaw}") from None
        except PLUGIN_ERRORS as error:
            advice = "Mend it, narrow the setting's range, or raise InputError in prepare."
            raise Flaw(f"With {name}: {Failure.of(error).summary}. {advice}") from None
        tried += 1
    return f"{tried} case{'s' * (tried != 1)}"


def passes(check: Check, rehearsal: Rehearsal) -> None:
    check.test(*rehearsal.run())


def draws_every_view(rehearsal: Rehearsal, draw: Draw | None, thorough: bool) -> str:
    """If `thorough`, at the start as well as the end, and the panels that begin closed too."""
    experiment, last = rehearsal.run()
    moments = {"start": rehearsal.build().start()} if thorough else {}
    titles = set()
    for when, state in (moments | {"end": last}).items():
        for title, view in views(experiment, state, extras=thorough):
            titles.add(title)
            if draw and (fault := draw(view)):
                raise Flaw(
                    f"At the {when} of the run, {title!r} cannot be drawn: {fault}. Compare the "
                    f"shapes of its arrays with those in help({type(view).__name__})."
                )
    count = f"{len(titles)} view{'s' * (len(titles) != 1)}"
    return count if draw else f"{count} made, but not drawn, for want of Qt"
