"""`ebm.sample`: Markov chains beside the exact answer."""
