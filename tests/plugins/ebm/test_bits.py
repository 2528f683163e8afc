"""Files into rows of bits."""

import gzip
import io
import json
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import jumpscope
from jumpscope import InputError
from jumpscope_ebm.files import bits
from jumpscope_ebm.files.bits import read_bits, resembles_bits
from saved_as import SAVED_AS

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
    "one more of the series": ("q1 q2 q3 q4 q5 q5a", lambda row, label: " ".join(row)),
    "a label in words": (
        "",
        lambda row, label: " ".join([*row, "yes" if label == "cat" else "no"]),
    ),
    "labels at both edges": ("is_ok x1 x2 x3 x4 x5 x6 y1", lambda row, _: " ".join(f"1{row}0")),
    "two series": ("a1 a2 a3 a4 b1 b2", lambda row, label: " ".join(row)),
    "no series": ("red hot big old wet x1", lambda row, label: " ".join(row)),
    "Y and N": ("a b c d e f", lambda row, label: " ".join("NY"[int(bit)] for bit in row)),
    "T and F": ("", lambda row, label: " ".join("FT"[int(bit)] for bit in row)),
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
    assert table.facts["Left out"] == "columns: column 5"


def test_the_odd_column_is_the_label_unless_the_user_names_another(write):
    path = write("p0,p1,p2,bias,is_three\n0,1,1,1,0\n1,0,0,1,1\n")
    assert as_strings(read_bits(path, label="is_three")) == ["0111", "1001"]
    table = read_bits(write("p0,p1,p2,is_three\n0,1,1,0\n1,0,0,1\n"))
    assert as_strings(table) == ["011", "100"]
    assert table.facts["Left out"] == "columns: is_three"


def test_the_user_chooses_where_a_file_is_ambiguous(write):
    path = write("before,after\n" + "".join(f"{row},{row[::-1]}\n" for row in ROWS))
    with pytest.raises(InputError, match="before, after each hold bitstrings"):
        read_bits(path)
    assert as_strings(read_bits(path, column="Before")) == ROWS
    assert as_strings(read_bits(path, label="2")) == ROWS
    with pytest.raises(InputError, match="one of before, after"):
        read_bits(path, label="3")
    path = write("\n".join(",".join(row + "1") for row in ROWS))
    assert as_strings(read_bits(path, label="7")) == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("110011\n101010\n1011\n111000\n", "line 3 has 4 bits.*leading zeros"),
        ("110011\n101010\n001011\n111\n", "line 4 has 3 bits.*cut short"),
        ("110011\n1O1010\n101100\n111000\n", "line 2 has '1O1010'"),
        ("11x011\n101010\n101100\n111000\n", "line 1 has '11x011'"),
        ("1,0,1\n0,2,1\n1,1,0\n0,0,1\n", "line 2 has '2'"),
        ("1,0,1\n0,1,1\n1,1,7\n0,0,1\n", "line 3 has '7'"),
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


ARRAY = np.array([list(map(int, row)) for row in ROWS])


def npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def saved_by_numpy(array, **options):
    np.savetxt(content := io.StringIO(), array, **options)
    return content.getvalue()


PRINTED = {
    "lists": "\n".join(map(str, ARRAY.tolist())),
    "tuples": "\n".join(str(tuple(row)) for row in ARRAY.tolist()),
    "truth values": "\n".join(map(str, (ARRAY > 0).tolist())),
    "numpy scalars": "\n".join(str(list(row)) for row in ARRAY),
    "str": str(ARRAY),
    "repr": repr(ARRAY.astype(np.float32)),
    "wrapped": np.array2string(ARRAY, max_line_width=10),
    "json": json.dumps(ARRAY.tolist()),
    "indented json": json.dumps(ARRAY.tolist(), indent=2),
    "strings": str(ROWS),
    "titled": "My rows\n" + "\n".join(map(str, ARRAY.tolist())),
    "with labels": "\n".join(f"{row} {n % 2}" for n, row in enumerate(ARRAY.tolist())),
    "in a cell": "row,label\n" + "".join(f'"{row}",cat\n' for row in (1 - 2 * ARRAY).tolist()),
    "savetxt": saved_by_numpy(ARRAY, header="a b c d e f"),
    "spins": saved_by_numpy(1 - 2 * ARRAY, fmt="%+3d"),
    "spins and a phase": saved_by_numpy(np.c_[1 - 2 * ARRAY, [0, 1, 0, 0, 1]], fmt="%.1f"),
    "binary literals": "\n".join(f"0b{row}" for row in ROWS),
    "braces": "\n".join("{" + ", ".join(row) + "};" for row in ROWS),
    "a label of 1 and -1": saved_by_numpy(np.c_[ARRAY, [1, -1, 1, 1, -1]], fmt="%d"),
    "signs": "\n".join(ROWS).replace("0", "+").replace("1", "-"),
    "yes and no": "\n".join(",".join("yes" if b else "no" for b in row) for row in ARRAY),
    "pandas": ",0,1,2,3,4,5\n"
    + saved_by_numpy(np.c_[[9, 0, 1, 7, 3], ARRAY], fmt="%d", delimiter=","),
    "pandas series": "0\n" + "\n".join(ROWS),
    "from R": "a b c d e f\n" + saved_by_numpy(np.c_[1:6, ARRAY], fmt="%d"),
    "npy": npy(ARRAY),
    "npy of pictures": npy(ARRAY.reshape(-1, 2, 3) > 0),
    "npy of spins": gzip.compress(npy(1.0 - 2 * ARRAY)),
    "npy of strings": npy(np.array(ROWS)),
}


