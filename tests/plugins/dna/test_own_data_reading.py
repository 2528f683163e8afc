"""Files into data sets: formats, labels, windows and the split."""

import gzip
import json
import random
import re
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jumpscope import InputError
from jumpscope.kit import tables
from jumpscope_dna.alphabet import decode, encode
from jumpscope_dna.datasets import HELD_OUT, TRAINING
from jumpscope_dna.own_data import loading, windows
from jumpscope_dna.own_data.params import FileParams
from jumpscope_dna.targets import GCTarget, MotifTarget
from jumpscope_dna.training import Train


def dna(length, seed):
    return "".join(random.Random(seed).choices("ACGT", k=length))


SITES = [dna(12, seed) for seed in range(24)]
ROWS = [(site, "on" if n < 8 else "off", f"{n}.5") for n, site in enumerate(SITES)]
PROTEIN = "MKLVEFPIQDRSTWYLLEAGHPKNMFEILQ"


def lines(template, header=""):
    return header + "".join(template.format(*row, n=n) + "\n" for n, row in enumerate(ROWS))


CLASSES = lines("{0},{1}", "sequence,label\n")
MEASURED = lines("{0}\t{2}", "sequence\tglow\n")
BOTH = lines("{0},{1},{2}", "sequence,state,glow\n")
MANY_CLASSES = "seq,label\n" + "".join(f"{dna(12, n)},c{n % 101}\n" for n in range(303))


@pytest.fixture
def load(tmp_path):
    def load_text(content, length=None, **settings):
        path = tmp_path / f"file{len(list(tmp_path.iterdir()))}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return loading.load(str(path), length, FileParams(**settings))

    return load_text


def members(data):
    return decode(data.law.sequences[data.targets["target"].met(data.law.sequences)])


PLAIN = {
    "fasta": lines(">s{n}\n{0}"),
    "wrapped": "".join(f">s\n{textwrap.fill(site, 5)}\n\n" for site in SITES),
    "rna": lines(">\n{0}").lower().replace("t", "u"),
    "comments": lines(">s, a; b\n;note\n{0}\n# more", "My sites\n"),
    "numbered": lines(">s length=12 strand=+\n  1 {0}"),
    "zipped": gzip.compress(lines(">s\r\n{0}\r").encode("utf-16")),
    "lines": lines("{0}"),
    "titled lines": lines(" {0} ", "data\n\n"),
    "named lines": lines(">s{n},{0}"),
    "primers": lines("5'-{0}-3'"),
    "named primers": lines("p{n}\t5′ – {0} – 3′", "Name\tSequence (5′-3′)\n"),
    "in threes": "".join(f"5’ {' '.join(textwrap.wrap(site, 3))} 3’\n" for site in SITES),
    "primers in fasta": "".join(f">s\n5'-{textwrap.fill(site, 5)}-3'\n" for site in SITES),
    "from the 3' end": "".join(f"3'-{site[::-1]}-5'\n" for site in SITES),
    "one end marked": lines("5'-{0}"),
    "bookkeeping": lines("{n},{0},12", ",seq,length\n"),
    "a filtered index": lines("{n}7,{0}", ",sequence\n"),
    "places": lines("chr{n},{n}000,{0}", "chrom,pos,sequence\n"),
    "a split": lines("{0},train").replace("train", "test", 5),
    "aligned": "".join(f">s\n{site[: n % 9]}--{site[n % 9 :]}.\n" for n, site in enumerate(SITES)),
    "joined": lines(">s{n}\n{0}").replace("\n>s9", ">s9").replace("\n>s12", "\n\ufeff>s12"),
    "joined tables": lines("s{n},{0}", "id,seq\n").replace("s9,", "id,seq\ns9,"),
    "folded": lines(">r{n}\n{0}\n(((......))) ( -1.20)"),
    "folded list": lines("{0}\n............ (  0.00)"),
    "in codons": "id,seq\n" + "".join(f"s,{' '.join(textwrap.wrap(site, 3))}\n" for site in SITES),
}


