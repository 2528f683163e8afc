"""Finds plugins and runs their experiments, for the window, the command line and Python alike."""
