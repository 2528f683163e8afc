"""Problem files, each checked on every state against the sum that its format means."""

import re
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
import torch

import jumpscope
import saved_as
from jumpscope import InputError
from jumpscope.cli import main
from jumpscope.engine.catalog import installed
from jumpscope.engine.matching import match
from jumpscope_ebm.files.problems import read_problem

STATES = np.array(list(product((0, 1), repeat=4)))
W = np.array([[0, 1.5, 3, 4], [1.5, 0, 2, 0], [3, 2, 0, 7], [4, 0, 7, 0]])
Q = np.array([[3.5, 2, 0, -6], [2, 0, -1.25, 0], [0, -1.25, -4, 1], [-6, 0, 1, 2]])
UPPER, FOLDED = np.triu(W), np.triu(Q) + np.triu(Q, 1)
CUTS = ((STATES @ W) * (1 - STATES)).sum(1)
PLAIN_CUTS = ((STATES @ (W > 0)) * (1 - STATES)).sum(1)
VALUES = ((STATES @ Q) * STATES).sum(1)
SPINS = 1 - 2 * STATES
ISING = ((SPINS @ np.triu(Q, 1)) * SPINS).sum(1) + SPINS @ Q.diagonal()
MARKET = "%%MatrixMarket matrix"


def terms(matrix, line="{i} {j} {w:g}", names=range(1, 5)):
    rows = (line.format(i=names[i], j=names[j], w=matrix[i, j]) for i, j in np.argwhere(matrix))
    return "".join(f"{row}\n" for row in rows)


def dense(matrix, names=("",) * 4):
    rows = (" ".join(f"{w:g}" for w in row) for row in matrix)
    return "".join(f"{name}{row}\n" for name, row in zip(names, rows, strict=True))


