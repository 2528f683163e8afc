"""The lessons that ship. Every scene replays, and every numeral in its words is worked out here.

A claim yields the phrases that it has verified. A numeral that is in none of them fails the test.
"""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import jumpscope
from jumpscope.engine.catalog import installed
from jumpscope.engine.lessons import read_lesson, shipped_lessons
from jumpscope.engine.lessons.checking import faults_of
from jumpscope.engine.studio import Studio
from jumpscope.kit.decisions import Recorder

LESSONS = {name: read_lesson(path) for name, path in shipped_lessons().items()}
SLIDES = {slide.title: slide for lesson in LESSONS.values() for slide in lesson.slides}
CLAIMS = {}


def about(title):
    return lambda claim: CLAIMS.setdefault(title, claim)


def run(slide, lane=0, **changes):
    recipe = slide.scene(installed()).recipes[lane]
    settings = dict(recipe.params) | changes
    return jumpscope.run(recipe.experiment, seed=recipe.seed, device=recipe.device, **settings)


def share(result, text):
    return np.mean([text in sample for sample in result.samples])


def out_of_c(report, kind):
    return "{:g}, {:g} and {:g}".format(*(report[f"{kind}_rate_to_{base}"] for base in "AGT"))


@about("Noise is a jump process")
def _(slide):
    journey = run(slide).experiment.journey
    (rate,) = set(journey.rates("forward", 0.5)[~np.eye(4, dtype=bool)])
    assert journey.marginals[-1] == pytest.approx(1 / 4, abs=0.01)
    yield from (f"has rate {rate:g}", "drifts to 1/4")


@about("h reweights edges, and makes none")
def _(slide):
    rates = run(slide).experiment.journey.rates("fixed", 0)
    yield f"C to A now has rate {rates[1, 0]:g}, and A to C has {rates[0, 1]:g}"
    assert not run(slide, h=(2, 1, 0.5, 0)).experiment.journey.rates("fixed", 0)[:3, 3].any()
    yield from ("whose rate was 0", "any multiple of 0 is 0")


@about("The jump out of C")
def _(slide):
    once, twice = run(slide).report, run(slide, gamma=2).report
    yield f"at rates {out_of_c(once, 'reverse')}"
    yield f"become {out_of_c(once, 'guided')}"
    yield from (r"\gamma = 2", out_of_c(twice, "guided"), f"sum to {twice['guided_exit_rate']:g}")
    yield f"{twice['share_to_G']:.0%} of its jumps"
    a, c, g, t = slide.settings["classifier"]
    yield f"are {a / c:g}, {g / c:g} and {t / c:g}"


@about("One reveal, up close")
def _(slide):
    found = run(slide)
    yield f"{len(found.samples[0])} masks"
    yield f"at least {found.experiment.target.fraction:.0%} G and C"


@about("Four kinds of guidance")
def _(slide):
    for way in ("exact", "gradient", "free"):
        report = run(slide, guidance=way, samples=64).report
        assert report["gc_fraction"] == pytest.approx(report["exact_gc_fraction"], abs=0.05)
    yield "most of the way"


@about("Where the gradient fails")
def _(slide):
    assert run(slide).report["target_rate"] < 0.97
    assert run(slide, networks="true").report["log_ratio_gap"] > 0.1
    yield "the true $h$ has it too"


@about("A larger γ overshoots")
def _(slide):
    strong, right = run(slide).report, run(slide, gamma=1).report
    assert strong["target_rate"] == 1
    assert strong["gc_fraction"] > strong["exact_gc_fraction"] + 0.03
    assert right["gc_fraction"] == pytest.approx(right["exact_gc_fraction"], abs=0.007)
    yield from (rf"\gamma = {slide.settings['gamma']:g}", r"only $\gamma = 1$", "down to 1")


@about("A perfect h still misses on a grid")
def _(slide):
    assert run(slide).report["target_rate"] < 0.95 < run(slide, steps=32).report["target_rate"]
    yield f"into {slide.settings['steps']} steps"


