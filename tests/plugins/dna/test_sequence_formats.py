"""The formats of sequence databases, aligners and spreadsheets."""

import io
import random
import re

import openpyxl
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from jumpscope import InputError
from jumpscope.engine.catalog import installed
from jumpscope.engine.matching import match
from jumpscope_dna.alphabet import decode
from jumpscope_dna.own_data import loading
from jumpscope_dna.own_data.params import FileParams
from jumpscope_dna.targets import GCTarget

GENES = ["".join(random.Random(seed).choices("ACGT", k=90)) for seed in range(12)]


def written(kind, gap="", name="gene{}"):
    records = [
        SeqRecord(
            Seq(gene[: 7 * n] + gap + gene[7 * n :]),
            name.format(n),
            annotations={"molecule_type": "DNA"},
            letter_annotations={"phred_quality": [31] * (90 + len(gap))},
        )
        for n, gene in enumerate(GENES)
    ]
    SeqIO.write(records, text := io.StringIO(), kind)
    return text.getvalue()


CLUSTAL, GENBANK = written("clustal", "--"), written("genbank")
BLOCKS = CLUSTAL.partition("\n")[2]
FILES = {
    "FASTQ": [written("fastq"), written("fastq").replace("\n@gene", "\n\n@gene")],
    "GenBank": [GENBANK, re.sub("LOCUS .*", "LOCUS       my plasmid  90 bp DNA circular", GENBANK)],
    "EMBL": [written("embl")],
    "Clustal": [CLUSTAL, f"MUSCLE (3.8) alignment\n{BLOCKS}", f"My aligner 2\n{BLOCKS}", BLOCKS],
    "Stockholm": [written("stockholm", "..")],
    "PHYLIP": [
        written("phylip", "--", "a gene {}"),
        written("phylip-sequential", "--"),
        written("phylip-relaxed", "--", "a_long_name_{}"),
    ],
    "NEXUS": [written("nexus", "--")],
}


@pytest.fixture
def load(tmp_path):
    def load_text(text, **settings):
        path = tmp_path / f"file{len(list(tmp_path.iterdir()))}"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        assert match(path, installed())[0] == "dna.train"
        return loading.load(str(path), None, FileParams(**settings))

    return load_text


@pytest.mark.parametrize(("form", "n"), [(f, n) for f in FILES for n in range(len(FILES[f]))])
def test_each_format_gives_whole_records_and_no_labels(load, form, n):
    text = FILES[form][n]
    for content in (text, f"\n{text}\n\n".replace("\n", " \r\n").encode("utf-16")):
        data = load(content)
        assert (dict(data.account.read)["Read as"], data.account.records) == (form, len(GENES))
        assert decode(data.law.sequences) == GENES
        assert isinstance(data.targets["target"], GCTarget)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (written("fastq")[:-30], "begins as FASTQ, but is damaged"),
        (GENBANK[:-40], "begins as GenBank, but is"),
        (written("phylip").replace(" 90", " 95", 1), "begins as PHYLIP"),
        (f"@HD\tVN:1.6\nr1\t0\tchr1\t7\t30\t90M\t*\t0\t0\t{GENES[0]}\t*\n", "it is SAM"),
        ("##fileformat=VCFv4.2\nchr1\t5\t.\tACGT\tA\n", "it is VCF"),
        ("chr1\t100\t200\tpeak\n" * 5, "it is BED"),
        (">MA1 x\nA [ 1 2 ]\nC [ 3 4 ]\n", "a motif's matrix"),
    ],
    ids=range(7),
)
def test_damaged_and_foreign_formats_are_named(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_workbook_gives_the_sheet_with_dna_or_asks_which(load):
    rows = [["Screen 4"], [], ["Sequence", "Label"], *([g, n % 2] for n, g in enumerate(GENES))]
    data = load(workbook(Notes=[["Made in May"]], Oligos=rows))
    assert (decode(data.law.sequences), data.targets["target"].label) == (GENES, "Label = 1")
    both = workbook(May=rows[:-4], June=rows)
    with pytest.raises(InputError) as question:
        load(both)
    assert (question.value.field, question.value.options) == ("sheet", ("May", "June"))
    assert load(both, sheet="may").account.records == len(GENES) - 4
