import numpy as np
import pytest
import torch

from jumpscope import InputError
from jumpscope.api import Ink, Panel, View
from jumpscope.kit.decisions import Recorder
from jumpscope_diffuthink.infill.params import COMPARISONS, PRESETS, SWEEPS, TEMPLATES
from jumpscope_diffuthink.network import HOLE

HAT = {"model": "grammar", "networks": "true", "template": "The king has lost his ~~~."}


def views(experiment, state, **selection):
    panels = (shown for shown in experiment.show(state, selection) if isinstance(shown, Panel))
    return {panel.title: panel.view() for panel in panels}


def explained(experiment, state, selection):
    with experiment.draws.handled(recorder := Recorder()):
        after = experiment.step(state, len(state.past))
    return experiment.interpret(state, after, recorder.decisions, selection)


def at(experiment, step):
    return experiment.advance(experiment.start(), 0, step)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"template": ""}, "has 0 bytes; this model takes 1 to 128"),
        ({"template": "é" * 64 + "~"}, "has 129 bytes; this model takes 1 to 128"),
        ({"template": "~" * 10**6}, "has 1,000,000 bytes"),
        ({"template": r"a \~ only"}, "has no holes"),
        ({"template": "a\ud83d~"}, "character 2 .* half of a character"),
        ({"template": "~" * 100, "samples": 9999}, "at most 2,621 for 100 holes in 100 bytes"),
        ({"networks": "true"}, "only for a model of the grammar"),
        (HAT | {"template": "Hello ~"}, "no sentence of the grammar fits"),
        ({"model": "nowhere"}, "must be one of grammar, stories, or a file"),
    ],
)
def test_bad_input_is_named(infill, settings, message):
    with pytest.raises(InputError, match=message):
        infill(**settings)


def test_pasted_text_stays_as_it_was(infill):
    (sample,) = infill(template="<b>\\~😀\r\nthe ~~~", samples=1).samples
    assert sample.startswith("<b>~😀\r\nthe ")
    assert len(sample.encode()) == 17


def test_a_seed_replays(infill):
    one, again, other = (infill(seed=n, template="the ~~~~", samples=8).samples for n in (1, 1, 2))
    assert one == again != other


def test_the_shipped_models_know_their_languages(infill):
    story = infill(template="Once ~~on a t~me, th~re was a lit~~e girl.", temperature=0, samples=1)
    assert story.samples == ["Once upon a time, there was a little girl."]
    template = "The queen near the boys ha~ lost ~~~ hat."
    agreed = infill(model="grammar", template=template, temperature=0, samples=1)
    assert agreed.samples == ["The queen near the boys has lost her hat."]
    assert infill(model="grammar", samples=200).report["accuracy"] > 0.9


@pytest.mark.parametrize("preset", PRESETS)
def test_every_panel_of_every_preset_can_be_drawn(infill, preset, device, stray_tensors_fail):
    result = infill(device, **PRESETS[preset] | {"samples": 3})
    experiment = result.experiment
    for state, selection in ((at(experiment, 0), {}), (result.state, {"hole": 1, "sample": 99})):
        drawn = views(experiment, state, **selection)
        assert len(drawn) >= 10
        assert all(isinstance(view, View) for view in drawn.values())


@pytest.mark.parametrize("template", ["~", "~~", "é~" * 30, "a" * 127 + "~"])
def test_odd_templates_can_be_drawn(infill, template):
    result = infill(template=template, samples=2, steps=2, temperature=0)
    text = views(result.experiment, result.state, hole=50, partner=0)["Text"]
    assert (text.inks == Ink.SOLID).sum() == template.count("~")


def test_sweeps_and_comparisons_name_real_settings_and_figures(infill):
    for sweep in SWEEPS.values():
        report = infill(**sweep.settings | {sweep.setting: sweep.values[0], "samples": 2}).report
        assert {sweep.figure, sweep.against or sweep.figure} <= report.keys()
    for lanes in COMPARISONS.values():
        assert all(len(infill(**HAT | lane | {"samples": 2}).samples) == 2 for lane in lanes)


def test_the_text_tells_four_kinds_of_byte_apart(infill):
    experiment = infill(**HAT, samples=1).experiment
    inks = views(experiment, at(experiment, 1))["Text"].inks
    counts = [(inks == ink).sum() for ink in (Ink.PLAIN, Ink.SOLID, Ink.SOFT, Ink.STRUCK)]
    assert counts == [23, 1, 2, 2]


def test_the_panels_hold_the_exact_numbers(infill):
    result = infill(**HAT, samples=200, steps=1)
    drawn = views(result.experiment, result.state, hole=0, partner=2)
    tally, pair = drawn["Tally"], drawn["Two holes"]
    assert list(tally.x.ticks) == ["hat", "key", "wrong"]
    assert tally.layers[1].heights[0] == pytest.approx(
        sum("hat" in s for s in result.samples) / 200
    )
    assert tally.layers[2].heights[2] == pytest.approx(1 - result.report["accuracy"])
    assert tally.layers[3].heights == pytest.approx([0.7, 0.3, 0])
    assert pair.values[0] == pytest.approx([0.7, 0, np.nan, 0.49, 0.21], nan_ok=True)
    assert np.argwhere(pair.ringed).tolist() == [[0, 4], [1, 3]]
    assert drawn["Confidence"].layers[1].heights == pytest.approx([0.7] * 3)
    assert drawn["Entropy"].layers[1].heights == pytest.approx([0.8813] * 3, abs=1e-4)


