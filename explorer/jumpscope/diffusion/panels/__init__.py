"""The panels of any masked diffusion: of one sample, of the batch, and of weighted particles."""
