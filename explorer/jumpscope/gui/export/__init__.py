"""Exports that are pictures, drawn by the window's own widgets, and the menu that offers them."""
