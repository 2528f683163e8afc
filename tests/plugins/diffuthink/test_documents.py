import csv
import gzip
import io
import json
from itertools import product

import pytest

import jumpscope
from jumpscope import InputError
from jumpscope.engine.catalog import installed
from jumpscope.engine.matching import match
from jumpscope_diffuthink.training import documents, records
from jumpscope_diffuthink.training.params import TrainParams

WORDS = ("Zoë", "Tom", "Åsa"), ("finds", "hides"), ("a hat, sadly", 'the "key"', "one pear")
TEXTS = [" ".join(words) + "." for words in product(*WORDS)]
PLAIN = "\n".join(TEXTS)
NAMES = [a + b for a, b in product(("Mary ", "Jo", "Anna Lu ", "Be"), ("Ann", "Beth", "Cleo"))]


def json_lines(record):
    return "".join(json.dumps(record(n, text)) + "\n" for n, text in enumerate(TEXTS))


def table(header, row, delimiter=","):
    rows = [row(n, text) for n, text in enumerate(TEXTS)]
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows([header, *rows])
    return file.getvalue()


def cues(cue):
    return "".join(cue.format(n=n, text=text) for n, text in enumerate(TEXTS, 10))


@pytest.fixture
def read(saved):
    def read(name, content, **settings):
        return documents.read_document(saved(content, name), TrainParams(**settings))

    return read


RECORDS = {
    "a.jsonl": json_lines(lambda n, t: {"text": t, "source": "my own demo"}),
    "key.txt": json_lines(lambda n, t: {"url": f"http://a.example/{'x' * 40}{n}", "story": t}),
    "nested.jsonl": json_lines(lambda n, t: {"at": f"2020-01-{n} 10:00", "doc": {"words": t}}),
    "chat.jsonl": json_lines(lambda n, t: {"messages": [{"role": "user", "content": t}]}),
    "strings.jsonl": json_lines(lambda n, t: t),
    "rows.jsonl": json_lines(lambda n, t: [t, "good"]),
    "a.jsonl.gz": gzip.compress(json_lines(lambda n, t: {"text": t}).encode("utf-16")),
    "array.json": json.dumps([{"id": n, "quote": t} for n, t in enumerate(TEXTS)], indent=2),
    "strings.txt": json.dumps(TEXTS),
    "wrapped.json": json.dumps({"name": "set", "data": [{"line": t} for t in TEXTS]}),
    "pandas.json": json.dumps({"said": dict(enumerate(TEXTS))}),
    "jq.json": "".join(json.dumps({"text": t}, indent=1) for t in TEXTS),
    "a.csv": table(["id", "Review Text", "mood"], lambda n, t: [n, t, "very good"]),
    "semicolons.csv": table(["text", "score"], lambda n, t: [t, f"{n},5"], ";"),
    "commas.txt": table(["id", "said"], lambda n, t: [n, t]),
    "spaced.csv": table(["id", "said"], lambda n, t: [n, t], "|").replace("|", "; "),
    "noted.csv": "# Exported on a Monday\n" + table(["said", "mood"], lambda n, t: [t, "good"]),
    "one.csv": table(["text"], lambda n, t: [t]),
    "unquoted.csv": PLAIN,
    "headless.tsv": cues("{text}\t{n}\n"),
    "tabs.txt": table(["n", "said"], lambda n, t: [n, t], "\t"),
}


@pytest.mark.parametrize("name", RECORDS)
def test_records_give_their_text(read, name):
    document = read(name, RECORDS[name])
    assert (document.text.decode(), document.left_out) == (PLAIN, [])


@pytest.mark.parametrize(
    "names", [NAMES, [name[-6:].strip() + "a" * n for n, name in enumerate(NAMES)]]
)
def test_a_column_of_names_is_text(read, names):
    content = "given,sex,count\n" + "".join(f"{name},F,{len(name)}\n" for name in names)
    document = read("names.csv", content)
    assert (document.text.decode().split("\n"), document.part[:7]) == (names, "“given”")


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("between", [", ", "; ", "\n"])
def test_a_cell_may_be_full_of_punctuation(read, delimiter, between):
    def story(n):
        return between.join(f"then came owl {n + k}" for k in range(9))

    content = table(["id", "Whole story"], lambda n, t: [n, story(n)], delimiter)
    assert read("a.csv", content).text.decode() == "\n".join(map(story, range(len(TEXTS))))


def test_quotation_marks_among_tabs_are_the_texts_own(read):
    content = "text\tn\n" + cues('"Oh," {text}\t{n}\n')
    assert read("a.tsv", content).text.decode() == cues('"Oh," {text}\n').strip()


def test_a_spreadsheet_gives_its_text(read):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Notes on the data"])
    sheet = book.create_sheet("Lines")
    for row in [("id", "said"), *enumerate(TEXTS)]:
        sheet.append(row)
    book.save(file := io.BytesIO())
    document = read("a.xlsx", file.getvalue())
    assert (document.text.decode(), document.part) == (PLAIN, "“said” of sheet “Lines”")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json_lines(lambda n, t: {"id": n, "ask": f"Who is it, {n}?", "reply": t})),
        ("a.csv", table(["id", "ask", "reply"], lambda n, t: [n, f"Who is it, {n}?", t])),
    ],
    ids=["json", "csv"],
)
def test_two_plausible_fields_are_asked_about(read, name, content):
    with pytest.raises(InputError, match="may be in ask, reply") as asked:
        read(name, content)
    assert (asked.value.field, asked.value.options) == ("column", ("ask", "reply"))
    assert read(name, content, column="Reply").text.decode() == PLAIN
    with pytest.raises(InputError, match="column is 'answer', but it must be one of"):
        read(name, content, column="answer")


