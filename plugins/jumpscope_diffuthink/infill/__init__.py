"""`text.infill`: the settings, figures and panels around the sampler."""