@pytest.mark.parametrize("form", PLAIN)
def test_unlabelled_forms_give_the_same_sequences(load, form):
    data = load(PLAIN[form])
    assert decode(data.law.sequences) == SITES
    assert isinstance(data.targets["target"], GCTarget)
    assert 0.1 < len(members(data)) / len(SITES) < 0.4


LABELLED = {
    "csv": CLASSES,
    "titles": lines(">s{n} length=12 Label={1}\n{0}"),
    "no header": lines("{0} {1}"),
    "reordered": lines("{1};s{n};{0}\n;;", "Screen 4;;\n\nCLASS;Name;Insert\n") + "Total;24\n",
    "quoted": lines('"{0}", "{1}", "a, b\nc"', '"Seq", "Label", "Note"\n'),
    "from R": lines("r{n}\t{0}\t{1}", "sequence\tlabel\n"),
    "T and F": CLASSES.replace(",on", ",T").replace(",off", ",F"),
    "two words": lines(">s{n} label=a {1} length=12\n{0}").replace("a off", "a control"),
    "described": lines(">s{n} label={1} isolate number {n}\n{0}"),
    "mixed case": CLASSES.replace(",on", ",ON ", 3),
    "zero and one": CLASSES.replace(",on", ",1.0", 3).replace(",on", ",1").replace(",off", ",0"),
}


@pytest.mark.parametrize("form", LABELLED)
def test_labelled_forms_give_the_same_class(load, form):
    data = load(LABELLED[form])
    assert (decode(data.law.sequences), members(data)) == (SITES, SITES[:8])


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        (MEASURED, {}),
        (MEASURED.replace(".", ","), {}),
        (MEASURED.replace("\t", ";").replace(".5", ",500"), {}),
        (MEASURED.replace(".5", ",500").replace("\t0,", "\t1,"), {"decimal": "comma"}),
        (BOTH, {}),
        (BOTH, {"target_column": "3"}),
    ],
)
def test_a_threshold_on_a_measurement(load, content, settings):
    assert members(load(content, threshold=20.5, **settings)) == SITES[20:]
    assert members(load(content, threshold=2, direction="below", **settings)) == SITES[:2]


def test_settings_choose_among_columns_and_targets(load):
    assert members(load(BOTH, target_class="OFF")) == SITES[8:]
    assert members(load(BOTH, target_column="State")) == SITES[:8]
    assert members(load(BOTH, motif="gaw")) == [s for s in SITES if "GAA" in s or "GAT" in s]
    low = [site for site in SITES if site.count("G") + site.count("C") <= 4]
    assert members(load(BOTH, target="gc", threshold=0.4, direction="below")) == low
    pairs = lines("AAAAAAAA,{0}", "primer,insert\n")
    assert decode(load(pairs, sequence_column="insert").law.sequences) == SITES


def test_end_marks_are_taken_off_sequences_and_motifs_only(load):
    content = lines("5'-{0}-3',{1}").replace(",on", ",5'UTR").replace(",off", ",5' and 3'")
    data = load(content, target_class="5'UTR")
    assert (decode(data.law.sequences), members(data)) == (SITES, SITES[:8])
    assert ("Classes", "5' and 3' (16), 5'UTR (8)") in data.account.use
    assert load(BOTH, motif="5'-GANC-3'").motif == "GANC"


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("T", "F"),
        ("enhancer", "scrambled"),
        ("peak", "dinuc_shuffled"),
        ("+", "-"),
        ("spliced", "unspliced"),
        ("high", "medium"),
    ],
)
def test_a_negative_is_not_aimed_at_for_being_rare(load, common, rare):
    assert (
        members(load(CLASSES.replace(",on", f",{rare}").replace(",off", f",{common}"))) == SITES[8:]
    )


def test_whole_numbers_are_amounts_or_classes_as_their_heading_says(load):
    def table(heading):
        return f"sequence,{heading}\n" + "".join(f"{s},{n // 6}\n" for n, s in enumerate(SITES))

    assert load(table("mean expression")).targets["target"].label == "mean expression ≥ 3"
    assert load(table("Class")).targets["target"].label == "Class = 1"
    assert members(load(table("tier"), target="measurement")) == SITES[18:]
    with pytest.raises(InputError, match="classes or amounts") as question:
        load(table("tier"))
    assert (question.value.field, question.value.options) == ("target", ("class", "measurement"))