@about("Particles repair it")
def _(slide):
    report = run(slide, lane=1).report
    assert report["gc_fraction"] == pytest.approx(report["exact_gc_fraction"], abs=0.015)
    yield rf"\gamma = {slide.settings['gamma']:g}"


@about("Real splice sites")
def _(slide):
    found = run(slide)
    active = found.experiment.target.members
    measured = round(len(active) / found.report["data_target_rate"])
    yield from (f"Of {measured:,} nine-base", f"{len(active)} splice well")
    yield "".join("ACGT"[np.bincount(column).argmax()] for column in active.T)


@about("Guidance is only as good as h")
def _(slide):
    mlp, pooled = (run(slide, lane).report["target_rate"] for lane in (0, 1))
    assert mlp > 0.85
    assert pooled < 0.6
    yield from ("over 85% of the MLP's", "under 60%")


@about("Bytes, not letters")
def _(slide):
    ((word, _),) = Counter(text.split()[-1][:-1] for text in run(slide).samples).most_common(1)
    assert slide.settings["template"].count("~") == len(word.encode())
    yield f"*{word}* has {len(word)} letters but needs {len(word.encode())} holes"
    yield f"*é* takes {len('é'.encode())} bytes"


def posterior(result):
    weights = result.experiment.goal.weights
    return sorted(weights / weights.sum())


@about("Propose, rank, commit")
def _(slide):
    experiment = run(slide).experiment
    before = experiment.advance(experiment.start(), 0, slide.step)
    with experiment.draws.handled(made := Recorder()):
        after = experiment.step(before, slide.step)
    why = experiment.interpret(before, after, made.decisions, slide.scene(installed()).selection)
    assert why.probabilities[why.taken] == max(why.probabilities)
    yield "**Commit** the best"


@about("The right decides the left")
def _(slide):
    first, then = (sorted({text[4:7] for text in run(slide, n).samples}) for n in (0, 1))
    yield f"it is *{'* or *'.join(first)}*, and then only *{''.join(then)}*"


@about("All at once writes nonsense")
def _(slide):
    found = run(slide)
    assert found.report["accuracy"] < 0.1
    words = sum(share(found, f"lost {word} hat") for word in ("his", "her", "its"))
    assert words == pytest.approx(0.5, abs=0.06)
    assert run(slide, steps=5).report["accuracy"] < run(slide, steps=6).report["accuracy"] == 1
    yield "at 6 steps none does"
    yield "second gap alone is wrong about half the time"
    yield from (f"all {slide.settings['template'].count('~')} holes", "fewer than 10%")


@about("Ranking by the guess is biased")
def _(slide):
    fair, ranked = run(slide, 0), run(slide, 1)
    key, hat = posterior(fair)
    holes = slide.settings["template"].count("~")
    assert share(fair, "hat") == pytest.approx(hat, abs=0.04)
    assert share(ranked, "key") == pytest.approx(key**holes, abs=0.012)
    yield from (f"*hat* {hat:.0%}", f"*key* {key:.0%}", f"about {1 - key**holes:.0%}")
    yield f"all {holes} holes guess it: ${key:.1f}^{holes} = {key**holes:.3f}$"


@about("Temperature is a bias too")
def _(slide):
    found, temperature = run(slide), slide.settings["temperature"]
    key, hat = (round(10 * p) for p in posterior(found))
    odds = hat ** (1 / temperature), key ** (1 / temperature)
    assert share(found, "hat") == pytest.approx(odds[0] / sum(odds), abs=0.03)
    yield from ("p^{1/T}", f"T = {temperature:g}", f"gets {odds[0] / sum(odds):.0%}")
    yield f"{hat} to {key} become {odds[0]:g} to {odds[1]:g}"
    assert share(run(slide, temperature=0), "key") == 0
    yield "At temperature 0"


@about("Quality against network calls")
def _(slide):
    report = run(slide, steps=None).report
    assert report["accuracy"] > 0.9
    yield f"{slide.settings['template'].count('~')} holes and {report['network_calls']:g} calls"


