"""A plugin small enough to reason about, for testing the host."""

import threading
from typing import ClassVar, Literal

import torch

from jumpscope.api import Axis, Experiment, InputError, Lines, Panel, Params, Plot, hookimpl, param
from jumpscope.engine.catalog import Catalog


class WalkParams(Params):
    drift: float = param(0.0, "Added at each step.", low=-5, high=5, live=True)
    steps: int = param(20, "How many.", low=1, high=10**6)
    fault: Literal["none", "refuse", "step", "show", "panel", "hang", "memory"] = param(
        "none", "A failure."
    )


class Walk(Experiment):
    id, name, title = "toy.walk", "Walk", "A random walk"
    Params = WalkParams
    pace = 100
    threads: ClassVar = set()

    def prepare(self):
        if self.params.fault == "refuse":
            raise InputError("this walk is refused", "fault")
        self.steps = self.params.steps

    def start(self):
        return torch.zeros(3, device=self.device)

    def step(self, state, index):
        self.threads.add(threading.current_thread().name)
        if self.params.fault == "step" and index == 5:
            raise RuntimeError("fell over")
        if self.params.fault == "memory":
            raise torch.OutOfMemoryError("CUDA out of memory")
        while self.params.fault == "hang" and index == 5:
            pass
        return state + self.params.drift + self.draws.normal("step", index, 3)

    def force(self, state, index, choice):
        return torch.full_like(state, choice["place"])

    def samples(self, state):
        return [repr(place) for place in state.tolist()]

    def report(self, state):
        return {"place": state.mean(), "exact_place": self.params.drift * self.steps}

    def show(self, state, selection):
        if self.params.fault == "show":
            raise SystemExit("no pictures")
        yield Panel("Places", Plot([Lines([0, 1, 2], state)], Axis("walker")))
        yield Panel("Lazy", lambda: 1 / 0 if self.params.fault == "panel" else Plot([]))


class Chain(Walk):
    id, name, kind, endless = "toy.chain", "Chain", "chain", True


class Plugin:
    @hookimpl
    def jumpscope_experiments(self):
        return [Walk, Chain]


def catalog():
    found = Catalog()
    found.add("toys", Plugin)
    return found
