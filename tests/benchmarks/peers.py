"""Other libraries' Gibbs sweeps on the periodic Ising lattice. Each gives a job of a seed."""

import pytest


def bonds(side):
    sites = range(side * side)
    right = [(site, site - site % side + (site + 1) % side) for site in sites]
    return right + [(site, (site + side) % len(sites)) for site in sites]


def thrml(side, chains, sweeps, beta):
    library = pytest.importorskip("thrml")
    import jax
    from thrml.models import IsingEBM, IsingSamplingProgram

    nodes = [library.SpinNode() for _ in range(side * side)]
    edges = [(nodes[i], nodes[j]) for i, j in bonds(side)]
    fields, couplings = jax.numpy.zeros(len(nodes)), jax.numpy.ones(len(edges))
    model = IsingEBM(nodes, edges, fields, couplings, jax.numpy.array(beta))
    colours = [
        library.Block([node for n, node in enumerate(nodes) if sum(divmod(n, side)) % 2 == colour])
        for colour in (0, 1)
    ]
    program = IsingSamplingProgram(model, colours, clamped_blocks=[])
    schedule = library.SamplingSchedule(n_warmup=sweeps, n_samples=1, steps_per_sample=1)

    def chain(key):
        key, *starts = jax.random.split(key, 3)
        first = [jax.random.bernoulli(start, 0.5, (len(nodes) // 2,)) for start in starts]
        return library.sample_states(key, program, schedule, first, [], [library.Block(nodes)])

    job = jax.jit(jax.vmap(chain))
    return lambda seed: jax.block_until_ready(job(jax.random.split(jax.random.key(seed), chains)))


def dwave(side, chains, sweeps, beta):
    sampler = pytest.importorskip("dwave.samplers").SimulatedAnnealingSampler()
    couplings = dict.fromkeys(bonds(side), -1.0)
    options = {"beta_range": (beta, beta), "proposal_acceptance_criteria": "Gibbs"}
    return lambda seed: sampler.sample_ising(
        {}, couplings, num_reads=chains, num_sweeps=sweeps, seed=seed, **options
    )
