"""The names by which a plugin for the `text.order` slot may import what an order is made of."""

from jumpscope.diffusion.orders import ORDERS, Holes, Order

__all__ = ["ORDERS", "Holes", "Order"]