def test_numbers_that_may_be_places_are_asked_about(load):
    content = lines("{0},{n}370")
    with pytest.raises(InputError, match="may be the target") as question:
        load(content)
    assert question.value.options == ("column 2", "nothing")
    assert members(load(content, target_column="column 2", threshold=18_000)) == SITES[18:]
    assert isinstance(load(content, target_column="nothing").targets["target"], GCTarget)


def test_tiny_numbers_are_numbers_and_their_direction_is_asked(load):
    content = lines("{0},5.44E-1{n:02}", "sequence,score\n")
    assert members(load(content, threshold=1e-105)) == SITES[:6]
    with pytest.raises(InputError, match="small values of p_value"):
        load(content.replace("score", "p_value"))
    assert SITES[-1] in members(load(content.replace("score", "p_value"), direction="below"))


def test_the_default_motif_is_the_planted_one(load):
    planted = [site[: n % 7] + "GGATCC" + site[n % 7 :] for n, site in enumerate(SITES[:12])]
    data = load("\n".join(planted + [dna(18, 50 + n) for n in range(12)]), target="motif")
    assert (data.motif, members(data)) == ("GGATCC", planted)


def test_what_is_left_out_is_counted(load):
    extra = ["ACGTNCGTACGT,on", "ACGT-CGTACGT,on", "ACGTA,on", f"{dna(12, 99)},NA", "lost,on"]
    data = load(CLASSES + "\n".join(extra))
    assert decode(data.law.sequences) == SITES
    assert dict(data.account.read)["Left out"].split("; ") == [
        "rows with no sequence: 1",
        "gaps: 1",
        "sequences with no label: 1",
        "sequences under 12 bases: 2",
        "sequences with an ambiguity code: 1",
    ]


def test_copies_that_disagree_take_one_verdict(load):
    data = load(CLASSES + f"{SITES[0]},off\n" * 2)
    assert members(data) == SITES[1:8]
    assert ("Copies that disagree", "3, settled by their majority") in data.account.use
    assert SITES[0] in members(load(MEASURED + f"{SITES[0]}\t39.5\n", threshold=20))


