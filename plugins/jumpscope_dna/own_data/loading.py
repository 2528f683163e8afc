"""Reads a user's file into a `Dataset`, with an account of what was understood."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from jumpscope.api import InputError
from jumpscope.kit.reading import read_text
from jumpscope_dna.alphabet import as_keys
from jumpscope_dna.datasets import BUILT_IN, HELD_OUT, TRAINING, UNUSED, Account, Dataset, finite
from jumpscope_dna.own_data import aims
from jumpscope_dna.own_data.formats import read_records
from jumpscope_dna.own_data.labels import Labels, read_labels
from jumpscope_dna.own_data.params import FileParams
from jumpscope_dna.own_data.records import Records, listed, short
from jumpscope_dna.own_data.windows import Windows, cut
from jumpscope_dna.targets import LabelledTarget, MotifTarget, Target

FEW_SEQUENCES, FEW_ON_TARGET = 200, 20


def load(data: str, length: int | None, params: FileParams) -> Dataset:
    """Kept until the file or the way to read it changes."""
    try:
        path = Path(data).expanduser().absolute()
        status = path.stat()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"data must be one of {', '.join(BUILT_IN)}, or a file; got {data!r:.200}", "data"
        ) from error
    return _load(path, (status.st_mtime_ns, status.st_size), length, _applying(params))


def _applying(params: FileParams) -> FileParams:
    """Only the settings for a file, less any left over from another kind of target."""
    settings = params.model_dump(include=set(FileParams.model_fields))
    if params.target is None and params.motif is not None:
        settings["target"] = "motif"
    if params.target == "measurement":
        settings["target_class"] = None
    if params.target == "class":
        settings["threshold"] = None
    return FileParams(**settings)


@lru_cache(maxsize=2)
def _load(path: Path, version: tuple[int, int], length: int | None, params: FileParams) -> Dataset:
    name, text = short(path.name), read_text(path, "data")
    try:
        records = read_records(text, params.sequence_column)
        del text
        labels = read_labels(records, params)
        windows = cut(records.sequences, length, labels.values if labels else None)
        target = _target(windows, labels, params)
    except InputError as error:
        raise InputError(f"{name}: {error}", error.field, error.options) from error
    tokens, met = windows.tokens, target.met(windows.tokens)
    if isinstance(target, MotifTarget):
        motif = target.motif
    else:
        motif = aims.typical_motif(tokens[met], tokens[~met])
    account = Account(
        _read_facts(name, records, labels, windows),
        _use_facts(labels, windows, target),
        _cautions(windows, target),
    )
    return finite(tokens, windows.sides, target, motif, name, account)


def _target(windows: Windows, labels: Labels | None, params: FileParams) -> Target:
    if labels:
        if labels.classes and params.threshold is not None:
            raise InputError(
                f"{labels.name} holds classes, which take no threshold; for GC, set target to gc",
                "threshold",
            )
        return aims.labelled_target(windows, labels, params)
    training, by_motif = windows.tokens[windows.sides == TRAINING], params.target == "motif"
    target = (aims.motif_target if by_motif else aims.gc_target)(training, params)
    setting = "motif" if by_motif else "threshold" if params.threshold is not None else "target"
    aims.require_both_outcomes(target.label, target.met(training), setting)
    return target


def _read_facts(
    name: str, records: Records, labels: Labels | None, windows: Windows
) -> list[tuple[str, str]]:
    lengths = list(map(len, records.sequences))
    span = " to ".join(f"{end:,}" for end in sorted({min(lengths), max(lengths)}))
    facts = [
        ("File", name),
        ("Read as", records.form),
        ("Sequences", f"{len(lengths):,}, of {span} bases"),
    ]
    if others := [c.name for c in records.columns if not labels or short(c.name) != labels.name]:
        facts += [("Other columns", listed(others))]
    left_out = records.left_out | windows.left_out
    omissions = [f"{reason}: {count:,}" for reason, count in left_out.items() if count]
    return facts + [("Left out", omission) for omission in omissions or ["nothing"]]


def _use_facts(labels: Labels | None, windows: Windows, target: Target) -> list[tuple[str, str]]:
    tokens = windows.tokens
    sides, met = np.bincount(windows.sides, minlength=3), target.met(tokens)
    facts = [
        ("Kept", f"{len(tokens):,}, of which {len(np.unique(as_keys(tokens))):,} are distinct"),
        ("Target", f"{target.label}, met by {met.sum():,} ({met.mean():.0%})"),
    ]
    if labels:
        facts += _label_facts(labels, windows)
    if windows.stride:
        facts += [("Windows", f"{tokens.shape[1]} bases, starting {windows.stride} apart")]
    facts += [("Split", f"{sides[TRAINING]:,} to train on, {sides[HELD_OUT]:,} held out")]
    if sides[UNUSED]:
        facts += [("On neither side", f"{sides[UNUSED]:,} that overlap or repeat across the split")]
    return facts


def _label_facts(labels: Labels, windows: Windows) -> list[tuple[str, str]]:
    values = labels.values[windows.records]
    if labels.classes is None:
        spread = f"{values.min():.4g} to {values.max():.4g}, median {np.median(values):.4g}"
        facts, rule = [("Measurements", spread)], "mean"
    else:
        counts = np.bincount(values.astype(int), minlength=len(labels.classes))
        classes = (f"{name} ({n:,})" for name, n in zip(labels.classes, counts, strict=True))
        facts, rule = [("Classes", listed(classes))], "majority"
    if conflicts := (aims.over_copies(windows.tokens, values) != values).sum():
        facts += [("Copies that disagree", f"{conflicts:,}, settled by their {rule}")]
    return facts


def _cautions(windows: Windows, target: Target) -> list[str]:
    training = windows.tokens[windows.sides == TRAINING]
    distinct, members = len(np.unique(as_keys(training))), int(target.met(training).sum())
    cautions = []
    if distinct < FEW_SEQUENCES:
        cautions += [f"With only {distinct} distinct sequences to train on, expect a rough model."]
    elif members < FEW_ON_TARGET:
        cautions += [f"Only {members} to train on meet the target, so guidance will be weak."]
    if isinstance(target, LabelledTarget) and windows.stride:
        cautions += ["Each window takes the label of the whole sequence that it was cut from."]
    return cautions