CUT, SPARSE = "4 5\n" + terms(UPPER), "4 7\n" + terms(np.triu(Q))
QBSOLV = "c a comment\np qubo 0 4 3 4\n" + terms(FOLDED, names=range(4))
FORMS = {
    "G-set": (CUT, -CUTS),
    "G-set from 0": ("4 5\n" + terms(UPPER, names=range(4)), -CUTS),
    "G-set both ways": ("4 10\n" + terms(W), -CUTS),
    "G-set unweighted": ("4 5\n" + terms(UPPER, "{i} {j}"), -PLAIN_CUTS),
    "repeats add up": ("4 10\n" + 2 * terms(UPPER), -2 * CUTS),
    "Biq Mac": (SPARSE, VALUES),
    "lower triangle": ("4 7\n" + terms(np.tril(Q)), VALUES),
    "both triangles": ("4 11\n" + terms(Q), VALUES),
    "QOBLIB": ("# ObjectiveOffset -2.5\n# Vars Non-zeros\n" + SPARSE, VALUES - 2.5),
    "OR-Library": ("1\n" + SPARSE, -VALUES),
    "qbsolv": (QBSOLV, VALUES),
    "DIMACS": ("c a graph\np edge 4 5\n" + terms(UPPER, "e {i} {j}"), -PLAIN_CUTS),
    "DIMACS weighted": ("p edge 4 5\n" + terms(UPPER, "e {i} {j} {w:g}"), -CUTS),
    "DIMACS both ways": ("p edge 4 10\n" + terms(W, "e {i} {j}"), -PLAIN_CUTS),
    "DIMACS both ways, counted once": ("p col 4 5\n" + terms(W, "e {i} {j}"), -PLAIN_CUTS),
    "pattern": (
        f"{MARKET} coordinate pattern general\n4 4 10\n" + terms(W, "{i} {j}"),
        -PLAIN_CUTS,
    ),
    "list with a repeat": (terms(UPPER, "{i} {j}") + "2 1\n", -PLAIN_CUTS),
    "list from 1": (terms(UPPER), -CUTS),
    "list from 0": (terms(UPPER, "{i} {j}", range(4)), -PLAIN_CUTS),
    "list of huge numbers": (terms(UPPER, names=(7, 2 * 10**6, 3 * 10**9, 10**12)), -CUTS),
    "list of a QUBO": (terms(FOLDED), VALUES),
    "names": (terms(UPPER, names="abcd"), -CUTS),
    "names unweighted": (terms(UPPER, "{i} {j}", "ceap"), -PLAIN_CUTS),
    "names like a header's": (terms(UPPER, "{i} {j}", "uvwx"), -PLAIN_CUTS),
    "header row": ("left right strength\n" + terms(UPPER), -CUTS),
    "header row and names": ("source target\n" + terms(UPPER, "{i} {j}", "abcd"), -PLAIN_CUTS),
    "other columns": ("weight from to type\n" + terms(UPPER, "{w:g} {i} {j} road"), -CUTS),
    "dimod BINARY": ("# vartype=BINARY\n" + terms(FOLDED, "{i} {j} {w:f}", range(4)), VALUES),
    "dimod SPIN": ("# vartype=SPIN\n" + terms(np.triu(Q), "{i} {j} {w:f}", range(4)), ISING),
    "a cut with a self-loop": ("# max-cut\n4 6\n2 2 -9\n" + terms(UPPER), -CUTS),
    "says to maximise": ("# a QUBO to maximise\n" + SPARSE, -VALUES),
    "dimod with an offset": ("# vartype=BINARY\n# offset=10\n" + terms(FOLDED), VALUES + 10),
    "qbsolv with a constant": ("c constant offset = -7\n" + QBSOLV, VALUES - 7),
    "METIS": ("4 5\n2 3 4\n1 3\n1 2 4\n1 3\n", -PLAIN_CUTS),
    "METIS weighted": ("4 5 001\n2 1.5 3 3 4 4\n1 1.5 3 2\n1 3 2 2 4 7\n1 4 3 7\n", -CUTS),
    "adjacency matrix": (dense(W), -CUTS),
    "matrix": (dense(Q), VALUES),
    "triangular matrix under its size": ("4\n" + dense(FOLDED), VALUES),
    "matrix with names": ("node a b c d\n" + dense(W, ("a ", "b ", "c ", "d ")), -CUTS),
}
SAVED_AS = saved_as.SAVED_AS | {
    "title": lambda text: "Experiment\n# by me\n" + text,  # Two words could be an edge.
    "quoted": lambda text: re.sub(r"\S+", r'"\g<0>"', text).replace(" ", ","),
}


def energies(path, **settings):
    """By the couplings that the chains use, which must agree with the file's own terms."""
    problem = read_problem(str(path), **settings)
    states = torch.tensor(list(product((False, True), repeat=problem.bits)))
    found = problem(states.to(problem.dtype)).tolist()
    assert found == [problem.true_energy(state) for state in states]
    return found


def solve(path, steps=100, **settings):
    return jumpscope.run("ebm.sample", energy="file", path=str(path), steps=steps, **settings)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_however_it_was_saved(write, form):
    text, expected = FORMS[form]
    for way, save in SAVED_AS.items():
        assert energies(write(save(text))) == expected.tolist(), way


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_dropped_on_sampling(write, form):
    assert match(Path(write(FORMS[form][0])), installed())[0] == "ebm.sample"


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
@pytest.mark.parametrize("stored", [np.array, scipy.sparse.coo_array])
def test_matrix_market_as_scipy_writes_it(tmp_path, stored, symmetry):
    for matrix, expected in ((W, -CUTS), (Q, VALUES)):
        scipy.io.mmwrite(tmp_path / "m.mtx", stored(matrix), symmetry=symmetry)
        assert energies(tmp_path / "m.mtx") == expected.tolist()


def test_lists_and_arrays_as_networkx_and_numpy_write_them(tmp_path):
    path = tmp_path / "graph.txt"
    nx.write_edgelist(nx.from_numpy_array(W), path)
    assert energies(path) == (-CUTS).tolist()
    nx.write_edgelist(nx.from_numpy_array(W, edge_attr=None), path)
    assert energies(path) == (-PLAIN_CUTS).tolist()
    np.savetxt(path, [(i, j, W[i, j]) for i, j in np.argwhere(UPPER)])
    assert energies(path) == (-CUTS).tolist()
    np.save(tmp_path / "q.npy", Q)
    assert energies(tmp_path / "q.npy") == VALUES.tolist()


