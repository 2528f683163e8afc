"""Parts that plugins share: random draws, a Transformer block, training, and files."""