@pytest.mark.parametrize("form", PRINTED)
def test_rows_as_programs_write_them(write, form):
    assert as_strings(read_bits(write(PRINTED[form]))) == ROWS
    if isinstance(PRINTED[form], str):
        assert resembles_bits(PRINTED[form])


def test_three_numbered_columns_are_a_header(write):
    assert as_strings(read_bits(write("0,1,2\n0,1,1\n1,0,0\n"))) == ["011", "100"]


@pytest.mark.parametrize(
    "text",
    [
        "bitstring,count\n001,1200\n110,3\n111,0\n",
        "Shots;a;b;c\n1.200;0;0;1\n3;1;1;0\n",
        'state,Frequency\n001,"1,200"\n110,3\n',
        "```csv\nbits,count\n001,1200\n110,3\nTotal,1203\n```\n",
        "{'001': 1200, '110': 3}",
        '{\n "0 01": 1200,\n "1 10": 3\n}',
    ],
)
def test_rows_are_weighted_by_their_counts(write, text):
    assert Counter(as_strings(read_bits(write(text)))) == {"001": 1200, "110": 3}


def test_shares_and_huge_counts_keep_their_proportions(write, monkeypatch):
    monkeypatch.setattr(bits, "MAX_ROWS", 1000)
    for text in ("bits,probability\n01,0.75\n10,0.25\n", "bits,count\n01,3e9\n10,1e9\n"):
        assert Counter(as_strings(read_bits(write(text)))) == {"01": 750, "10": 250}


def test_rows_that_were_never_seen_are_reported(write):
    table = read_bits(write("bits,count\n01,3\n10,0\n11,2\n"))
    assert table.facts["Left out"] == "rows with a count of 0: 1"


def test_a_model_learns_the_counts(write):
    rows = "".join(f"{n:03b},{900 if n == 5 else 10}\n" for n in range(8))
    result = jumpscope.run("ebm.train", data=write(f"bits,count\n{rows}"), steps=100, hidden=2)
    assert (result.report["rows"], result.report["bits"]) == (970, 3)
    assert result.samples.count("101") > 0.8 * len(result.samples)
    assert result.read["Counts"] == "“count” weights the file's 8 rows"


@pytest.mark.parametrize(
    ("text", "setting", "name", "taken", "declined"),
    [
        ("hot,red,y\n0,1,1\n1,0,1\n", "label", "y", ["01", "10"], ["011", "101"]),
        ("ok,x1,x2,x3\n1,0,1,1\n1,1,0,0\n", "label", "ok", ["011", "100"], ["1011", "1100"]),
        ("0011 2\n0101 1\n", "counts", "column 2", ["0011", "0011", "0101"], ["0011", "0101"]),
        ("a,count,b\n0,1,1\n1,0,1\n", "counts", "count", ["01"], ["011", "101"]),
        ("a,b,count\n0,1,2\n0,1,3\n", "counts", "count", ["01"] * 5, ["01"] * 2),
        ("bits,n\n0011,2\n0101,0\n", "counts", "n", ["0011", "0011"], ["0011", "0101"]),
    ],
)
def test_where_two_readings_are_plausible_it_asks(write, text, setting, name, taken, declined):
    with pytest.raises(InputError) as question:
        read_bits(write(text))
    assert (question.value.field, question.value.options) == (setting, (name, "nothing"))
    assert as_strings(read_bits(write(text), **{setting: name})) == taken
    assert as_strings(read_bits(write(text), **{setting: "nothing"})) == declined


@pytest.mark.parametrize("gap", ["NA", "", "nan", "?", "#N/A", "None"])
@pytest.mark.parametrize("place", [0, 2, 4])
def test_rows_with_a_missing_bit_are_left_out_and_counted(write, gap, place):
    rows = [random.Random(n).choices("01", k=5) for n in range(30)]
    for row in rows[::3]:
        row[place] = gap
    table = read_bits(write("\n".join(map(",".join, rows))))
    assert as_strings(table) == ["".join(row) for row in rows if gap not in row]
    assert table.facts["Left out"] == "rows with a missing bit: 10"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b,c\n0,1,1\n1,0,NA\n1,1,NA\n", "only 1 of its 3 rows"),
        ("q1,q2,q3,q4\n0,1,1,2\n1,0,0,3\n", "line 2 has '2' under 'q4'"),
        ("1,-1,1\n-1,-1,1\n1,0,-1\n-1,1,1\n", "only 1 and -1 belong"),
        ("bits,count\n01,3\n10,-2\n", "line 3 has '-2' for its count"),
        (str(np.ones((2000, 8), int)), "printed with"),
        ("[0, 1, 1]\n[1, 0, 0]\n[1, 1", "brackets do not all close"),
        ("(1),1,(1)\n1,(1),1\n", "0 and 1|0 or 1"),
        ("0,1,0\n1,0,-1\n1,1,1\n0,0,-1\n", "line 2 has '-1' under 'column 3'"),
        (npy(np.array([{}, {}])), "pickled objects"),
        (npy(ARRAY)[:-9], "cannot be read"),
        (gzip.compress(b"0,1," * 10**6), "limit of 16,384 cells"),
    ],
    ids=range(11),
)
def test_what_cannot_be_read_whole_is_refused(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read_bits(write(content))
