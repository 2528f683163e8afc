"""Exports that need no Qt, and what every export shares."""
