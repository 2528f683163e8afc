"""Puts into words what was understood of a file, for the preview and the model card."""

import numpy as np

from jumpscope.kit.tables import listed, short
from jumpscope_dna.alphabet import as_keys
from jumpscope_dna.datasets import HELD_OUT, TRAINING, UNUSED, Account
from jumpscope_dna.own_data.aims import over_copies
from jumpscope_dna.own_data.labels import Labels
from jumpscope_dna.own_data.letters import without_dna
from jumpscope_dna.own_data.records import Records
from jumpscope_dna.own_data.windows import Windows
from jumpscope_dna.targets import LabelledTarget, Target

FEW_SEQUENCES, FEW_ON_TARGET = 200, 20


def account_of(
    name: str, records: Records, labels: Labels | None, windows: Windows, target: Target
) -> Account:
    return Account(
        len(records.sequences),
        _read_facts(name, records, labels, windows),
        _use_facts(labels, windows, target),
        _cautions(windows, target),
    )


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
    names = (short(column.name) for column in records.columns.values())
    if others := [name for name in names if not labels or name != labels.name]:
        facts += [("Other columns", listed(others))]
    left_out = records.left_out | windows.left_out
    omissions = [f"{reason}: {count:,}" for reason, count in left_out.items() if count]
    return [*facts, ("Left out", "; ".join(omissions) or "nothing")]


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
        names = map(without_dna, labels.classes)
        classes = (f"{name} ({n:,})" for name, n in zip(names, counts, strict=True))
        facts, rule = [("Classes", listed(classes))], "majority"
    if conflicts := (over_copies(windows.tokens, values) != values).sum():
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
