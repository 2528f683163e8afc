import gzip
from itertools import product
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import jumpscope
from jumpscope import InputError
from jumpscope.engine.catalog import installed
from jumpscope.engine.matching import match
from jumpscope_ebm.files.bits import read_bits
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


ROWS = ["001011", "000000", "110100", "000001", "111111"]
LABELS = ["cat", "dog", "cat", "eel", "dog"]
LAYOUTS = {
    "strings": ("", lambda row, label: row),
    "header": ("pixels", lambda row, label: row),
    "label last": ("bits label", lambda row, label: f"{row} {label}"),
    "label first": ("", lambda row, label: f"{label} {row}"),
    "binary label": ("x y", lambda row, label: f"{row} {int(label == 'cat')}"),
    "guarded": ("", lambda row, label: f"'{row}"),
    "columns": ("", lambda row, label: " ".join(row)),
    "numbered columns": ("0 1 2 3 4 5", lambda row, label: " ".join(row)),
    "columns and label": ("", lambda row, label: " ".join([*row, label])),
    "named binary label": ("Class a b c d e f", lambda row, label: " ".join(["1", *row])),
    "odd one last": ("p0 p1 p2 p3 p4 p5 is_3", lambda row, label: " ".join([*row, "1"])),
    "odd one first": ("y 0 1 2 3 4 5", lambda row, label: " ".join(["1", *row])),
    "odd ones at both edges": ("ok x1 x2 x3 x4 x5 x6 y1", lambda row, _: " ".join(f"1{row}0")),
    "two series": ("a1 a2 a3 a4 b1 b2", lambda row, label: " ".join(row)),
    "no series": ("red hot big old wet x1", lambda row, label: " ".join(row)),
    "floats": ("", lambda row, label: " ".join(f"{bit}.0" for bit in row)),
    "exponents": ("", lambda row, label: " ".join(f"{bit}E+00" for bit in row)),
    "truth values": ("", lambda row, label: " ".join(str(bit == "1") for bit in row)),
}


def as_strings(table):
    return ["".join(map(str, row)) for row in table.rows]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_of_bits_however_they_were_saved(write, layout):
    header, line = LAYOUTS[layout]
    text = "\n".join([header, *map(line, ROWS, LABELS)])
    for way, save in SAVED_AS.items():
        assert as_strings(read_bits(write(save(text)))) == ROWS, way


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.integers(1, 9).flatmap(
        lambda n: st.lists(st.text("01", min_size=n, max_size=n), min_size=1)
    ),
    st.sampled_from(["", ",", " "]),
)
def test_any_rows_come_back_as_they_were_written(write, rows, mark):
    assert as_strings(read_bits(write("\n".join(map(mark.join, rows))))) == rows


def test_a_label_is_found_in_a_file_that_is_sorted_by_it(write):
    table = read_bits(write("".join(f"0,1,1,0,{n // 150}\n" for n in range(450))))
    assert table.rows.shape == (450, 4)
    assert table.labels == {"0": 150, "1": 150, "2": 150}


def test_the_odd_column_is_the_label_unless_the_user_names_another(write):
    path = write("p0,p1,p2,bias,is_three\n0,1,1,1,0\n1,0,0,1,1\n")
    assert as_strings(read_bits(path, label="is_three")) == ["0111", "1001"]
    table = read_bits(write("p0,p1,p2,is_three\n0,1,1,0\n1,0,0,1\n"))
    assert as_strings(table) == ["011", "100"]
    assert table.layout.names[table.layout.label] == "is_three"


def test_the_user_chooses_where_a_file_is_ambiguous(write):
    path = write("before,after\n" + "".join(f"{row},{row[::-1]}\n" for row in ROWS))
    with pytest.raises(InputError, match="'before' and 'after' each hold bitstrings"):
        read_bits(path)
    assert as_strings(read_bits(path, column="Before")) == ROWS
    assert as_strings(read_bits(path, label="2")) == ROWS
    with pytest.raises(InputError, match="number from 1 to 2"):
        read_bits(path, label="3")
    path = write("\n".join(",".join(row + "1") for row in ROWS))
    assert as_strings(read_bits(path, label="7")) == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("110011\n101010\n1011\n111000\n", "line 3 has 4 bits.*leading zeros"),
        ("110011\n1O1010\n101100\n111000\n", "line 2 has '1O1010'"),
        ("11x011\n101010\n101100\n111000\n", "line 1 has '11x011'"),
        ("1,0,1\n0,2,1\n1,1,0\n0,0,1\n", "line 2 has '2'"),
        ("1,0,1\n0,1,1\n1,1,7\n0,0,1\n", "line 3 has '7'"),
        ("1,0,1\n#N/A,1,1\n1,1,0\n0,0,1\n", "line 2 has '#N/A'"),
        ("1,0,1\n0,,1\n1,1,0\n0,0,1\n", "line 2 has ''"),
        ("1,0,1\n0,1\n1,1,0\n0,0,1\n", "line 2 has 2 columns"),
        ("0,200,31,0,77,5\n0,0,255,0,18,9\n" * 3, "line 1 has '200'"),
        ("0,200,31,40,77,5\n0,90,255,20,18,9\n" * 3, "threshold"),
        ("Once upon a time\nthere was a cat\n", "does not hold rows of 0 and 1"),
        (("01" * 3000 + "\n") * 4, "limit is 4,096"),
        ("\n\n", "empty"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_rows_name_their_line(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_bits(write(text))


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