def test_tables_as_pandas_writes_them(write):
    rows = terms(UPPER, "{i},{j}").split()
    indexed = ",a,b\n" + "".join(f"{n},{row}\n" for n, row in enumerate(rows))
    assert energies(write(indexed)) == (-PLAIN_CUTS).tolist()
    labelled = " 0 1 2 3\n" + dense(Q, ("0 ", "1 ", "2 ", "3 "))
    for text in (labelled, "0 1 2 3\n" + dense(Q)):
        assert energies(write(text.replace(" ", ","))) == VALUES.tolist()


def test_a_workbook_with_names_that_hold_spaces(tmp_path):
    book, names = openpyxl.Workbook(), ["New York", "Oslo", "Le Mans", "Depot #4"]
    book.active.append(["Notes on the roads"])
    sheet = book.create_sheet("Roads")
    sheet.append(["Source", "Target", "Weight"])
    for i, j in np.argwhere(UPPER):
        sheet.append([names[i], names[j], W[i, j]])
    book.save(path := tmp_path / "roads.xlsx")
    assert energies(path) == (-CUTS).tolist()
    assert solve(path).findings["variables"] == ", ".join(names)


@pytest.mark.parametrize("mark", [" ", ",", ";"])
def test_a_long_list_is_read_to_its_end_and_a_late_fault_is_placed(write, mark):
    text = "4 10000\n" + 2000 * terms(UPPER)
    assert energies(write(text.replace(" ", mark))) == (-2000 * CUTS).tolist()
    with pytest.raises(InputError, match=r"line 10002: an index .* got '3 5 7'"):
        read_problem(write(f"{text}3 5 7\n".replace(" ", mark)))


def test_three_terms_are_not_a_matrix_under_a_vartype(write):
    assert energies(write("# vartype=BINARY\n0 1 1\n1 0 1\n1 1 0\n")) == [0, 0, 0, 2]


def test_the_user_may_minimise_what_the_file_says_to_maximise(write):
    assert energies(write("# maximize x'Qx\n" + SPARSE), maximise=False) == VALUES.tolist()


def test_a_metis_ring_is_no_list_of_edges(write):
    ring = read_problem(write("4 4\n2 4\n1 3\n2 4\n1 3\n"))
    assert ring.understood["Size"] == "4 nodes, 4 edges"


def test_networkx_attributes_are_the_weight_or_are_listed(write):
    path = write(terms(UPPER, "{i} {j} {{'length': {w:g}, 'colour': 'red'}}"))
    assert energies(path) == (-CUTS).tolist()
    facts = read_problem(path).understood
    assert (facts["Weights"], facts["Left out"]) == ("“length”", "the attribute 'colour'")
    with pytest.raises(InputError, match="any of length, cost may be the weight"):
        read_problem(write("0 1 {'length': 2, 'cost': 3}\n"))


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n-1,2,0\n0,-1,2\n0,0,-3\n",
        "-1,2,0\n,-1,2\n,,-3\n",
        "-1\t\t\n2\t-1\t\n\t2\t-3\n",
        ",a,b,c\na,-1,2,\nb,,-1,2\nc,,,-3\n",
        "{(0, 0): -1, (0, 1): 2, (1, 1): -1, (1, 2): 2, (2, 2): -3}",
        "Q = defaultdict(<class 'int'>, {('a', 'a'): np.float64(-1.0), ('a', 'b'): 2,\n"
        " ('b', 'b'): -1, ('b', 'c'): 2, ('c', 'c'): -3})",
    ],
    ids=range(6),
)
def test_a_small_qubo_as_people_keep_it(write, text):
    assert energies(path := write(text)) == [0, -3, -1, -2, -1, -4, 0, -1]
    assert match(Path(path), installed())[0] == "ebm.sample"


