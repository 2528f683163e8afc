"""Models trained on a user's file: what they learn, what they carry, and what they report."""

import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

import jumpscope
from jumpscope import InputError
from jumpscope.api import Context, Notice, Panel, Work
from jumpscope.kit.draws import Draws
from jumpscope.kit.weights import read_weights, reference_path, write_weights
from jumpscope_dna.alphabet import encode
from jumpscope_dna.training import Train, TrainParams

CLASS = "<b>*donor*"
OTHER_PAIRS = [a + b for a in "ACGT" for b in "ACGT" if a + b != "GT"]


def site(seed):
    """One in three has GT at places 5 and 6, and no other has."""
    bases = random.Random(seed).choices("ACGT", k=12)
    bases[4:6] = "GT" if seed % 3 == 0 else OTHER_PAIRS[seed // 3 % 15]
    return "".join(bases)


SITES = [site(seed) for seed in range(600)]
DONORS = set(SITES[::3])
TABLE = "sequence,label\n" + "".join(f"{s},{CLASS if s in DONORS else 'none'}\n" for s in SITES)


def donor_share(samples):
    return np.mean([sample[4:6] == "GT" for sample in samples])


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Its data file is deleted before any test uses it."""
    data = tmp_path_factory.mktemp("own") / "sites.csv"
    data.write_text(TABLE)
    result = jumpscope.run(
        "dna.train", data=data, steps=100, learning_rate=0.01, out=data.with_suffix(".safetensors")
    )
    data.unlink()
    return result


@pytest.fixture
def table(tmp_path):
    (tmp_path / "sites.csv").write_text(TABLE)
    return tmp_path / "sites.csv"


def guide(trained, **settings):
    return jumpscope.run("dna.guidance", model=trained.saved, **{"samples": 64} | settings)


def training(path):
    device = torch.device("cpu")
    return Train(TrainParams(data=str(path), steps=20), Context(device, Draws(0, device), {}))


def test_new_sequences_are_judged_by_a_prediction_that_is_declared(trained):
    guided, unguided = guide(trained), guide(trained, guidance="none")
    assert donor_share(guided.samples) > 0.8 > 0.55 > donor_share(unguided.samples)
    assert guided.report["target_rate"] == pytest.approx(donor_share(guided.samples), abs=0.15)
    assert guided.report["predicted_fraction"] > 0.9
    assert guided.report["predictor_hit_rate"] > 0.9 > 0.1 > guided.report["predictor_false_rate"]
    shown = guided.experiment.show(guided.state, {})
    assert any("is a prediction" in item.text for item in shown if isinstance(item, Notice))


def test_particles_condition_on_the_prediction(trained):
    result = guide(trained, sampler="smc", guidance="none")
    assert result.report["target_rate"] == 1
    assert donor_share(result.samples) > 0.9


def test_the_exact_reference_outlives_the_file(trained):
    result = guide(trained, networks="true")
    assert set(result.samples) <= DONORS
    assert result.report["predicted_fraction"] == 0
    assert result.report["data_target_rate"] == pytest.approx(1 / 3)
    gc = np.mean([base in "GC" for base in "".join(DONORS)])
    assert result.report["exact_gc_fraction"] == pytest.approx(gc)
    assert trained.report["sequences"] == trained.report["records"] == len(SITES)
    assert trained.read["Target"] == f"label = {CLASS}, met by 200 (33%)"


def test_neither_the_model_nor_its_card_holds_a_sequence(trained):
    def held_in(path):
        content = path.read_bytes()
        return [s for s in SITES if s.encode() in content or encode([s]).tobytes() in content]

    assert held_in(trained.saved) == held_in(trained.saved.with_name("sites.card.md")) == []
    assert held_in(reference_path(trained.saved)) == SITES


@torch.no_grad()
@pytest.mark.parametrize("sampler", ["events", "smc"])
def test_a_model_samples_without_its_reference(trained, tmp_path, sampler):
    model = shutil.copy(trained.saved, tmp_path)
    alone = jumpscope.run("dna.guidance", model=model, samples=64, sampler=sampler)
    assert donor_share(alone.samples) > 0.8
    assert alone.report["predictor_hit_rate"] == trained.report["predictor_hit_rate"]
    assert not any(name.startswith(("exact_", "data_")) for name in alone.report)
    shown = list(alone.experiment.show(alone.state, {}))
    assert "sites.reference is not beside it" in shown[1].text
    views = [p.view() if callable(p.view) else p.view for p in shown if isinstance(p, Panel)]
    assert all(list(view.stages()) for view in views if isinstance(view, Work))


def test_the_true_networks_need_the_models_own_reference(trained, tmp_path):
    model, reference = shutil.copy(trained.saved, tmp_path), tmp_path / "sites.reference"
    with pytest.raises(InputError, match="is not beside it"):
        jumpscope.run("dna.guidance", model=model, networks="true")
    tensors = read_weights(reference_path(trained.saved), "dna reference")[1]
    write_weights(reference, "dna reference", {}, {n: t.flip(0) for n, t in tensors.items()})
    with pytest.raises(InputError, match="holds another model's sequences"):
        jumpscope.run("dna.guidance", model=model, networks="true")
    shutil.copy2(reference_path(trained.saved), reference)
    assert set(jumpscope.run("dna.guidance", model=model, networks="true").samples) <= DONORS


@pytest.mark.parametrize("networks", ["learned", "true"])
@pytest.mark.parametrize("sampler", ["events", "euler", "smc"])
@pytest.mark.parametrize("guidance", ["exact", "gradient", "free"])
def test_every_way_of_sampling_finishes(trained, device, networks, sampler, guidance):
    ways = {"networks": networks, "sampler": sampler, "guidance": guidance}
    samples = guide(trained, device=device, samples=8, steps=6, **ways).samples
    assert set("".join(samples)) <= set("ACGT")
    if networks == "true" and sampler != "euler" and guidance != "gradient":
        assert set(samples) <= DONORS


def test_a_measurement_outranks_the_prediction(trained):
    target = trained.experiment.data.targets["target"]
    flipped = replace(target, outcomes=~target.outcomes)
    unmeasured, masked = site(3000), "AAAAGT------"
    assert flipped.met(encode([SITES[0], SITES[1], unmeasured, masked])).tolist() == [0, 1, 1, 0]


def test_the_card_keeps_the_files_words_as_words(trained):
    card = trained.saved.with_name("sites.card.md").read_text(encoding="utf-8")
    assert r"\<b\>\*donor\*" in card
    assert CLASS not in card


@pytest.mark.parametrize(
    "settings", [{"target": "gc", "threshold": 0.4, "direction": "below"}, {"motif": "GAW"}]
)
def test_computed_targets_are_saved(table, settings, stray_tensors_fail):
    made = jumpscope.run("dna.train", device="cpu", data=table, steps=1, **settings)
    result = guide(made, device="cpu", networks="true", samples=8)
    assert made.experiment.data.targets["target"].met(encode(result.samples)).all()
    assert result.report["target_rate"] == 1
    assert "predicted_fraction" not in result.report


@pytest.mark.parametrize("name", ["sequences", "sides", "met", "places"])
@pytest.mark.parametrize("damage", [lambda t: t[1:], lambda t: t + 7], ids=["cut", "changed"])
def test_damaged_data_in_a_model_is_refused(trained, tmp_path, name, damage):
    config, tensors = read_weights(trained.saved, "dna")
    tensors |= read_weights(reference_path(trained.saved), "dna reference")[1]  # as in version 1
    spoiled = damage(tensors[f"data/{name}"])
    tensors[f"data/{name}"] = spoiled.float() if name == "places" else spoiled
    write_weights(tmp_path / "bad.safetensors", "dna", config, tensors)
    with pytest.raises(InputError, match="damaged DNA model"):
        jumpscope.run("dna.guidance", model=tmp_path / "bad.safetensors")


@torch.no_grad()
def test_the_preview_comes_first(table):
    first = training(table)
    state = first.start()
    panels = {item.title: item.view for item in first.show(state, {}) if isinstance(item, Panel)}
    assert ("Sequences", "600, of 12 bases") in panels["What was read"].rows
    assert ("Split", "540 to train on, 60 held out") in panels["What it learns from"].rows
    assert set(panels["What was read"].rows) < set(first.understood().items())


@torch.no_grad()
def test_each_network_keeps_its_own_best_weights(table):
    experiment = training(table)
    state = experiment.advance(experiment.start(), 0, 9)
    start = state.best
    state.network.denoiser.head.weight *= 100
    best = experiment.step(state, 9).best
    assert best["denoiser.head.weight"].equal(start["denoiser.head.weight"])
    name = "classifiers.target_mlp.first.weight"
    assert not best[name].equal(start[name])
