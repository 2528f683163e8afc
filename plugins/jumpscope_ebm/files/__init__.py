"""Readers for the files that users bring: optimisation problems, and rows of bits."""
