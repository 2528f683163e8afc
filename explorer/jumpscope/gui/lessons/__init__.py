"""Lessons in the window: authoring, presenting, and picking up where it was left."""
