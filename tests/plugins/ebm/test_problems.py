import gzip
from itertools import product
from pathlib import Path

import pytest
import torch

import jumpscope
from jumpscope import InputError
from jumpscope.engine.catalog import installed
from jumpscope.engine.matching import match
from jumpscope_ebm.files.problems import read_problem

EDGES = [(1, 2, 1.5), (2, 3, -2), (3, 4, 1), (4, 1, 3), (1, 3, 1), (3, 1, 2), (2, 2, 9)]
CUT = "4 7\n" + "".join(f"{i} {j} {w}\n" for i, j, w in EDGES)
TERMS = [(0, 0, 3.5), (2, 2, -4), (0, 1, 2), (1, 2, -1.25), (0, 2, 6)]
QUBO = "c a comment\np qubo 0 4 2 3\n" + "".join(f"{i} {j} {w}\n" for i, j, w in TERMS)
STATES = list(product((0, 1), repeat=4))

SAVED_AS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n \n"),
    "title": lambda text: "My experiment\n# by me\n" + text,
    "upper case": str.upper,
    "tabs": lambda text: text.replace(" ", "\t"),
    "commas": lambda text: text.replace(" ", ","),
    "semicolons": lambda text: text.replace(" ", ";").replace(".", ","),
}


def energies(path, maximise=False):
    return read_problem(path, maximise)(torch.tensor(STATES).float()).tolist()


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_cut_is_minus_the_energy(write, way):
    cuts = [sum(w for i, j, w in EDGES if b[i - 1] != b[j - 1]) for b in STATES]
    assert energies(write(SAVED_AS[way](CUT))) == [-cut for cut in cuts]


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_qubo_is_the_energy_unless_maximised(write, way):
    values, path = (
        [sum(w * b[i] * b[j] for i, j, w in TERMS) for b in STATES],
        write(SAVED_AS[way](QUBO)),
    )
    assert energies(path) == values
    assert energies(path, maximise=True) == [-value for value in values]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3 2\n1 2 1\n2 4 1\n", "line 3: an index must be from 1 to 3"),
        ("3 1\n\n0 2 1\n", "line 3: an index"),
        ("3 1\n1 2 heavy\n", "line 2: the weight must be a number"),
        ("3 1\n1 2 nan\n", "line 2: the weight must be within"),
        ("3 1\n1 2 1,234\n", "line 2: the comma in 1,234 is ambiguous"),
        ("3 2\n1 2 1\n2 3\n", "line 3: expected 'i j weight'"),
        ("3 2\n1 2 1\n", "line 1: it promises 2 terms, but only 1"),
        ("3 1\n1 2 1\n2 3 1\n", "line 3: one term more"),
        ("1 2 1\n2 3 1\n", "line 1: expected the header"),
        ("999999999 1\n1 2 1\n", "line 1: the number of nodes"),
        ("p qubo 0 3\n", "line 1: expected 'p qubo"),
        ("Once upon a time\n", "no header"),
        (" \n", "empty"),
    ],
)
def test_a_malformed_problem_names_its_line(write, text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read_problem(write(text))
    assert caught.value.field == "path"


@pytest.mark.parametrize("scale", [1e-3, 1e5])
def test_a_file_is_annealed_at_its_own_scale(write, scale):
    """Every edge of an even ring can be cut."""
    text = "40 40 J\n" + "".join(f"{i + 1} {(i + 1) % 40 + 1} {scale}\n" for i in range(40))
    run = jumpscope.run("ebm.sample", energy="file", path=write(text), sampler="block", steps=300)
    assert run.report["best_cut"] == pytest.approx(40 * scale) == -run.report["min_energy"]


def test_a_changed_file_is_read_again(write):
    for weight in (1, 25):
        path = write(f"2 1\n1 2 {weight}\n")
        run = jumpscope.run("ebm.sample", energy="file", path=path, steps=20)
        assert run.report["best_cut"] == weight


@pytest.mark.parametrize(
    ("text", "experiment"),
    [
        (CUT, "ebm.sample"),
        (QUBO, "ebm.sample"),
        ("bits,label\n011000,cat\n001011,dog\n110100,cat\n", "ebm.train"),
        ("0 1 1\n1 0 1\n1 1 0\n0 0 0\n", "ebm.train"),
        ("In 1010 it rained.\nThen it stopped.\n", "text.train"),
    ],
    ids=["cut", "qubo", "strings", "columns", "prose"],
)
def test_a_dropped_file_finds_its_experiment(write, text, experiment):
    assert match(Path(write(text)), installed())[0] == experiment