@pytest.mark.parametrize(
    ("content", "settings", "cause", "field"),
    [
        (f"# note\n>p\n{PROTEIN}\n", {}, "protein", "data"),
        (f"id,sequence\np,{PROTEIN}\n", {}, "protein", "data"),
        ("Once upon a time\nthere was a cat.\n", {}, "no DNA", "data"),
        (lines("{0},{1}") + "TTT<b>TTT,on\n" * 25, {}, "only 24 of its 49 rows", "data"),
        (lines(">s\n{0}") + ">s\nACGTACNTACGT\n" * 25, {}, "only 24 of its 49 seq", "length"),
        (lines(">s\n{0}") * 2 + f">s\n{dna(20, 0)}", {"length": 20}, "only 1 of its", "length"),
        (CLASSES.replace(",off", ",NA"), {}, "only 8 of its 24 sequences have a label", "target"),
        (MANY_CLASSES, {}, "101 classes, and the limit is 100", "target_column"),
        (">a\nAC\n>b\n", {}, "shorter than 4", "data"),
        (">a\nACGWACGT\n", {}, "ambiguity code", "length"),
        ("ACGTACGT\nacguacgu\n", {}, "only one distinct", "data"),
        (CLASSES.replace(",off", ",on"), {}, "single class, on", "target"),
        (CLASSES, {"target_class": "up"}, "one of off, on", "target_class"),
        (CLASSES, {"target_column": "x"}, "one of label", "target_column"),
        (CLASSES, {"threshold": 0.5}, "take no threshold", "threshold"),
        (CLASSES, {"length": 20}, "longest sequence has 12", "length"),
        (CLASSES, {"motif": "GA?"}, "IUPAC", "motif"),
        (CLASSES, {"target": "gc", "threshold": 60}, "from 0 to 1", "threshold"),
        (CLASSES + "ACGTACGTACGT,1,5\n", {}, "line 26 has 3 cells", "data"),
        (CLASSES.replace(",on", ',"on', 1), {}, "line 2 has a quotation", "data"),
        (lines("{0},NA", "seq,x\n"), {"target_column": "x"}, "no values", "target_column"),
        (BOTH, {}, r"\(state, glow\)", "target_column"),
        (lines("{0},{0}", "left,right\n"), {}, r"\(left, right\)", "sequence_column"),
        (MEASURED.replace("\t3.5", "\t<4"), {}, "line 5 has '<4'", "data"),
        (lines("{0}\t1{n},250"), {}, "decimals or thousands", "decimal"),
        (MEASURED, {"threshold": 99}, "no training sequence meets", "threshold"),
        (PLAIN["lines"], {"target": "class"}, "no column holds", "target_column"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(load, content, settings, cause, field):
    with pytest.raises(InputError, match=cause) as refusal:
        load(content, **settings)
    assert refusal.value.field == field
    assert "\n" not in str(refusal.value)


def test_limits(load, monkeypatch):
    monkeypatch.setattr(windows, "MAX_BASES", 32 * 50)
    data = load(f">chromosome\n{dna(3200, 0)}")
    assert data.law.sequences.shape == (50, 32)
    assert ("Left out", "windows, at random, past the limit of 50: 50") in data.account.read
    monkeypatch.setattr(tables, "MOST_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        load(CLASSES)
    monkeypatch.setattr(tables, "MOST_LINES", 10)
    with pytest.raises(InputError, match="limit of 10 lines"):
        load(CLASSES)


@given(st.lists(st.integers(40, 400), min_size=1, max_size=30), st.integers(4, 20), st.booleans())
def test_no_copy_or_overlap_straddles_the_split(sizes, length, labelled):
    sequences = [dna(size, seed) for seed, size in enumerate(sizes)]
    sequences += [sequence.lower() for sequence in sequences]
    cut = windows.cut(sequences, length, np.arange(len(sequences)) % 2.0 if labelled else None)
    texts = decode(cut.tokens)
    places = list(zip(cut.records.tolist(), cut.starts.tolist(), strict=True))
    assert texts == [sequences[record][start : start + length].upper() for record, start in places]

    def seen(side):
        rows = np.flatnonzero(cut.sides == side)
        bases = {(places[n][0] % len(sizes), places[n][1] + i) for n in rows for i in range(length)}
        return bases | {texts[n] for n in rows}

    assert seen(TRAINING)
    assert seen(HELD_OUT)
    assert seen(TRAINING).isdisjoint(seen(HELD_OUT))


@pytest.mark.parametrize("size", [16, 300])
def test_no_reverse_complement_straddles_the_split(size):
    def turned(text):
        return text.translate(str.maketrans("ACGT", "TGCA"))[::-1]

    sequences = [dna(size, seed) for seed in range(40)]
    cut = windows.cut(sequences + list(map(turned, sequences)), 16)
    trained, held = (set(decode(cut.tokens[cut.sides == side])) for side in (TRAINING, HELD_OUT))
    assert len(held) > 0.05 * len(cut.tokens)
    assert trained.isdisjoint(map(turned, held))


def test_a_mask_meets_no_target_early():
    tokens = encode(["ATATAT", "AT----", "GA-CAT"])
    assert GCTarget(0.4, below=True).met(tokens).tolist() == [True, False, False]
    assert MotifTarget("GANC").met(tokens).tolist() == [False, False, False]


def test_dropped_files_are_recognised():
    plain = (PLAIN[form] for form in ("fasta", "lines", "primers"))
    for text in (*plain, f">p\n{PROTEIN}\n", BOTH[:-9], MEASURED):
        assert Train.recognises(text) > 0.9
    for text in (
        "",
        "> A quoted line\nplease reply if possible\n",
        "0101,1\n0011,0\n",
        "cat\ndata\n",
    ):
        assert Train.recognises(text) == 0


def sequences(data):
    return sorted(decode(data.law.sequences))


@pytest.mark.parametrize(
    ("opening", "line"),
    [("", ">s{n}\n{0}\n"), ("24 12\n", "s{n:<9}{0}\n"), ("#mega\n!Title a;\n", "#s{n} {0}\n")],
)
def test_dots_that_stand_for_the_first_sequence_are_filled_in(load, opening, line):
    dotted = [
        "".join("." if a == b else a for a, b in zip(s, SITES[0], strict=True)) for s in SITES
    ]
    rows = (line.format(row, n=n) for n, row in enumerate([SITES[0], *dotted[1:]]))
    assert sequences(load(opening + "".join(rows))) == sorted(SITES)


def test_dots_among_agreeing_letters_are_gaps(load):
    rows = [f"ACGTTGCA{'G' if n == 0 else '.'}{site}" for n, site in enumerate(SITES)]
    assert dict(load("\n".join(rows)).account.read)["Left out"] == "gaps: 23"


@pytest.mark.parametrize("ordered", ["/5Phos/{}", "{}/3BHQ_1/", "[6FAM]{}", "5'-/56-FAM/{}-3'"])
@pytest.mark.parametrize("line", ["o{n},{0}\n", ">o{n}\n{0}\n"])
def test_oligos_are_read_without_their_chemistry(load, ordered, line):
    rows = (ordered.format(f"{site[0]}*{site[1]}*{site[2:]}") for site in SITES)
    data = load("".join(line.format(row, n=n) for n, row in enumerate(rows)))
    assert sequences(data) == sorted(SITES)


@pytest.mark.parametrize(("mark", "reason"), [("[A/G]", "ambiguity code"), ("+A", "other marks")])
def test_a_first_row_that_cannot_be_used_is_no_header(load, mark, reason):
    account = load(f"o,ACGTAC{mark}GTTGA,on\n" + lines("o{n},{0},{1}")).account
    facts = dict(account.read + account.use)
    assert reason in facts["Left out"]
    assert (facts["Target"][:13], "ACGTAC" in str(facts)) == ("column 3 = on", False)


def test_labels_that_look_a_little_like_oligos_stay_apart(load):
    rows = "".join(f"{s},mutant[{n % 2}] (A/{'GT'[n % 2]})\n" for n, s in enumerate(SITES))
    assert "mutant[1] (A/T) (12)" in dict(load(f"seq,label\n{rows}").account.use)["Classes"]


def test_no_sequence_reaches_the_account_through_a_name(load):
    account = load(lines("{0},{1}_ACGTACGTACGT", "sequence,with GGATCCGGATCC\n")).account
    assert not re.search("[ACGT]{10}", str(account.read + account.use))


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("Kd (nM)", "direction"),
        ("ΔG", "direction"),
        ("MW", "target_column"),
        ("Tm (°C)", "target_column"),
    ],
)
def test_a_doubtful_measurement_is_asked_about(load, name, field):
    with pytest.raises(InputError) as question:
        load(lines("{0},{2}", f"sequence,{name}\n"))
    assert question.value.field == field


@pytest.mark.parametrize(
    ("name", "cells", "target"),
    [
        ("state", ("closed", "open", "open"), "state = open"),
        ("Scale", ("25nm", "100nm"), "GC"),
        ("sent", ("2024-01-01", "2024-02-01"), "GC"),
        ("fold", ("1", "2", "3"), "GC"),
        ("fold", ("1.85", "7.3", "0.2"), "fold ≥"),
        ("Expression index", ("0.03", "0.4", "0.9"), "Expression index ≥"),
        ("is_start", ("0", "1"), "is_start = 1"),
    ],
)
def test_a_column_is_judged_by_its_name_and_its_values(load, name, cells, target):
    rows = "".join(f"{site},{cells[n % len(cells)]}\n" for n, site in enumerate(SITES))
    assert load(f"sequence,{name}\n{rows}").targets["target"].label.startswith(target)


def test_tabs_that_pad_commas_do_not_hide_the_labels(load):
    assert sorted(members(load(lines("{1},S{n},\t\t{0}")))) == sorted(SITES[:8])


def test_indented_json_of_sequences_is_recognised_and_named(load):
    text = json.dumps([{"sequence": site} for site in SITES], indent=1)
    assert Train.recognises(text) > 0.5
    with pytest.raises(InputError, match="it is JSON"):
        load(text)
