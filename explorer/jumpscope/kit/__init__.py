"""Torch parts that plugins share: random draws, a Transformer block, training and weight files."""
