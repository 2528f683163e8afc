import gzip
import shlex
import textwrap
import unicodedata
from itertools import product

import pytest
import torch

import jumpscope
from jumpscope import InputError
from jumpscope.api import Panel
from jumpscope.cli import main
from jumpscope.kit.draws import Draws
from jumpscope_diffuthink import grammar, models
from jumpscope_diffuthink.network import MASK, Config
from jumpscope_diffuthink.objective import corrupt, predict
from jumpscope_diffuthink.training import memory, source
from jumpscope_diffuthink.training.capitals import restore_capitals
from jumpscope_diffuthink.training.corpus import Prose, is_text
from jumpscope_diffuthink.training.evaluation import PERCENTS, Evaluation
from jumpscope_diffuthink.training.memory import Memory
from jumpscope_diffuthink.training.muon import Muon
from jumpscope_diffuthink.training.params import TrainParams
from jumpscope_diffuthink.training.source import read_source

CPU = torch.device("cpu")
DRAWS = Draws(0, CPU)
WORDS = ("Zoë", "Jürgen", "Åsa", "René"), ("mag", "sieht", "hört"), ("Bären", "Vögel", "Züge")
LINES = [" ".join(words) + "." for words in product(*WORDS)]
SMALL = {"width": 16, "heads": 2, "layers": 1, "batch": 16, "length": 24}


def read(data, **settings):
    return read_source(TrainParams(data=data, **settings), DRAWS)


def texts(rows):
    return {bytes(row[is_text(row)].tolist()) for row in rows}


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", " \r\n\r\n"),
        lambda text: unicodedata.normalize("NFD", text).replace(" ", "\xa0"),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, resave):
    clean, other = read(saved("\n".join(LINES))), read(saved(resave("\n".join(LINES))))
    assert clean.facts == other.facts
    assert torch.equal(clean.corpus.held_out, other.corpus.held_out)


@pytest.mark.parametrize(
    ("text", "layout", "expected"),
    [
        ("\n".join(LINES), "auto", "one example"),
        ("\n".join(line[:-1] for line in LINES), "auto", "one example"),
        ("\n".join(f"我有{n}只猫。" for n in range(20)), "auto", "one example"),
        (" ".join(LINES), "auto", "prose"),
        (textwrap.fill(" ".join(LINES), 29), "auto", "prose"),
        ("\n".join(LINES), "prose", "prose"),
        ("\n".join([*LINES, " ".join(LINES * 2)]), "auto", "prose"),
    ],
    ids=["sentences", "phrases", "chinese", "paragraph", "wrapped", "told", "mostly a paragraph"],
)
def test_prose_is_told_from_lists(saved, text, layout, expected):
    assert read(saved(text), layout=layout).facts["Read as"].startswith(expected)


def test_copies_of_a_line_do_not_straddle_the_split(saved):
    found = read(saved("\n".join([*LINES * 3, "x" * 200])))
    trained, held = texts(found.corpus.batch(DRAWS, 0, 1000)), texts(found.corpus.held_out)
    assert (len(trained), len(held)) == (33, 3)
    assert trained | held == {line.encode() for line in LINES}
    assert found.facts["Left out"] == "1 over 128 bytes"


def test_the_end_of_prose_is_never_trained_on():
    prose = Prose([b"a " * 450 + b"z" * 100, b"b" * 180 + b"y" * 20], [3, 1], 16, DRAWS)
    batches = [prose.batch(DRAWS, index, 200) for index in range(8)]
    assert {byte for batch in batches for byte in batch[is_text(batch)].tolist()} == set(b"ab ")
    assert texts(prose.held_out) == {b"z" * 16, b"y" * 16}
    assert (batches[0][:, 1] == ord("b")).float().mean() == pytest.approx(0.25, abs=0.08)


def test_capitals_are_learned_from_the_other_texts():
    restored = restore_capitals(["We saw Tom and I ran.", 'so tom hid. "can i go?"'])
    assert restored == ["We saw Tom and I ran.", 'So Tom hid. "Can I go?"']


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("", {}, "data.txt is empty"),
        (bytes(range(256)) * 4, {}, "not a text file"),
        ("Too short.", {}, "it has 10 bytes of text, and windows of 128 need 384"),
        ("a\nb\n" * 50, {"layout": "lines"}, "has 2 distinct lines"),
        ("word " * 200, {"mix": (1, 2)}, "one positive number a file"),
        ("word " * 200, {"width": 12}, "multiple of twice the heads"),
        ("word " * 200, {"width": 1024, "batch": 1024}, "must be at most 16,777,216"),
        ("word " * 200, {"width": 1024, "layers": 24, "batch": 1}, "the limit is 1,500 MB"),
        ("\n".join(LINES), {"layout": "lines", "length": 16}, "of the 36 lines .* over 16 bytes"),
    ],
    ids=range(9),
)
def test_bad_input_is_named(saved, content, settings, message):
    with pytest.raises(InputError, match=message):
        jumpscope.run("text.train", data=saved(content), steps=1, **settings)


def test_a_model_learns_and_is_ready_to_sample(saved, device):
    data = saved("\n".join(LINES), "animals.txt")
    settings = SMALL | {"width": 32, "steps": 150, "learning_rate": 0.02}
    result = jumpscope.run("text.train", device=device, data=data, **settings)
    assert result.report["accuracy_25"] > 0.7
    lengths = {len(text.encode()) for text in result.samples}
    assert len(lengths) > 1
    assert lengths <= {len(line.encode()) for line in LINES}
    assert "36 lines of animals.txt" in result.saved.with_name("animals.card.md").read_text()
    filled = jumpscope.run(
        "text.infill", model="animals", template="Zoë si~ht Bären.", temperature=0
    )
    assert filled.samples[0] == "Zoë sieht Bären."


