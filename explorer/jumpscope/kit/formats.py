"""Formats that people bring and no reader takes, by their first bytes, with what to do instead."""

import re

AS_TEXT, AS_CSV, UNPACK = "save it as plain text", "save it as CSV", "unpack it, or use gzip"
_ZIP = rb"PK\x03\x04"
FOREIGN = {
    rb"(\xef\xbb\xbf)?\{\\rtf": ("RTF, a word processor's format", AS_TEXT),
    rb"%PDF-": ("a PDF", AS_TEXT),
    _ZIP + rb".*(word/|opendocument\.text)": ("a word processor's document", AS_TEXT),
    _ZIP + rb".*Index/Document\.iwa": ("a Pages or Numbers document", "export it as text or CSV"),
    _ZIP + rb".*application/epub": ("an EPUB book", AS_TEXT),
    _ZIP + rb".*/data\.pkl": ("a torch file, which can run code", "save it with numpy.save"),
    _ZIP + rb".*\.npy": ("a NumPy .npz archive", "save the one array with numpy.save"),
    _ZIP + rb".*xl/": ("a spreadsheet", AS_CSV),
    _ZIP: ("a zip archive", UNPACK),
    rb"\xd0\xcf\x11\xe0": ("an older or locked Office document", "save it as plain text or CSV"),
    rb"BZh\d1AY": ("packed with bzip2", UNPACK),
    rb"\xfd7zXZ": ("packed with xz", UNPACK),
    rb"\x28\xb5\x2f\xfd": ("packed with Zstandard", UNPACK),
    rb"7z\xbc\xaf|Rar!\x1a": ("a 7-Zip or RAR archive", UNPACK),
    rb".{257}ustar[\0 ][\0 0]": ("a tar archive", "unpack it"),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": ("a picture", "give the data as text"),
    rb"\x93NUMPY": ("a NumPy array", AS_TEXT),
    rb"\x80[\x02-\x05]": ("a Python pickle, which can run code", "save it as CSV or .npy"),
    rb"\x89HDF": ("HDF5", AS_CSV),
    rb"MATLAB \d\.\d MAT-file": ("a MATLAB file", AS_CSV),
    rb"PAR1\x15|ARROW1\0": ("Parquet or Arrow", AS_CSV),
    rb"SQLite format 3\0": ("an SQLite database", AS_CSV),
    rb"RD[XA][23]\n|X\n\0\0\0": ("an R data file", AS_CSV),
    rb"BAM\x01|CRAM[\x01-\x04]": ("BAM or CRAM", "convert it with samtools fasta"),
    rb"C'A\x1a|\x1aA'C": ("2bit", "convert it to FASTA"),
    rb"ABIF\0": ("a sequencer's .ab1 trace", "export it as FASTA"),
    rb"\t\0\0\0\x0eSnapGene": ("a SnapGene file", "export it as FASTA or GenBank"),
}


def foreign_format(content: bytes) -> str | None:
    """What the file is and what to do about it, to follow its name; None if it is none of these."""
    ends = content[:4096] + content[-4096:]  # A zip lists its members at the end.
    for opening, (name, advice) in FOREIGN.items():
        if re.match(opening, ends, re.DOTALL):
            return f"is {name}; {advice}"
    return None
