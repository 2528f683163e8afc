import numpy as np
import pytest
import torch

import jumpscope
from jumpscope.api import Message
from jumpscope.engine.catalog import installed
from jumpscope.engine.headless import recipe_for
from jumpscope.engine.scene import END, Scene
from jumpscope.engine.studio import Studio
from jumpscope.kit import draws as draws_module
from jumpscope.kit.draws import Draws
from jumpscope_dna.diffusion import studies


def run(**settings):
    return jumpscope.run("dna.guidance", **settings)


def frame(step=END, selection=None, maximised=None, **settings):
    recipe = recipe_for(installed(), "dna.guidance", settings, 0, "cpu")
    scene = Scene((recipe,), step, selection or {}, maximised=maximised, inspecting=True)
    return Studio(installed()).finish(scene)


def test_learned_guidance_reaches_the_synthetic_conditional(device):
    report = run(model="synthetic", samples=4096, device=device).report
    assert report["target_rate"] >= 0.95
    assert report["gc_fraction"] == pytest.approx(report["exact_gc_fraction"], abs=0.01)
    assert report["motif_fraction"] == pytest.approx(report["exact_motif_fraction"], abs=0.05)


def test_guided_splice_sites_are_active(device):
    assert run(samples=4096, device=device).report["target_rate"] >= 0.8
    assert run(samples=1024, classifier="pooled", device=device).report["target_rate"] < 0.65
    assert run(samples=1024, guidance="none", device=device).report["target_rate"] < 0.05


def test_only_the_mlp_guides_toward_a_motif():
    motif = {"model": "synthetic", "target": "motif", "samples": 256}
    assert run(**motif).report["target_rate"] > 0.95
    assert run(**motif, classifier="pooled").report["target_rate"] < 0.75


def test_particles_give_the_conditional_where_events_overshoot():
    strong = {"model": "synthetic", "networks": "true", "gamma": 3}
    repaired = run(**strong, sampler="smc", samples=16_384).report
    assert repaired["gc_fraction"] == pytest.approx(repaired["exact_gc_fraction"], abs=0.005)
    assert run(**strong, samples=1024).report["gc_fraction"] > repaired["exact_gc_fraction"] + 0.03


def test_particles_say_when_they_fail():
    collapsed = frame(model="synthetic", networks="true", gamma=20, sampler="smc", samples=1024)
    assert "collapsed" in collapsed.sheet.notices[0]
    assert "No particle" in frame(guidance="none", sampler="smc", samples=1).sheet.notices[0]


@pytest.mark.parametrize("sampler", ["events", "euler", "smc", "unmask", "remask"])
@pytest.mark.parametrize("networks", ["learned", "true"])
@pytest.mark.parametrize("guidance", ["none", "exact", "gradient", "free"])
def test_strong_guidance_is_finite_and_on_the_device(
    sampler, networks, guidance, stray_tensors_fail
):
    result = run(
        guidance=guidance,
        networks=networks,
        sampler=sampler,
        gamma=20,
        steps=2,
        samples=32,
        device="cpu",
    )
    assert set("".join(result.samples)) <= set("ACGT")
    assert np.isfinite(list(result.report.values())).all()