def test_training_can_go_on_from_a_model():
    result = jumpscope.run("text.train", start_from="grammar", steps=1, learning_rate=1e-6)
    assert result.report["accuracy_25"] > 0.98


@torch.no_grad()
def test_the_preview_comes_first_and_then_the_losses(saved, stray_tensors_fail):
    result = jumpscope.run(
        "text.train", device="cpu", data=saved(" ".join(LINES)), steps=2, **SMALL
    )

    def opened(state):
        panels = [
            p for p in result.experiment.show(state, {}) if isinstance(p, Panel) and not p.extra
        ]
        return {p.title: p.view() if callable(p.view) else p.view for p in panels}

    first = opened(result.experiment.start())
    assert ("Read as", "prose, in windows of 24 bytes") in first["What was read"].rows
    assert all(text in " ".join(LINES) for (text,) in first["Examples"].rows)
    assert list(opened(result.state)) == ["Loss", "Samples", "Accuracy", "Guesses"]


def test_the_cards_command_remakes_the_model(saved, tmp_path, monkeypatch):
    first = jumpscope.run(
        "text.train", data=saved("\n".join(LINES)), steps=3, seed=4, **SMALL
    ).saved
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(first.with_name("data.card.md").read_text().splitlines()[-1])[1:]) == 0
    one, other = (models.find(str(path), CPU).network for path in (first, "data.safetensors"))
    assert all(map(torch.equal, one.parameters(), other.parameters()))


def test_the_grammar_model_is_within_two_points_of_the_best():
    network = models.find("grammar", CPU).network
    evaluation = Evaluation(read("grammar"), Draws(1, CPU), Memory(network.config, 0, CPU))
    for percent in PERCENTS:
        assert (
            evaluation.accuracy(network, percent, 384)
            > evaluation.best_accuracy(percent, 384) - 0.02
        )


def test_a_long_narrow_batch_goes_in_parts():
    rows = Memory(Config(16, 1, 1, 1026, 2), 0, CPU).rows_at_once(1026)
    logits_and_their_gradients = 4 * rows * 1026 * 256 * 4
    assert 2**20 < logits_and_their_gradients < 2**30


def test_the_files_are_counted_together(saved, monkeypatch):
    monkeypatch.setattr(source, "MOST_MEGABYTES", 1)
    packed = saved(gzip.compress(b"word " * 150_000))
    with pytest.raises(InputError, match="together hold more than the limit of 1 MB"):
        jumpscope.run("text.train", data=f"{packed}|{packed}")


@pytest.mark.parametrize("own", [True, False], ids=["own text", "grammar"])
def test_a_batch_in_parts_has_the_same_gradient(saved, monkeypatch, own):
    data = saved("\n".join(LINES)) if own else "grammar"
    result = jumpscope.run("text.train", data=data, steps=2, **SMALL | {"length": 64})
    training, network = result.experiment, result.state.network

    def gradient():
        with torch.enable_grad():
            return torch.autograd.grad(training.loss(network, 0), network.embedding.weight)[0]

    whole = gradient()
    monkeypatch.setattr(memory, "PASS_BYTES", 2**20)
    assert training.memory.rows_at_once(22) < SMALL["batch"]
    assert (gradient() - whole).norm() < 0.02 * whole.norm()


def test_the_teacher_gives_the_exact_posterior_of_its_states(device):
    draws = Draws(0, torch.device(device))
    language = read_source(TrainParams(), draws)
    clean = language.corpus.batch(draws, 0, 48)
    half = clean.new_full((48,), 0.5, dtype=torch.float32)
    scattered = corrupt(clean, is_text(clean), half, draws.uniform("masks", 0, *clean.shape))
    noisy, posterior = language.teacher.lesson(clean, scattered, draws, 0)
    assert ((noisy == clean) | (noisy == MASK)).all()
    for row, taught, text in zip(noisy, posterior, is_text(clean), strict=True):
        here, after = grammar.law(int(text.sum())).mass(row[text][None].clamp(max=256).numpy())
        exact = torch.from_numpy(after[0] / here).float()[row[text] == MASK]
        torch.testing.assert_close(taught[row == MASK], exact)


def test_the_logits_at_the_masks_are_those_of_the_whole_pass():
    network, clean = models.find("grammar", CPU).network, read("grammar").corpus.held_out[:8]
    noisy = corrupt(
        clean, is_text(clean), torch.full((8,), 0.5), DRAWS.uniform("", 0, *clean.shape)
    )
    noise = (noisy == MASK).sum(1) / (is_text(clean).sum(1) + 2)
    whole = predict(network, noisy)[noisy == MASK]
    torch.testing.assert_close(network.at_masks(noisy, noise), whole, atol=1e-3, rtol=0)


def test_muon_steps_as_torchs_does():
    def moved(optimiser):
        weights = [torch.zeros(shape, requires_grad=True) for shape in [(8, 24), (24, 8), (8, 24)]]
        optimiser = optimiser(weights)
        optimiser.param_groups[0]["lr"] = 0.1
        for step in range(3):
            for number, weight in enumerate(weights):
                weight.grad = DRAWS.normal(str(number), step, *weight.shape)
            optimiser.step()
        return torch.cat([weight.detach().flatten() for weight in weights])

    theirs = moved(lambda w: torch.optim.Muon(w, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"))
    assert (moved(Muon) - theirs).norm() < 0.05 * theirs.norm()
