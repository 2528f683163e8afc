"""Energy functions on bitstrings. Spins are s = 1 - 2b, and p(b) ∝ exp(-beta E(b))."""
