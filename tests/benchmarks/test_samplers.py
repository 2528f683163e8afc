"""Each sampler beside a plain one and its peers, and at ten times the size."""

import json
import statistics
import subprocess
import sys
import time

import peers
import plain
import pytest

import jumpscope

TEMPLATE = "The ~~~~ dog ran to the ~~~~ and saw a ~~~~ bird."
LATTICE = {"size": 32, "beta": 0.4, "burn_in": 0}


def seconds(job):
    """The median of three, each with a new seed, after a warm-up."""
    times = []
    for seed in range(4):
        began = time.perf_counter()
        job(seed)
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:])


def ours(experiment, **settings):
    def job(seed):
        samples = jumpscope.run(experiment, seed=seed, device="cpu", **settings).samples
        assert len(samples) == settings.get("samples", settings.get("chains"))

    return job


def race(record, name, job, rival):
    mine, theirs = seconds(job), seconds(rival)
    record(name, f"{1000 * mine:,.0f} ms against {1000 * theirs:,.0f} ms: {theirs / mine:.1f}x")


@pytest.mark.parametrize("samples", [1, 64, 1024])
def test_dna(record, samples):
    job = ours("dna.guidance", model="synthetic", samples=samples)
    race(record, f"DNA, {samples} samples", job, lambda _: plain.guided_dna(samples, 32))


@pytest.mark.parametrize("samples", [1, 16])
def test_text(record, samples):
    job = ours("text.infill", template=TEMPLATE, samples=samples)
    race(record, f"text, {samples} fills", job, lambda _: plain.infill(TEMPLATE, samples))


@pytest.mark.parametrize(("chains", "steps"), [(1, 2000), (16, 1000), (256, 200)])
def test_gwg(record, chains, steps):
    job = ours("ebm.sample", chains=chains, steps=steps, **LATTICE)
    race(record, f"GWG, {chains} chains", job, lambda _: plain.gwg(32, chains, steps, 0.4))


@pytest.mark.parametrize("peer", [peers.thrml, peers.dwave])
def test_block_gibbs(record, peer):
    job = ours("ebm.sample", sampler="block", chains=256, steps=500, **LATTICE)
    race(record, f"block Gibbs, against {peer.__name__}", job, peer(32, 256, 500, 0.4))


GROWTH = """
import json, re, sys, time, jumpscope
experiment, sizes = json.loads(sys.argv[1])
jumpscope.run(experiment, device="cpu", **sizes[0]).report
for settings in sizes:
    began = time.perf_counter()
    jumpscope.run(experiment, device="cpu", **settings).report
    peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
    print(time.perf_counter() - began, int(peak) / 1024)
"""


@pytest.mark.parametrize(
    ("experiment", "held", "setting", "sizes"),
    [
        ("dna.guidance", {}, "samples", (512, 5120, 51_200)),
        ("dna.guidance", {"sampler": "smc", "networks": "true"}, "samples", (512, 5120)),
        ("text.infill", {}, "samples", (32, 320)),
        ("text.infill", {"steps": 12}, "template", ("a ~~" * 3, "a ~~" * 30)),
        ("ebm.sample", {"steps": 2000, "burn_in": 0}, "chains", (16, 160, 1600)),
        ("ebm.sample", {"steps": 2000, "burn_in": 0}, "size", (12, 38, 120)),
        ("ebm.sample", {"steps": 200, "burn_in": 0, "sampler": "block"}, "size", (12, 38, 120)),
        ("ebm.sample", {"burn_in": 0}, "steps", (20_000, 200_000)),
    ],
)
def test_growth(record, experiment, held, setting, sizes):
    sizes_told = [len(size) if isinstance(size, str) else size for size in sizes]
    name = f"{experiment} {held.get('sampler', '')} {setting} {sizes_told}"
    record(name, growth(experiment, [held | {setting: size} for size in sizes]))


def test_growth_with_the_length_of_dna(record, tmp_path):
    lengths, models = (12, 120), []
    for length in lengths:
        out = tmp_path / f"{length}.safetensors"
        models.append(jumpscope.run("dna.train", data="lambda", length=length, steps=5, out=out))
    runs = [{"model": str(model.saved), "samples": 64} for model in models]
    record(f"dna.guidance length {lengths}", growth("dna.guidance", runs))


def growth(experiment, runs):
    job = json.dumps([experiment, runs])
    lines = subprocess.check_output([sys.executable, "-c", GROWTH, job], text=True).splitlines()
    figures = [tuple(map(float, line.split())) for line in lines]
    assert len(figures) == len(runs)
    return "; ".join(f"{taken:.2f} s, {peak:.0f} MB" for taken, peak in figures)
