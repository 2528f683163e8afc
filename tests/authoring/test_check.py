"""`jumpscope check` passes what is right, and says where what is wrong went wrong."""

import shutil
from pathlib import Path

import pytest
import torch

from jumpscope.api import Flaw
from jumpscope.engine.lessons import Lesson, Slide, write_lesson
from jumpscope.kit.laws import require_rate_matrix
from jumpscope.plugin_commands import check

EXAMPLES = Path(__file__).parents[2] / "plugins" / "examples"
GWG = """
import torch
from jumpscope.api import Choice, hookimpl

def log_q(energy, bits, beta):
    return (-beta * energy.taylor(bits)[1] / 2).log_softmax(1)

def step(energy, bits, beta, draws, index):
    forward = log_q(energy, bits, beta)
    site = torch.multinomial(forward.exp(), 1, generator=draws.generator("site", index))
    moved = bits.scatter(1, site, 1 - bits.gather(1, site))
    log_ratio = -beta * (energy(moved) - energy(bits))
    log_ratio += (log_q(energy, moved, beta) - forward).gather(1, site)[:, 0]
    return moved.where((draws.uniform("accept", index, len(bits)).log() < log_ratio)[:, None], bits)

@hookimpl
def jumpscope_choices():
    return [Choice("ebm.sampler", "my_gwg", step)]
"""
DRAW = 'self.draws.accept("flip", index, chance)'


def first_flaw(path):
    return next(v for v in check([path]) if v.outcome == "failed").remark


def line_of(path, text):
    lines = path.read_text("utf-8").splitlines()
    return f"{path.name}, line {next(n for n, line in enumerate(lines, 1) if text in line)}"


@pytest.mark.parametrize("target", ["diffusion", "dna", "ebm", "text", EXAMPLES])
def test_every_built_in_and_example_passes(jumpscope_app, target):
    verdicts = list(check([target]))
    assert [v for v in verdicts if v.outcome == "failed"] == []
    assert {v.subject for v in verdicts if v.outcome == "skipped"} <= {"ebm.energy=file"}
    assert len({v.subject for v in verdicts}) >= 2


def test_gwg_passes_only_with_its_reverse_proposal(jumpscope_app, folder, edit, command):
    (path := folder / "my_gwg.py").write_text(GWG)
    assert next(check([path])).outcome == "ok"
    edit(path, "    log_ratio += ", "    ")
    status, said = command("check", path)
    assert status == 1
    assert "FAILED the exact law is stationary" in said
    assert "takes the state 0000 from probability" in said
    assert "reverse proposal" in said


@pytest.mark.parametrize(
    ("old", "mistake", "words"),
    [
        (DRAW, "torch.rand_like(chance) < chance", "draws from torch's global generator"),
        ("dtype=torch.bool, device=self.device", "dtype=torch.bool ", "makes a tensor without"),
        (DRAW, "chance * 0 / self.params.flip > 1", "makes a NaN"),
    ],
)
def test_a_mistake_is_traced_to_its_line(jumpscope_app, new, edit, old, mistake, words):
    edit(path := new("flips"), old, mistake)
    assert f"{line_of(path, mistake)}, {words}" in first_flaw(path)


@pytest.mark.parametrize(
    ("slot", "old", "mistake", "words"),
    [
        (None, "bits ^ flips", "bits.logical_xor_(flips)", "changes the state that it is given"),
        (None, "Bars(seen,", "Bars(seen[:, None].repeat(1, 2),", "'Ones' cannot be drawn"),
        (None, '"Ones", plot', '"Ones", bars[0]', "holds a Bars, which is no view"),
        (None, "self.steps = 30", "pass", "must set self.steps"),
        (None, "(1 - 2 * p)", "(1 - 2 * p) + 0 / self.params.flip", "With flip=0: ZeroDivision"),
        (None, "def step(", "def step(:", "SyntaxError"),
        ("ebm.sampler", "(chains, n)", "(chains, n - 1)", "from 0000 to 0001"),
        ("ebm.energy", "roll(1, 1)", "roll(1)", "depends on the others in its batch"),
        ("text.order", "probabilities.square().sum(-1)", "positions.neg_()", "wrong places"),
        ("text.order", "square()", "log().mul(0)", "Some scores are NaN"),
        ("dna.guidance", "clamp(-1, 1)", "log()", "take no log of them"),
    ],
)
def test_a_mistake_is_explained(jumpscope_app, new, edit, slot, old, mistake, words):
    edit(path := new("mine", slot), old, mistake)
    assert words in first_flaw(path)


def test_a_rate_matrix_whose_rows_do_not_sum_to_zero(jumpscope_app, folder, edit):
    path = Path(shutil.copy(EXAMPLES / "uniform_diffusion.py", folder))
    edit(path, "jumps - jumps.sum(1).diag()", "jumps - jumps.sum(0).diag()")
    assert "not to 0" in first_flaw(path)


@pytest.mark.parametrize(
    ("rates", "words"),
    [([[-1, 2], [1, -2]], "transpose it"), ([[1, -1], [2, -2]], r"R\[0, 1\] is -1")],
)
def test_a_bad_rate_matrix_is_explained(rates, words):
    with pytest.raises(Flaw, match=words):
        require_rate_matrix(torch.tensor(rates))


def test_a_lesson_is_checked_and_an_unknown_name_refused(folder, command):
    lesson = Lesson(title="Talk", slides=(Slide(experiment="dna.rates", maximised="Absent"),))
    write_lesson(lesson, folder / "talk.toml")
    status, said = command("check", "talk.toml")
    assert (status, "there is no panel 'Absent'" in said) == (1, True)
    status, said = command("check", "nothing")
    assert (status, "the plugins are diffusion, dna" in said) == (2, True)
