"""A training plugin small enough to start in a moment, and a sampler of what it saves."""

import os
import signal
from typing import ClassVar

import torch

from jumpscope.api import Experiment, Message, Panel, Params, hookimpl, param
from jumpscope.kit.reading import read_text
from jumpscope.kit.training import Training, TrainingParams
from jumpscope.kit.weights import Shelf, read_weights

SHELF = Shelf("line")


class FitParams(TrainingParams):
    data: str = param("ones", "Numbers.", named=lambda: ["ones"], file="Numbers (*)")
    steps: int = param(40, "How many.", low=1, high=10**9)
    scale: float = param(1.0, "Multiplies the data, in prepare.", live=True)
    pull: float | None = param(0.1, "Toward zero.")
    start_from: str | None = param(None, "A model.", named=SHELF.names, file="Models (*)")


class Fit(Training):
    id, title, Params, shelf = "toy.fit", "Fitting a mean", FitParams, SHELF
    opens = ("toy.use", "model")
    taken: ClassVar = []

    def prepare(self):
        super().prepare()
        names = [] if self.params.data == "ones" else self.params.data.split("|")
        words = " ".join(read_text(name, "data") for name in names).split() or ["1"]
        self.numbers = torch.tensor([float(word) for word in words]) * self.params.scale

    def build(self):
        return torch.nn.Linear(1, 1)

    def loss(self, network, index):
        self.taken.append(index)
        for name in os.environ.get(f"SIGNALS_AT_{index}", "").split():
            signal.raise_signal(signal.Signals[name])
        guess = network(self.draws.normal("inputs", index, 4, 1))
        return (guess - self.numbers.mean()).square().mean() + (self.params.pull or 0) * guess.sum()

    def held_out_loss(self, network):
        return float((network.bias - self.numbers.mean()).square())

    def config(self):
        return {"mean": float(self.numbers.mean())}

    def describe(self):
        return "A line."

    def report(self, state):
        return {"bias": float(state.best["bias"])}

    def show(self, state, selection):
        yield Panel("Mean", Message(f"{self.numbers.mean():g}"))


class UseParams(Params):
    model: str | None = param(None, "A line.", named=SHELF.names, file="Models (*)", live=True)


class Use(Experiment):
    id, name, title, Params, kind = "toy.use", "Use", "Using a line", UseParams, "chain"

    def prepare(self):
        self.steps, model = 5, self.params.model
        self.mean = model and read_weights(SHELF.find(model), SHELF.family)[0]["mean"]

    def start(self):
        return 0

    def step(self, state, index):
        return state + 1

    def report(self, state):
        return {}

    def show(self, state, selection):
        yield Panel("Mean", Message(f"{self.mean}"))


@hookimpl
def jumpscope_experiments():
    return [Use, Fit]
