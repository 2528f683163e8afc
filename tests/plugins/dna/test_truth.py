import itertools

import numpy as np
import pytest

from jumpscope_dna.alphabet import MASK, decode, gc_counts
from jumpscope_dna.datasets import built_in
from jumpscope_dna.diffusion.figures import Reference
from jumpscope_dna.targets import GCTarget, MotifTarget
from jumpscope_dna.truth.law import Empirical
from jumpscope_dna.truth.mixture import Mixture

EVERY = np.array(list(itertools.product(range(4), repeat=6)))
MIXTURE = Mixture(6, levels=(0.3, 0.6), motif="GAG", planted=0.5)
MIXTURE_LAW = MIXTURE.weights @ MIXTURE.letters[:, np.arange(6), EVERY].prod(-1)
DRAWN = np.random.default_rng(0).integers(len(EVERY), size=700)
LAWS = {
    "mixture": (MIXTURE, MIXTURE_LAW),
    "empirical": (Empirical(EVERY[DRAWN]), np.bincount(DRAWN, minlength=len(EVERY)) / len(DRAWN)),
}


@pytest.mark.parametrize("name", LAWS)
@pytest.mark.parametrize("target", [None, GCTarget(0.6), MotifTarget("GAG")])
def test_closed_forms_match_enumeration(name, target):
    law, chances = LAWS[name]
    chances = chances if target is None else chances * target.met(EVERY)
    patterns = np.minimum(np.random.default_rng(1).integers(9, size=(20, 6)), MASK)
    here, after = law.mass(patterns, target)
    for pattern, total, table in zip(patterns, here, after, strict=True):
        agreeing = chances * ((pattern == EVERY) | (pattern == MASK)).all(1)
        assert total == pytest.approx(agreeing.sum())
        for position in np.flatnonzero(pattern == MASK):
            assert table[position] == pytest.approx(np.bincount(EVERY[:, position], agreeing))
    cells = 2 * gc_counts(EVERY) + MotifTarget("GAG").met(EVERY)
    assert law.gc_motif_law("GAG", target).ravel() == pytest.approx(np.bincount(cells, chances, 14))


def test_the_splice_sites():
    data = built_in("splice")
    assert len(data.law.sequences) == 30_483
    assert data.targets["active"].met(data.law.sequences).sum() == 936
    letters = Reference.of(data, "active").conditional.letters
    assert decode(letters.argmax(1)[None]) == ["CAGGTAAGT"]


def test_phage_lambda():
    truth = Reference.of(built_in("lambda"), "gc")
    assert truth.data.figures["gc_fraction"] == pytest.approx(0.499, abs=1e-3)
    assert truth.data.figures["target_rate"] == pytest.approx(0.161, abs=5e-4)
    assert truth.conditional.figures["gc_fraction"] == pytest.approx(0.659, abs=5e-4)
