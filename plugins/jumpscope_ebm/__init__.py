"""Energy models on bitstrings: exact inference, Markov chains and training.

These names are the plugin as a library; docs/ebm.md shows them at work.
"""

from jumpscope_ebm.analytic import AnalyticInference, BernoulliInference
from jumpscope_ebm.energies.base import Energy, ModuleEnergy
from jumpscope_ebm.energies.neural import Mlp, Rbm
from jumpscope_ebm.energies.spins import Bernoulli, Ising, Kobe, SpinGlass
from jumpscope_ebm.inference import Inference, MarkovInference
from jumpscope_ebm.kernels.base import Kernel, Tuning
from jumpscope_ebm.kernels.block import BlockGibbs
from jumpscope_ebm.kernels.dmala import Dmala
from jumpscope_ebm.kernels.exact import Exact
from jumpscope_ebm.kernels.gibbs import Gibbs
from jumpscope_ebm.kernels.gwg import GibbsWithGradients

__all__ = [
    "AnalyticInference",
    "Bernoulli",
    "BernoulliInference",
    "BlockGibbs",
    "Dmala",
    "Energy",
    "Exact",
    "Gibbs",
    "GibbsWithGradients",
    "Inference",
    "Ising",
    "Kernel",
    "Kobe",
    "MarkovInference",
    "Mlp",
    "ModuleEnergy",
    "Rbm",
    "SpinGlass",
    "Tuning",
]
