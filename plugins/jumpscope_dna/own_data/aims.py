"""Chooses the target. Defaults are taken from the training windows alone."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from jumpscope.api import InputError
from jumpscope.kit.tables import folded, listed, short
from jumpscope_dna.alphabet import Floats, Tokens, as_keys, decode, gc_counts, word_numbers
from jumpscope_dna.datasets import HELD_OUT, TRAINING
from jumpscope_dna.own_data.labels import Labels
from jumpscope_dna.own_data.letters import without_dna, without_end_marks
from jumpscope_dna.own_data.params import FileParams
from jumpscope_dna.own_data.windows import Windows
from jumpscope_dna.predictor import Predictor
from jumpscope_dna.targets import GCTarget, LabelledTarget, MotifTarget, Target, Verdicts

DEFAULT_SHARE = 0.25
MOTIF_LENGTH = 6
ENOUGH_OF_A_CLASS = 10
_NEGATIVE = re.compile(
    r"(non|not |no |inactive|unbound|unmethylated|silent).*"
    r"|(.*\W)?(neg|background|control|ctrl|random|shuffl|scrambl|decoy|mock|permut|flank).*"
    r"|-1?|−|0|[nf]|no|nein|off|low|weak|other|false|falsch|faux|bg|absent|dead"
    r"|closed|down|bad|fail(ed)?|depleted|repressed"
)
_POSITIVE = re.compile(
    r"\+|[ty]|true|yes|pos(itive)?|active|bound|hit|high|strong|on|open|up|good|pass(ed)?"
)


def choose_target(windows: Windows, labels: Labels | None, params: FileParams) -> Target:
    if labels:
        return _labelled_target(windows, labels, params)
    training = windows.tokens[windows.sides == TRAINING]
    target: Target
    if params.target == "motif":
        target, setting = _motif_target(training, params), "motif"
    else:
        target = _gc_target(training, params)
        setting = "target" if params.threshold is None else "threshold"
    _require_both_outcomes(target.label, target.met(training), setting)
    return target


def _threshold(values: Floats, params: FileParams) -> float:
    """The one given, or the level that about a quarter of the values reach."""
    if params.threshold is not None:
        return params.threshold
    sign = -1 if params.direction == "below" else 1
    levels, counts = np.unique(sign * values, return_counts=True)
    miss = np.abs(counts[::-1].cumsum()[::-1] / len(values) - DEFAULT_SHARE)
    miss[0] = np.inf  # Everything reaches the lowest.
    return float(sign * levels[miss.argmin()])


def _gc_target(training: Tokens, params: FileParams) -> GCTarget:
    length, below = training.shape[1], params.direction == "below"
    fraction = _threshold(gc_counts(training) / length, params)
    if not 0 <= fraction <= 1:
        raise InputError(f"a GC threshold must be from 0 to 1; got {fraction:g}", "threshold")
    if params.threshold is None:  # Fewer digits, but the same count of G and C.
        scale = 100 if length < 100 else 1000
        fraction = (math.ceil if below else math.floor)(round(fraction * scale, 6)) / scale
    return GCTarget(fraction, below)


def _containing(tokens: Tokens, size: int) -> Floats:
    """For each word of `size` bases, the share of the sequences that contain it."""
    words = np.sort(word_numbers(tokens, size), axis=1)
    fresh = np.diff(words, axis=1, prepend=-1) != 0
    return np.bincount(words[fresh], minlength=4**size) / len(tokens)


def typical_motif(tokens: Tokens, others: Tokens | None = None) -> str:
    """The word most in excess over `others`, or else over the sequences' own mix of bases."""
    length = tokens.shape[1]
    size = min(MOTIF_LENGTH, length - 1)
    words = np.stack(np.unravel_index(np.arange(4**size), (4,) * size), 1)
    shares = _containing(tokens, size)
    if others is None:
        chance = (np.bincount(tokens.ravel(), minlength=4) / tokens.size)[words].prod(1)
        expected = 1 - (1 - chance) ** (length - size + 1)
        # A word that all the sequences have, or none, is no target.
        excess = np.where((shares > 0) & (shares < 1), shares - expected, -np.inf)
    else:
        excess = shares - _containing(others, size)
    return decode(words[[excess.argmax()]])[0]