def test_what_is_left_out_is_counted_and_told(saved):
    lines = RECORDS["a.jsonl"].splitlines()
    lines[5:5] = ['{"text": "cut sh', '{"text": null}', json.dumps({"text": "long " * 9 + "."})]
    settings = {"width": 8, "heads": 1, "layers": 1, "length": 32, "layout": "lines", "steps": 1}
    read = jumpscope.run("text.train", data=saved("\n".join(lines), "a.jsonl"), **settings).read
    assert (read["Text"], read["Examples"]) == ("“text” of JSON Lines", "18 (18 distinct)")
    assert read["Left out"] == (
        "1 that cannot be read, from line 6; 1 with no “text”; 1 over 32 bytes"
    )


def test_a_remnant_is_taken_only_when_asked_for(read):
    content = json_lines(lambda n, t: {"id": n, "text": t if n < 3 else None})
    with pytest.raises(InputError, match="only 3 of its 18 records") as asked:
        read("a.jsonl", content)
    assert read("a.jsonl", content, column=asked.value.options[0]).left_out == ["15 with no “text”"]


SRT = cues("{n}\n00:00:{n},000 --> 00:00:{n},900\n{text}\n\n")
REFUSED = {
    "a.vtt": ("WEBVTT\n\n" + cues("00:{n}.000 --> 00:{n}.900\n{text}\n\n"), "holds subtitles"),
    "srt.txt": ("My talk\n\n" + SRT, "holds subtitles"),
    "pasted.txt": (cues("0:{n}\n{text}\n"), "holds subtitles"),
    "a.sbv": (cues("0:00:{n}.000,0:00:{n}.900\n{text}\n\n"), "holds subtitles"),
    "a.ass": ("[Script Info]\n" + cues("Dialogue: 0,0:00:{n}.00,,{text}\n"), "holds subtitles"),
    "a.html": (f"<!DOCTYPE html>\n<body>\n{PLAIN}</body>", "is HTML"),
    "part.txt": (cues("<p>{text}</p>\n"), "is HTML or XML"),
    "a.xml": (f'<?xml version="1.0"?>\n<a>{PLAIN}</a>', "is XML"),
    "a.ipynb": (json.dumps({"cells": [{"cell_type": "code", "source": TEXTS}]}), "notebook"),
    "a.fa": (cues(">gene {n}\nMKVLAAGIT\n"), "is FASTA"),
    "python.txt": (cues("{{'text': '{text}'}}\n"), "Python dictionaries"),
    "cut.json": (RECORDS["array.json"][:-30], "JSON that cannot be read: .* line 72"),
    "numbers.csv": ("a,b\n" + cues("{n},{n}\n"), "no field of text"),
    "numbers.jsonl": (json_lines(lambda n, t: {"n": n}), "no field of text"),
    "deep.json": ("[" * 100_000, "JSON that cannot be read"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_other_formats_are_named_unless_the_whole_file_is_wanted(read, name):
    content, message = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(name, content)
    assert read(name, content, column="whole file").text.split() == content.encode().split()


@pytest.mark.parametrize("name", ["a.jsonl", "array.json", "a.csv", "srt.txt", "a.sbv", "a.html"])
def test_a_dropped_file_comes_here(saved, name, tmp_path):
    saved(RECORDS.get(name) or REFUSED[name][0], name)
    assert match(tmp_path / name, installed())[0] == "text.train"


PROSE = {
    "a comma a line": cues("Well, it is {n}, I think.\n"),
    "thousands": "Prices, as told\n" + cues("It cost {n},000 pounds.\n"),
    "speech": cues('"It is {n}."\n'),
    "wrapped speech": cues('"It is {n}," said he, "and\n"no more" than that.\n'),
    "one line of commas": "a,b" * 50_000,
    "indented": cues("\t{text}\n"),
    "stage direction": f'["Enter", said he.]\n{PLAIN}',
    "quotations": cues("> {text}\n\nAnon\n"),
    "times": cues("10:{n}:00 {text}\n"),
    "badge": f'<p align="center">\n<img src="a.png">\n</p>\n\n# Title\n\n{PLAIN}',
    "about subtitles": f"# Subtitles\n\n```\n{SRT}```\n\n{PLAIN}",
    "markdown table": "| n | said |\n|---|---|\n" + cues("| {n} | {text} |\n"),
    "names": "Name\n" + "\n".join(NAMES),
}


@pytest.mark.parametrize("kind", PROSE)
def test_prose_and_markdown_are_taken_whole(read, kind):
    document = read("a.txt", PROSE[kind])
    assert (document.part, document.text.split()) == ("", PROSE[kind].encode().split())


def test_a_long_text_is_tidied_across_its_pieces(read):
    assert read("a.txt", "e\u0301 b \n\n" * 300_000).text.decode() == ("é b\n" * 300_000).strip()


def test_too_many_lines_or_values_are_refused(read, monkeypatch):
    monkeypatch.setattr(documents, "MOST_LINES", 10)
    monkeypatch.setattr(records, "MOST_JSON_MARKS", 10)
    with pytest.raises(InputError, match="limit of 10 lines"):
        read("a.txt", PLAIN)
    monkeypatch.setattr(records, "MOST_RECORD_LINES", 12)
    for name in ("a.csv", "a.jsonl"):
        with pytest.raises(InputError, match="limit of 12 lines"):
            read(name, RECORDS[name])
    with pytest.raises(InputError, match="save it as JSON Lines"):
        read("a.json", RECORDS["array.json"])