def test_a_seed_decides_the_run_and_the_global_generator_is_untouched():
    before = torch.get_rng_state()
    first, again, other = (run(seed=seed, samples=16).samples for seed in (1, 1, 1 + 2**32))
    assert first == again != other
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"model": "human"}, "one of lambda, splice, synthetic"),
        ({"guidance": "strong"}, "one of none, exact, gradient, free"),
        ({"model": "lambda", "target": "motif"}, "not trained toward a motif"),
        ({"gamma": 21}, "from 0 to 20"),
        ({"gamma": float("nan")}, "gamma must be"),
        ({"samples": 10**9}, "from 1 to 200,000"),
        ({"colour": "red"}, "no setting 'colour'"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(jumpscope.InputError, match=words):
        run(**settings)


@pytest.mark.parametrize("sampler", ["events", "euler"])
def test_the_inspector_shows_what_the_sampler_used(sampler, monkeypatch):
    used, pick = [], draws_module.pick
    monkeypatch.setattr(draws_module, "pick", lambda *given: used.append(given) or pick(*given))
    settings = {"sampler": sampler, "gamma": 2, "samples": 8}
    sample = run(**settings).samples[5]
    monkeypatch.undo()
    inspection = frame(selection={"sample": 5, "position": 2}, **settings).sheet.inspection
    found, (weights, draws) = inspection.explanation, used[inspection.index]
    cell = 5 if sampler == "events" else (5, 2)
    assert found.draw == draws[cell].item()
    chances = np.array(found.probabilities)
    assert chances[chances > 0] == pytest.approx(weights[cell][weights[cell] > 0], abs=1e-5)
    assert chances[: found.taken].sum() <= found.draw < chances[: found.taken + 1].sum()
    assert found.alternatives[found.taken].startswith(sample[2])
    chance, _, plain, _, ratio, _, last = (term.value for term in found.formula.terms)
    product = float(plain) * float(ratio.split("^")[0]) ** 2
    product *= 1 / float(last) if sampler == "events" else float(last)
    assert float(chance) == pytest.approx(product, rel=0.03)


@pytest.mark.parametrize(
    "choice",
    [
        {"position": 2, "base": 4},
        {"position": 9, "base": 0},
        {"position": -1, "base": 0},
        {"position": 2},
    ],
)
def test_a_reveal_that_cannot_happen_is_not_forced(choice):
    experiment = run(samples=1).experiment
    with pytest.raises(jumpscope.InputError, match="no such sample, position or base"):
        experiment.force(experiment.start(), 0, {"sample": 0, **choice})


def test_on_the_grid_a_mask_can_be_forced_to_stay():
    experiment = run(samples=1, sampler="euler", steps=1, guidance="none").experiment
    forced = experiment.force(experiment.start(), 0, {"sample": 0, "position": 2, "base": 4})
    assert experiment.samples(experiment.step(forced, 0))[0].index("-") == 2


def test_the_inspector_follows_a_particle_through_resampling():
    found = frame(selection={"sample": 7}, sampler="smc", gamma=3).sheet.inspection.explanation
    edges = np.cumsum([0, *found.probabilities])
    assert edges[found.taken] <= found.draw < edges[found.taken + 1]


def test_the_error_split_blames_gamma_when_all_else_is_exact():
    experiment = run(model="synthetic", networks="true", gamma=3, samples=1).experiment
    draws = Draws(0, experiment.device)
    *_, (done, plot) = studies.error_split(
        experiment.sampling, experiment.truth, experiment.model.data, experiment.target, draws
    )
    _, bars, floor = plot.layers
    assert done == 1
    assert bars.heights[:4] == pytest.approx([floor.y] * 4, rel=0.6)
    assert bars.heights[4] == bars.heights[5] > 5 * floor.y


def test_the_four_kinds_of_guidance_stand_beside_the_truth():
    panels = frame(0, maximised="Four kinds of guidance", samples=128).sheet.panels
    table = next(panel.view for panel in panels if panel.view)
    assert not isinstance(table, Message)
    rates = {name: rate for name, rate, *_ in table.rows}
    assert rates["none"] < 0.1 < min(rates["gradient"], rates["free"], rates["exact"])
    assert rates["the truth"] == 1


def test_a_trained_model_is_saved_with_its_card_and_samples(user_folder, stray_tensors_fail):
    trained = jumpscope.run("dna.train", data="synthetic", length=6, steps=3, device="cpu")
    assert trained.saved == user_folder / "models/dna/synthetic-2.safetensors"
    assert "--set length=6" in trained.saved.with_suffix(".card.md").read_text()
    assert [len(s) for s in run(model="synthetic-2", samples=3, device="cpu").samples] == [6] * 3