def _motif_target(training: Tokens, params: FileParams) -> MotifTarget:
    if params.motif is None:
        return MotifTarget(typical_motif(training))
    letters = "".join(without_end_marks(params.motif).split())
    try:
        target = MotifTarget(letters.upper().replace("U", "T"))
    except ValueError as error:
        raise InputError(f"{error}; got {short(params.motif)!r}", "motif") from error
    if len(target.motif) > training.shape[1]:
        raise InputError(f"the motif is longer than the {training.shape[1]}-base windows", "motif")
    return target


def _class_index(labels: Labels, values: Floats, wanted: str | None) -> int:
    assert labels.classes is not None
    names = [folded(name) for name in labels.classes]
    counts = np.bincount(values.astype(int), minlength=len(names))
    if np.count_nonzero(counts) == 1:
        only = short(labels.classes[counts.argmax()])
        raise InputError(
            f"{labels.name} has a single class, {only}; add another, or set target to gc",
            "target",
            ["gc"],
        )
    if wanted is None:  # A positive; not a negative; then with enough examples; then the rarest.
        denials = {prefix + name for name in names for prefix in ("un", "in")}
        return min(
            np.flatnonzero(counts).tolist(),
            key=lambda n: (
                not _POSITIVE.fullmatch(names[n]),
                bool(_NEGATIVE.fullmatch(names[n])) or names[n] in denials,
                -counts[n].clip(max=ENOUGH_OF_A_CLASS),
                counts[n],
            ),
        )
    if folded(wanted) not in names:
        raise InputError(
            f"target_class must be one of {listed(labels.classes)}; got {short(wanted)!r}",
            "target_class",
            labels.classes,
        )
    return names.index(folded(wanted))


def over_copies(tokens: Tokens, values: Floats) -> Floats:
    """For each window, the mean value of all that read the same."""
    _, first, copy_of = np.unique(as_keys(tokens), return_index=True, return_inverse=True)
    # Averaged as differences, so that equal values stay exactly what they were.
    base = values[first][copy_of]
    return np.asarray(base + (np.bincount(copy_of, values - base) / np.bincount(copy_of))[copy_of])


def _labelled_target(windows: Windows, labels: Labels, params: FileParams) -> LabelledTarget:
    """Copies of a window share one verdict: by their majority, or by their mean."""
    tokens, values = windows.tokens, labels.values[windows.records]
    training = windows.sides == TRAINING
    met: NDArray[np.bool_]
    if labels.classes is not None:
        if params.threshold is not None:
            raise InputError(
                f"{labels.name} holds classes, which take no threshold; for GC, set target to gc",
                "threshold",
            )
        index = _class_index(labels, values, params.target_class)
        label = f"{labels.name} = {short(without_dna(labels.classes[index]))}"
        met = over_copies(tokens, (values == index).astype(float)) > 0.5
    else:
        values, below = over_copies(tokens, values), params.direction == "below"
        threshold = _threshold(values[training], params)
        label = f"{labels.name} {'≤' if below else '≥'} {threshold:.8g}"
        met = values <= threshold if below else values >= threshold
    _require_both_outcomes(label, met[training], "target_class" if labels.classes else "threshold")
    predictor, held = Predictor.fit(tokens[training], met[training]), windows.sides == HELD_OUT
    verdicts = Verdicts.of(predictor, tokens[held], met[held])
    return LabelledTarget(label, tokens, met, predictor, verdicts)


def _require_both_outcomes(label: str, met: NDArray[np.bool_], setting: str) -> None:
    if met.all() or not met.any():
        raise InputError(
            f"{'every' if met.all() else 'no'} training sequence meets the target ({label}), so "
            f"there is nothing to guide toward; change {setting}",
            setting,
        )