def test_reveal_order_keeps_the_words_apart(infill):
    result = infill(**HAT | {"template": "The ~~~ has lost ~~~ hat."}, samples=1, temperature=0)
    order = views(result.experiment, result.state, hole=3)["Reveal order"]
    assert "".join(cell or " " for cell in order.text[-1]) == "boy his"
    assert order.ids[0].tolist() == [4, 5, 6, -1, 17, 18, 19]
    assert order.columns.ticks[order.columns.selected] == "18"


def test_whole_fills_begin_with_the_share_that_is_wrong(infill):
    result = infill(**HAT, samples=200, steps=1)
    wrong, hat, *_ = views(result.experiment, result.state)["Whole fills"].rows
    assert wrong[1:] == pytest.approx([100 * (1 - result.report["accuracy"]), 0])
    assert (hat[0], hat[2]) == ("The king has lost his hat.", 70)


def test_a_space_is_named_among_the_candidates(infill):
    result = infill(template="Once upon~a time", samples=1)
    assert views(result.experiment, result.state)["Candidates"].x.ticks[0] == "sp"


def test_a_long_gap_has_short_labels(infill):
    result = infill(template="~" * 32, samples=4, steps=2)
    assert [len(t) for t in views(result.experiment, result.state)["Tally"].x.ticks] == [12, 12]


def test_the_entropy_preset_has_just_the_steps_that_it_needs(infill):
    preset = PRESETS["As many as entropy allows"]
    unhurried = infill(**preset | {"steps": None})
    assert unhurried.report["network_calls"] == preset["steps"]
    assert unhurried.samples == infill(**preset).samples


def test_attention_is_a_distribution(infill, checkpoint):
    result = infill(model=checkpoint, template="ab~d", samples=1)
    assert views(result.experiment, result.state)["Layers"].values.sum(1) == pytest.approx([1, 1])


@pytest.mark.parametrize("steps", [1, 6])
def test_the_inspector_has_the_samplers_own_numbers(infill, checkpoint, steps):
    result = infill(model=checkpoint, template="a~~~ ~~~", steps=steps, temperature=0.8, samples=3)
    experiment = result.experiment
    for sample, hole in np.ndindex(3, 6):
        selection, position = {"sample": sample, "hole": hole}, experiment.sampling.holes[hole]
        index = experiment.event_step(result.state, selection)
        before, after = at(experiment, index), at(experiment, index + 1)
        assert before.tokens[sample, position] == HOLE != after.tokens[sample, position]
        why = explained(experiment, before, selection)
        edges = np.cumsum([0, *why.probabilities])
        assert edges[-1] == pytest.approx(1, abs=1e-5)
        assert edges[why.taken] - 1e-5 <= why.draw < edges[why.taken + 1] + 1e-5
        stood = why.forces[why.taken]["byte"] == result.state.tokens[sample, position]
        assert stood != ("drawn again" in why.formula.note)
    assert experiment.event_step(at(experiment, 0), {"hole": 0}) is None


def test_a_forced_byte_steers_its_own_sample_only(infill):
    result = infill(**HAT, samples=20)
    experiment = result.experiment
    sample = result.samples.index("The king has lost his hat.")
    choice = {"sample": sample, "position": 24, "byte": ord("y")}
    forced = experiment.force(experiment.start(), 0, choice)
    expected = list(result.samples)
    expected[sample] = "The king has lost his key."
    assert experiment.samples(experiment.advance(forced, 0, 3)) == expected
    why = explained(experiment, forced, {"sample": sample, "hole": 2})
    assert why.formula.terms[-1].value == "forced"
    for change, message in [
        ({"position": 0}, "not a hole"),
        ({"byte": 0xF0}, "would not be valid"),
        ({"sample": 20}, "no such sample"),
    ]:
        with pytest.raises(InputError, match=message):
            experiment.force(experiment.start(), 0, choice | change)
    with pytest.raises(InputError, match="no such sample, position or byte"):
        experiment.force(experiment.start(), 0, {"position": 24})


def test_a_fork_goes_on_from_its_parent(infill):
    base = {"model": "grammar", "template": TEMPLATES["pair"], "samples": 8}
    parent = infill(**base)
    middle = at(parent.experiment, 3)

    def fork(**changes):
        experiment = infill(**base | changes).experiment
        return experiment.advance(
            experiment.adopt(middle, 3), 3, max(experiment.steps - 3, 0)
        ).tokens

    assert torch.equal(fork(), parent.state.tokens)
    for tokens in (fork(temperature=5), fork(steps=2)):
        assert HOLE not in tokens
        assert ((tokens == middle.tokens) | (middle.tokens == HOLE)).all()


@pytest.mark.parametrize(("order", "most"), [("confidence", 0.02), ("random", 0.03)])
def test_the_grammar_model_draws_the_exact_posterior(infill, order, most):
    report = infill(model="grammar", order=order, samples=2048).report
    assert report["distance"] < report["exact_distance"] + most


def test_the_steps_that_a_long_template_keeps_are_counted(infill, monkeypatch):
    monkeypatch.setattr("jumpscope.diffusion.sampling.MOST_PAST", 150_000)
    with pytest.raises(InputError, match="at most 2 for 100 holes"):
        infill(template="~" * 100, samples=3)
    assert len(infill(template="~" * 100, samples=3, steps=2).samples) == 3
