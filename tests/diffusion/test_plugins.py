"""Anyone's sampler, rule and model, as a student would write them."""

from pathlib import Path

import pytest
import torch

import jumpscope
from jumpscope import InputError
from jumpscope.api import Ink, Panel, View
from jumpscope.engine.catalog import installed
from jumpscope.engine.settings import settings_of, validate

SUDOKU = Path(__file__).parents[2] / "plugins" / "examples" / "sudoku.py"
SAMPLERS = """
import torch
from jumpscope.api import Choice, hookimpl, param

def restless(model, state, draws, index, *, steps, eta=param(0.5, "Undoing.", low=0, high=2)):
    tokens = draws.choose("guess", index, model.probabilities(state.tokens))
    chance = torch.full_like(tokens, eta * (index + 1 < steps), dtype=torch.float32)
    return tokens.masked_fill(draws.accept("undo", index, chance), model.mask)

def lazy(model, state, draws, index):
    return state.tokens

def jitter(model, tokens, log_d):
    return model.draws.normal("jitter", model.index, *log_d.shape)

@hookimpl
def jumpscope_choices():
    rules = {
        "jitter": jitter,
        "backward": lambda model, tokens, log_d: -model.log_h_ratios(tokens),
        "undivided": lambda m, tokens, _: m.log_h_ratios(tokens) + m.log_h(tokens)[:, None, None],
    }
    samplers = [Choice("diffusion.sampler", each.__name__, each) for each in (restless, lazy)]
    return samplers + [Choice("dna.guidance", name, rule) for name, rule in rules.items()]
"""
MISTAKEN = """
from jumpscope.api import Choice, hookimpl, param

def sampler(model, state, draws, index{own}):
    return {body}

@hookimpl
def jumpscope_choices():
    return [Choice("diffusion.sampler", "mistaken", sampler)]
"""
NETWORK = """
import torch

class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.out = torch.nn.Embedding(3, 4), torch.nn.Linear(4, 2)
        self.places = torch.nn.Parameter(torch.randn(5, 4))

    def forward(self, tokens):
        return self.out(self.embed(tokens).mean(1, keepdim=True) + self.places)
"""
MODEL = """
from pathlib import Path
import torch
from network import Network
from jumpscope.api import hookimpl
from jumpscope.diffusion import MaskedDiffusion

class Weather(MaskedDiffusion):
    id, name, title = "my.weather", "Weather", "A week's weather"
    alphabet, length = ["sun", "rain"], 5

    def prepare(self):
        self.network = Network().to(self.device)
        self.network.load_state_dict(torch.load(Path(__file__).with_name("weights.pt")))

    def denoiser(self, tokens):
        return self.network(tokens)

@hookimpl
def jumpscope_experiments():
    return [Weather]
"""


@pytest.fixture
def samplers(tmp_path):
    (tmp_path / "mine.py").write_text(SAMPLERS)
    return tmp_path / "mine.py"


@pytest.fixture
def model(tmp_path):
    (folder := tmp_path / "models").mkdir()
    (folder / "network.py").write_text(NETWORK)
    (folder / "weather.py").write_text(MODEL)
    exec(NETWORK, names := {})
    torch.save(names["Network"]().state_dict(), folder / "weights.pt")
    return folder / "weather.py"


def test_a_samplers_own_setting_shows_while_it_is_chosen(samplers):
    catalog = installed(samplers)
    experiment = catalog.experiment("text.infill")
    settings = settings_of(experiment, catalog)

    def shown(sampler):
        params = validate(experiment, {"sampler": sampler}, catalog)
        return params.eta, {n for n in ("eta", "steps", "order") if settings[n].applies(params)}

    assert shown("restless") == (0.5, {"eta", "steps"})
    assert shown("remask") == (0.2, {"eta", "steps"})
    assert [shown(name)[1] for name in ("unmask", "events")] == [{"steps", "order"}, set()]
    assert settings["eta"].high == 2


def test_a_sampler_that_masks_again_spares_the_template_and_is_explained(samplers, open_plugin):
    explorer = open_plugin(samplers)
    settings = {"sampler": "restless", "steps": 6, "template": "CAG~~~~~~", "samples": 4}
    explorer.open("dna.guidance", **settings)
    explorer.seek(6)
    order = explorer.view("Reveal order")
    holes = order.inks == Ink.HOLE
    assert holes.shape == (7, 6)
    assert (holes[2:] & ~holes[1:-1]).any()
    step, column = (int(each[0]) for each in (holes[2:] & ~holes[1:-1]).nonzero())
    explorer.click_at("Reveal order", column, step + 2)
    explorer.wait_until(lambda: explorer.player.frame.sheet.inspection)
    why = explorer.player.frame.sheet.inspection.explanation
    assert f"position {column + 4} is masked again" in why.title
    assert (why.alternatives, why.probabilities, why.taken) == (["yes", "no"], [0.5, 0.5], 0)
    edits = [{"step": step + 1, "force": why.forces[1]}]
    kept = jumpscope.replay("dna.guidance", settings, plugin=samplers, step=step + 2, edits=edits)
    assert kept.samples[0][column + 3] != "-"
    assert all(sample.startswith("CAG") for sample in kept.samples)
    assert explorer.problems == []


