"""DiffuThink: a byte-level masked diffusion model that fills holes in text."""
