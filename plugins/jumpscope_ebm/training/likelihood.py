"""An RBM's log Z: exact where a layer is small, and otherwise by annealed importance sampling.

The ladder starts not from uniform bits but from independent ones with the data's frequencies, whose
log odds are a0 (Salakhutdinov and Murray, 2008). That is far nearer, so far fewer rungs will do:

    log p*_t(v) = (1 - t) a0·v + t a·v + Σ_k softplus(t (c_k + W_k·v))
"""

import math

import torch
from torch import Tensor
from torch.nn.functional import softplus

from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import precise
from jumpscope_ebm.energies.neural import Rbm
from jumpscope_ebm.enumeration import Spectrum
from jumpscope_ebm.partition import importance_estimate

CHAINS = 64


@torch.no_grad()
def log_partition(rbm: Rbm, base: Tensor, rungs: int, exact_work: int) -> tuple[float, float]:
    """log Z and its standard error, which is 0 if it could be summed within `exact_work`."""
    smaller, larger = sorted(rbm.weight.shape)
    if larger * 2**smaller > exact_work:
        return annealed_log_partition(rbm, base, rungs)
    # The smaller layer is enumerated, and the larger summed out.
    solver = Spectrum(rbm) if rbm.bits == smaller else rbm
    return solver.solve(1.0).log_z, 0.0


@torch.no_grad()
def annealed_log_partition(rbm: Rbm, base: Tensor, rungs: int) -> tuple[float, float]:
    """With the same draws every time, so that estimates along a run differ by the weights alone."""
    draws, sizes = Draws(0, base.device), [len(rbm.weight), rbm.bits]
    visible = (draws.uniform("base", 0, CHAINS, rbm.bits) < base.sigmoid()).float()
    shift, log_ratios = rbm.visible_bias - base, []
    for rung in range(rungs):
        low, high = rung / rungs, (rung + 1) / rungs
        logits = rbm.hidden_logits(visible)
        from_hidden = (softplus(high * logits) - softplus(low * logits)).sum(1)
        log_ratios.append(visible @ shift / rungs + from_hidden)
        for_hidden, for_visible = draws.uniform("rung", rung, CHAINS, sum(sizes)).split(sizes, 1)
        hidden = (for_hidden < (high * logits).sigmoid_()).float()
        visible = (for_visible < base.lerp(rbm.visible_logits(hidden), high).sigmoid_()).float()
    log_weights = precise(torch.stack(log_ratios)).sum(0)
    # With no bits and no energies, its log Z is just the log of the mean weight.
    ratio = importance_estimate(log_weights, torch.zeros_like(log_weights), bits=0, beta=0.0)
    base_log_z = float(softplus(base).sum()) + len(rbm.weight) * math.log(2)
    return base_log_z + ratio.log_z, ratio.log_z_error