@pytest.mark.parametrize(("other", "cut"), [("700", 2200), ('"0,5"', 2)])
def test_a_quoted_comma_parts_thousands_unless_another_cannot(write, other, cut):
    assert min(energies(write(f'from,to,weight\n1,2,"1,500"\n2,3,{other}\n'))) == -cut


def test_the_solution_panel_gives_the_best_value(make, write):
    experiment = make(energy="file", path=write(CUT))
    state = experiment.advance(experiment.start(), 0, 50)
    panels = {getattr(each, "title", ""): each for each in experiment.show(state, {})}
    assert f"best cut so far is {CUTS.max():g}." in panels["Solution"].caption


def test_the_user_overrules_the_kind_and_the_sense(write):
    assert energies(write(SPARSE), maximise=True) == (-VALUES).tolist()
    assert energies(write(CUT), maximise=True) == (-CUTS).tolist()
    assert energies(write(CUT), problem="qubo") == ((STATES @ W) * STATES).sum(1).tolist()
    looped = write("4 6\n2 2 9\n" + terms(UPPER))
    assert energies(looped, problem="maxcut") == (-CUTS).tolist()
    assert "1 on the diagonal" in read_problem(looped, problem="maxcut").understood["Left out"]


@pytest.mark.parametrize(
    ("text", "field", "least"),
    [
        ("4 3\n1 2\n2 3\n1 4\n", "layout", {"header": -3, "edges": -4}),
        ("left right\na b\nb c\n", "layout", {"header": -2, "edges": -3}),
        ("# cut\n3 3 2\n2 1 -1\n3 1 4\n", "layout", {"header": -4, "edges": -4}),
        ("0 1 1.000000\n1 2 -3.000000\n", "problem", {"maxcut": -1, "qubo": -3, "ising": -4}),
        ("# a QUBO\n3 2\n1 2 1\n2 3 -3\n", "problem", {"maxcut": -1, "qubo": -6, "ising": -4}),
        ("0 -1 2\n-1 0 0\n2 0 0\n", "problem", {"maxcut": -2, "qubo": -2, "ising": -6}),
        ("1 1 1\n1 2 5\n", "problem", {"maxcut": -5, "qubo": 0, "ising": -6}),
        ("3 3\n1 2 1\n2 2 1\n2 3 1\n", "problem", {"maxcut": -2, "qubo": 0, "ising": -3}),
        ("3 3\n1 2 1\n2 2 1\n2 3 -1\n", "problem", {"maxcut": -1, "qubo": -1, "ising": -3}),
        ("# Ising\n0 0 2\n1 1 -1\n0 1 1\n", "problem", {"ising": -4, "qubo": -1, "maxcut": -1}),
        ("i,j,J\n0,0,2\n1,1,-1\n0,1,1\n", "problem", {"ising": -4, "qubo": -1, "maxcut": -1}),
        ("{(0, 1): 2, (1, 2): -1}", "problem", {"maxcut": -2, "qubo": -1, "ising": -3}),
        ("# maximises a set\n0 0 -1\n1 1 -2\n0 1 6\n", "maximise", {"true": -3, "false": -2}),
        ("# vartype=SPIN H = -Σ\n0 1 1\n1 2 1\n0 2 1\n", "maximise", {"true": -3, "false": -1}),
        ("2\n2 1\n1 1 5\n2 2\n1 2 3\n2 2 1\n", "instance", {"1": -5, "2": -7}),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_two_plausible_readings_are_asked_about(write, text, field, least):
    with pytest.raises(InputError, match=f"set {field}") as caught:
        solve(write(text))
    assert (caught.value.field, caught.value.options) == (field, tuple(least))
    for option, energy in least.items():
        assert solve(write(text), 20, **{field: option}).report["min_energy"] == energy


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3 2\n1 2 1\n2 4 1\n", "line 3: an index must be from 1 to 3"),
        ("3 1\n\n0 3 1\n", "line 3: an index"),
        ("3 1\n1 2 heavy\n", "line 2: the weight must be a number"),
        ("3 1\n1 2 inf\n", "line 2: the weight must be within"),
        ("3 1\n1 2 1,234\n", "line 2: the comma in 1,234 is ambiguous"),
        ("3 2\n1 2 1\n2 3\n", "line 3: expected 'i j weight'"),
        ("3 2\n1 2 1\n", "line 1: it promises 2 terms, but only 1"),
        ("3 1\n1 2 1\n2 3 1\n", "line 3: one term more"),
        ("999999999 1\n1 2 1\n", "line 1: the number of nodes"),
        ("p qubo 0 3\n", "line 1: expected 'p qubo"),
        ("1 2 NaN\n2 3 1\n3 4 1\n", "line 1: the weight must be a number"),
        ("source,target,weight\n3,2,\n1,2,1\n1,3,1\n", "line 2: expected 3 columns"),
        ("x 2 1\n2 3 1\n3 4 1\n4 1 1\n", "line 1: an index"),
        ("1 2 1 9\n2 3 1 9\n", "line 1: expected 'i j weight', or a square"),
        ("3\n2 1\n1 1 5\n", "promises 3 problems, but 1"),
        (f"{MARKET} coordinate real general\n2 3 1\n1 2 1\n", "must be square"),
        (f"{MARKET} array real general\n99999 99999\n1\n", "but 1 follow"),
        (f"{MARKET} coordinate complex general\n2 2 1\n1 2 1 1\n", "complex"),
        ("1 2 " * 40_000, "a line is over the limit"),
        ("Once upon a time\n", "no list of pairs"),
        (" \n", "empty"),
        ("{(0, 1): 2}, {0: -1}", "one whole dict"),
        ("\\ model\nMinimize\n obj: x + [ 2 x * y ] / 2\nBinary\n x y\nEnd\n", "an LP file"),
        ("NAME demo\nROWS\n N obj\nCOLUMNS\n x obj 1\nENDATA\n", "an MPS file"),
        ("c a formula\np cnf 3 2\n1 -3 0\n2 3 0\n", "a CNF formula"),
        ("\n".join(nx.generate_gml(nx.cycle_graph(3))), "GML"),
        ("\n".join(nx.generate_graphml(nx.cycle_graph(3))), "GraphML"),
        ('{"type": "BinaryQuadraticModel", "offset": 0}', "BQM JSON"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_cannot_be_taken_is_told_why(write, text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read_problem(write(text))
    assert caught.value.field == "path"


@pytest.mark.parametrize("scale", [1e-3, 1e5])
def test_a_file_is_annealed_at_its_own_scale(write, scale):
    """Every edge of an even ring can be cut."""
    text = "40 40 J\n" + "".join(f"{i + 1} {(i + 1) % 40 + 1} {scale}\n" for i in range(40))
    report = solve(write(text), 300).report
    assert report["best_cut"] == 40 * scale == -report["min_energy"]


def one_hot(size):
    """Exactly one bit pays, and the last but one pays best, by less than float32 can see."""
    gains = [10**8 + n % 3 + 3 * (n == size - 2) for n in range(size)]
    matrix = np.triu(np.full((size, size), 2 * 10**8), 1) - np.diag(gains)
    header = f"p qubo 0 {size} {size} {size * (size - 1) // 2}\n"
    return header + terms(matrix, "{i} {j} {w}", range(size)), -max(gains)


@pytest.mark.parametrize(
    ("size", "sampler"), [(10, "block"), (10, "gwg"), (10, "gibbs"), (10, "exact"), (60, "block")]
)
def test_small_differences_under_large_penalties_are_found(write, size, sampler):
    text, least = one_hot(size)
    for seed in range(2):
        run = solve(write(text), 300, sampler=sampler, seed=seed)
        assert run.report["best_value"] == run.report["min_energy"] == least
        assert run.findings["best_state"] == "0" * (size - 2) + "10"
        assert run.state.lowest.bits.nonzero().tolist() == [[size - 2]]


@pytest.mark.parametrize("sampler", ["block", "gwg", "gibbs", "dmala"])
def test_the_value_is_that_of_the_state_even_in_a_short_run(write, sampler):
    weights = np.triu(np.random.default_rng(0).integers(-(10**11), 10**11, (30, 30)))
    run = solve(write(terms(weights, "{i} {j} {w}", range(30))), 2, sampler=sampler, maximise=True)
    bits = np.array([*map(int, run.findings["best_state"])])
    assert run.report["best_value"] == bits @ weights @ bits


def test_the_command_line_says_how_it_read_and_prints_every_digit(write, capsys):
    path = write("# ObjectiveOffset 1234567.25\n" + SPARSE)
    main(
        ["run", "ebm.sample", "--set", "energy=file", "--set", f"path={path}", "--set", "steps=50"]
    )
    out, err = capsys.readouterr()
    assert re.search(rf"best_value +{1234567.25 + VALUES.min()}\n", out)
    assert re.search(rf"best_state +{''.join(map(str, STATES[VALUES.argmin()]))}\n", out)
    for fact in ("a QUBO, minimised", "4 variables", "counts twice", "1234567.25", "1 to 4"):
        assert fact in err


def test_the_report_panel_gives_every_digit(make, write):
    experiment = make(energy="file", path=write("2 1\n1 2 1234567890.125\n"))
    for state in (experiment.start(), experiment.advance(experiment.start(), 0, 5)):
        *_, report = experiment.show(state, {})
        assert ["best cut", "1,234,567,890.125", ""] in report.view().rows


def test_log_z_of_a_file_includes_its_offset(write):
    path = write("# ObjectiveOffset 3\n" + SPARSE)
    exact = np.log(np.exp(-0.2 * (VALUES + 3)).sum())
    for estimator, within in (("exact", 1e-12), ("ais", 0.05)):
        settings = {"beta": 0.2, "estimator": estimator, "rungs": 100}
        run = jumpscope.run("ebm.partition", energy="file", path=path, **settings)
        assert run.report["log_z"] == pytest.approx(exact, abs=within)
    assert run.read["Offset"] == "3"


def test_a_changed_file_is_read_again(write):
    for weight in (1, 25):
        assert solve(write(f"2 1\n1 2 {weight}\n"), 20).report["best_cut"] == weight


@pytest.mark.parametrize(
    ("text", "experiment"),
    [
        ("p cnf 3 1\n1 -3 0\n", "ebm.sample"),
        ("0 1 1 0\n1 0 0 1\n1 0 0 1\n0 1 1 0\n", "ebm.sample"),
        ("".join(f"{n} {n + 1} 1\n" for n in range(5000)), "ebm.sample"),
        ("bits,label\n011000,cat\n001011,dog\n110100,cat\n", "ebm.train"),
        ("0 1 1\n1 0 1\n1 1 0\n0 0 0\n", "ebm.train"),
        ("0 1 1 0\n1 0 1 1\n1 1 0 0\n0 0 0 1\n", "ebm.train"),
        ("1 -1 1\n-1 -1 1\n1 1 -1\n1 1 1\n", "ebm.train"),
        ("bits,count\n0110,12\n1011,3\n1100,7\n", "ebm.train"),
        ("state,count\n0,183\n1,876\n10,52\n11,7\n100,31\n101,9\n", "ebm.train"),
        ("a,b,c\nY,N,N\nN,N,Y\nY,Y,N\nN,Y,N\n", "ebm.train"),
        (",a,b\n0,0,1\n1,1,1\n2,1,0\n3,0,0\n", "ebm.train"),
        ("u,v,w\n0,0,1\n1,1,1\n1,1,0\n0,0,0\n", "ebm.train"),
        ("In 1010 it rained.\nThen it stopped.\n", "text.train"),
        ("Ada Lovelace\nAlan Turing\nGrace Hopper\nEmmy Noether\n", "text.train"),
        ("Maximise the joy of it.\nThen rest - and think: why?\n", "text.train"),
    ],
    ids=lambda value: value[:12],
)
def test_a_dropped_file_finds_its_experiment(write, text, experiment):
    assert match(Path(write(text)), installed())[0] == experiment