@about("Spend calls where they matter")
def _(slide):
    reports = [run(slide, lane).report for lane in (0, 1)]
    assert reports[1]["accuracy"] > reports[0]["accuracy"]
    assert reports[1]["distance"] == pytest.approx(reports[1]["exact_distance"], abs=0.03)
    yield f"at most {max(report['network_calls'] for report in reports):g} calls"


@about("Energy becomes probability")
def _(slide):
    drawn = Counter(run(slide, beta=0, sampler="exact", chains=8192, steps=1, burn_in=0).samples)
    assert np.divide(list(drawn.values()), 8192) == pytest.approx(1 / len(drawn), abs=0.015)
    yield f"With {len(min(drawn))} bits there are {len(drawn)} strings"
    yield from (r"\beta = 0", f"probability 1/{len(drawn)}")


@about("Too many states to list")
def _(slide):
    side, bits = slide.settings["size"], len(run(slide, steps=1, burn_in=0).samples[0])
    yield f"{side} by {side} bits has $2^{{{bits}}}$ states"


@about("One step of Gibbs with gradients")
def _(slide):
    experiment = run(slide).experiment
    move = experiment.kernel.inspect(experiment.start().chains, slide.settings["beta"], 0, 0)
    assert move.change == move.flip_energies.min() < 0
    yield "a promising flip"


@about("No correction, wrong answer")
def _(slide):
    right, wrong = (run(slide, lane).report for lane in (0, 1))
    assert right["distance"] < 0.05 < 0.2 < wrong["distance"]
    assert wrong["acceptance"] > right["acceptance"]
    assert not wrong["chains_disagree"]
    yield "move more, and agree with each other, but on another law"


@about("The race")
def _(slide):
    assert not any(run(slide, lane).report["chains_disagree"] for lane in range(len(slide.lanes)))
    yield "Three samplers on one lattice"


@about("Confident, and wrong")
def _(slide):
    report = run(slide).report
    assert report["mean_energy"] == pytest.approx(report["exact_mean_energy"], rel=0.02)
    assert abs(report["magnetisation"]) == pytest.approx(0.97, abs=0.012)
    yield from ("about 0.97", f"exact mean {abs(report['exact_magnetisation']):.0f}")


@about("Several chains give it away")
def _(slide):
    cold = run(slide)
    assert cold.report["r_hat"] > 5
    assert run(slide, beta=0.55).report["chains_disagree"]
    assert run(slide, beta=0.2).report["r_hat"] == pytest.approx(1, abs=0.05)
    yield from (f"Start {len(cold.samples)} chains", "near 1 only")


@about("Why uniform draws miss log Z")
def _(slide):
    report = run(slide).report
    assert report["entropy"] < 0
    assert math.isclose(
        run(slide, estimator="ais").report["log_z"], report["exact_log_z"], rel_tol=0.01
    )
    yield f"truly it is {report['exact_entropy']:.1f}"


def test_three_lessons_of_eight_to_twelve_scenes_ship():
    assert [8 <= len(lesson.slides) <= 12 for lesson in LESSONS.values()] == [True] * 3
    assert len(SLIDES) == sum(len(lesson.slides) for lesson in LESSONS.values())
    assert CLAIMS.keys() <= SLIDES.keys()


@pytest.mark.parametrize("title", SLIDES)
def test_a_scene_replays_and_its_numbers_hold(title):
    slide, catalog = SLIDES[title], installed()
    scene = slide.scene(catalog)
    if scene.sweep:
        scene = replace(scene, sweep=replace(scene.sweep, values=scene.sweep.values[:1], seeds=1))
    assert list(faults_of(slide, Studio(catalog).finish(scene), catalog)) == []

    words = " ".join((slide.title, slide.caption, slide.question, slide.answer, slide.notes))
    for phrase in CLAIMS[title](slide) if title in CLAIMS else ():
        assert phrase in words
        words = words.replace(phrase, "…")
    assert re.findall(r".{0,20}\d.{0,20}", words) == []
