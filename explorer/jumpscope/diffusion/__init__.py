"""Masked diffusion over any alphabet. With V tokens, the mask is token V.

Start with `samplers/`, where each algorithm is one short file.
"""

from jumpscope.diffusion.loss import masked_loss
from jumpscope.diffusion.masked import MaskedDiffusion
from jumpscope.diffusion.model import Model
from jumpscope.diffusion.orders import Holes, Order
from jumpscope.diffusion.state import State, timetable

__all__ = ["Holes", "MaskedDiffusion", "Model", "Order", "State", "masked_loss", "timetable"]
