"""`ebm.train`: fit a restricted Boltzmann machine by maximum likelihood."""
