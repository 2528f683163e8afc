"""A jump process on the four bases, small enough to see whole."""
