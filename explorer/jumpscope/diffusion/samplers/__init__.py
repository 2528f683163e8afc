"""The `diffusion.sampler` slot: one step, from all masks at t = 1 toward clean tokens at t = 0.

A sampler is a function of (model, state, draws, index) that gives the next tokens [B, L]. After a
`*` it may name `steps`, `order`, `budget` and `temperature`, and declare settings with `param`.
"""
