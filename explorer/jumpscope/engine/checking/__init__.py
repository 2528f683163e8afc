"""`jumpscope check`: holds plugins to what the host relies on, and to their own mathematics."""
