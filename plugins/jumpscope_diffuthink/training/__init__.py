"""`text.train`: from a text file to a model."""
