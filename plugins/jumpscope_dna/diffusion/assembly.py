"""Everything that decides the law of the samples, in a form whose parts can be swapped."""

from dataclasses import dataclass

from jumpscope.api import InputError
from jumpscope.kit.draws import Draws
from jumpscope_dna.diffusion.guidance import Guide, Rule
from jumpscope_dna.diffusion.model import Model
from jumpscope_dna.diffusion.networks import Exact, Learned, Networks
from jumpscope_dna.diffusion.params import GuidanceParams
from jumpscope_dna.diffusion.samplers import Euler, Events, Sampler
from jumpscope_dna.diffusion.smc import SMC


@dataclass(frozen=True)
class Assembly:
    model: Model
    target: str
    classifier: str
    learned_denoiser: bool
    learned_h: bool
    rule: Rule
    gamma: float
    method: str
    grid: int
    count: int

    @classmethod
    def of(cls, params: GuidanceParams, model: Model, target: str, rule: Rule) -> "Assembly":
        learned = params.networks == "learned"
        if model.lacks and not learned:
            message = f"the true networks need this model's training sequences, but {model.lacks}"
            raise InputError(message, "networks", ["learned"])
        return cls(
            model,
            target,
            params.classifier,
            learned_denoiser=learned,
            learned_h=learned,
            rule=rule,
            gamma=params.gamma,
            method=params.sampler,
            grid=params.steps,
            count=params.samples,
        )

    def sampler(self, draws: Draws) -> Sampler:
        data, target = self.model.data, self.model.data.targets[self.target]
        learned = Learned(self.model, self.target, self.classifier)
        exact = Exact(data.law, target) if data.law else learned
        networks = Networks(
            learned if self.learned_denoiser else exact, learned if self.learned_h else exact
        )
        basics = Guide(networks, self.rule, self.gamma), draws, self.count, data.length
        if self.method == "euler":
            return Euler(*basics, self.grid)
        return SMC(*basics, target) if self.method == "smc" else Events(*basics)
