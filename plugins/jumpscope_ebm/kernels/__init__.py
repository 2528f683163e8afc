"""Markov kernels on bitstrings, each batched over chains. One algorithm to a file."""
