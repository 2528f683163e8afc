"""Masked diffusion on sequences: networks, guidance rules, samplers and their panels."""
