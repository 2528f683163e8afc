"""Energy models on bitstrings: exact inference, Markov chains and training."""
