"""Each sampler as one would first write it, on the same networks, to measure Jumpscope against."""

import torch
from torch.distributions import Categorical
from torch.nn import functional as F

from jumpscope_diffuthink import models, network
from jumpscope_dna.alphabet import MASK
from jumpscope_dna.diffusion.classifiers import one_hot
from jumpscope_dna.diffusion.model import load_model

CPU = torch.device("cpu")


@torch.no_grad()
def guided_dna(samples, steps):
    """Euler's grid, with one call of the classifier for each position and base."""
    networks = load_model("synthetic", CPU).network
    classifier = networks.classifier("gc", "mlp")
    tokens, labels = torch.full((samples, 16), MASK), torch.zeros(samples, dtype=torch.long)
    for left in range(steps, 0, -1):
        log_rates = networks.denoiser(tokens, labels)
        here = F.logsigmoid(classifier(one_hot(tokens)))
        for position in range(16):
            for base in range(4):
                after = tokens.clone()
                after[:, position] = base
                log_rates[:, position, base] += F.logsigmoid(classifier(one_hot(after))) - here
        chance = log_rates.exp().sum(-1) / left if left > 1 else 1
        revealed = (tokens == MASK) & (torch.rand(tokens.shape) < chance)
        tokens = torch.where(revealed, Categorical(logits=log_rates).sample(), tokens)
    return tokens


@torch.no_grad()
def infill(template, samples):
    """One fill at a time, a byte a step, at the most confident hole."""
    model = models.find("stories", CPU).network
    given = [network.MASK if letter == "~" else ord(letter) for letter in template]
    fills = []
    for _ in range(samples):
        tokens = torch.tensor([*model.config.frame, *given, *model.config.frame])
        while (holes := tokens == network.MASK).any():
            chances = model(tokens[None], holes.float().mean()[None])[0].softmax(-1)
            position = (chances.amax(-1) * holes).argmax()
            tokens[position] = Categorical(chances[position]).sample()
        fills.append(tokens)
    return fills


def gwg(side, chains, steps, beta):
    """Batched Gibbs-With-Gradients on the lattice, with two passes of autograd a step."""

    def look(spins):
        spins = spins.detach().requires_grad_()
        grid = spins.view(chains, side, side)
        log_p = beta * (grid * grid.roll(1, 1) + grid * grid.roll(1, 2)).sum((1, 2))
        log_p.sum().backward()
        return log_p.detach(), Categorical(logits=-spins.detach() * spins.grad)

    spins, rows = torch.randn(chains, side * side).sign(), torch.arange(chains)
    for _ in range(steps):
        log_p, proposal = look(spins)
        site, flipped = proposal.sample(), spins.clone()
        flipped[rows, site] *= -1
        log_p_flipped, reverse = look(flipped)
        log_ratio = log_p_flipped + reverse.log_prob(site) - log_p - proposal.log_prob(site)
        spins = torch.where((torch.rand(chains).log() < log_ratio)[:, None], flipped, spins)
    return spins
