"""Guided masked diffusion on DNA."""
