"""Training cannot be replayed, so it is kept on disk as it goes."""