def test_a_rule_has_draws_of_its_own_for_each_sample(samplers):
    settings = {"guidance": "jitter", "gamma": 20, "temperature": 0, "samples": 8}
    one, again = (jumpscope.run("text.infill", plugin=samplers, **settings) for _ in range(2))
    assert one.samples == again.samples
    assert len(set(one.samples)) == 8


def test_check_fails_masks_that_are_left_and_rules_that_are_worse_than_none(samplers):
    catalog = installed(samplers)

    def verdict(slot, name):
        (check,) = catalog.definitions[slot].checks.values()
        return check(catalog.slots[slot][name].value)

    assert verdict("diffusion.sampler", "events").endswith("0.0000 in total variation, exactly")
    assert "100,000 samples" in verdict("diffusion.sampler", "smc")
    with pytest.raises(AssertionError, match=r"100\.00% of the samples still have a mask"):
        verdict("diffusion.sampler", "lazy")
    for name in ("none", "exact", "gradient", "free"):
        assert "off by" in verdict("dna.guidance", name)
    for name in ("backward", "undivided"):
        with pytest.raises(AssertionError, match="no guidance at all"):
            verdict("dna.guidance", name)


def test_an_ordinary_module_from_a_neighbouring_file_passes_check(model, check_plugin):
    assert check_plugin(model) == []
    assert installed(model.parent).failures == {}
    drawn = jumpscope.run("my.weather", plugin=model, template="rain ~ ~ ~ sun").samples
    assert {tuple(sample.split()[::4]) for sample in drawn} == {("rain", "sun")}


def test_weights_that_are_never_loaded_fail_check(model, check_plugin):
    model.write_text("\n".join(line for line in MODEL.splitlines() if "load_state" not in line))
    (flaw,) = check_plugin(model)
    assert "load any network's weights" in flaw


def test_a_change_to_the_neighbour_reloads_the_plugin(model):
    jumpscope.run("my.weather", plugin=model, samples=1)
    model.with_name("network.py").write_text(NETWORK.replace("self.places)", "self.places)[0]"))
    with pytest.raises(AssertionError, match=r"shape \[1, 5, 2\], \[B, L, V\]; got \[5, 2\]"):
        jumpscope.run("my.weather", plugin=model, samples=1)


@pytest.mark.parametrize("sampler", ["events", "euler", "unmask", "remask", "smc"])
@torch.no_grad()
def test_sudoku_has_every_sampler_and_panel(sampler, stray_tensors_fail):
    result = jumpscope.run(
        "example.sudoku", plugin=SUDOKU, sampler=sampler, device="cpu", samples=9
    )
    assert {(sample[0], sample[10]) for sample in result.samples} == {("1", "2")}
    for state in (result.experiment.start(), result.state):
        panels = [p for p in result.experiment.show(state, {"position": 3}) if isinstance(p, Panel)]
        assert {"Board", "Reveal order", "Rates now", "Candidates"} <= {p.title for p in panels}
        assert all(isinstance(panel.view(), View) for panel in panels)
        assert sum(not panel.extra for panel in panels) == 6


def test_sudokus_data_gives_the_exact_answer():
    def report(**settings):
        return jumpscope.run("example.sudoku", plugin=SUDOKU, samples=1024, **settings).report

    true = report(networks="true")
    assert true["accuracy"] == pytest.approx(1)
    assert true["distance"] < 1.5 * true["exact_distance"]
    assert report(sampler="unmask")["accuracy"] > 0.9 > 0.3 > report()["accuracy"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"template": "12~"}, "has 3 tokens, and this model takes 16"),
        ({"template": "5" + "~" * 15}, "'5' is not in the alphabet, 1 2 3 4"),
        ({"template": "1234" * 4}, "no holes"),
        ({"template": "11" + "~" * 14, "networks": "true"}, "none of the data fits"),
        ({"samples": 200_000, "sampler": "remask", "steps": 4096}, "samples must be at most"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        jumpscope.run("example.sudoku", plugin=SUDOKU, **settings)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("state.tokens[:, 1:]", "or a State; got [8, 8]"),
        ("state.tokens + 1", "tokens from 0 to 4; got 5"),
        ("state.tokens.zero_()", "clone it first"),
        ("draws.choose('a', index, model.log_denoiser(state.tokens))", "logits.softmax"),
        ("draws.accept('a', index, 0.5)", "accept takes a tensor"),
    ],
)
def test_check_fails_a_mistaken_sampler(tmp_path, check_plugin, body, words):
    (path := tmp_path / "mistaken.py").write_text(MISTAKEN.format(body=body, own=""))
    assert words in " ".join(check_plugin(path))


def test_a_sampler_may_not_take_over_a_setting_of_the_experiment(tmp_path, check_plugin):
    source = MISTAKEN.format(body="state.tokens * 0", own=", gamma=param(0.1, 'Mine.')")
    (path := tmp_path / "mistaken.py").write_text(source)
    assert "already has a setting gamma" in " ".join(check_plugin(path))
