"""The Algorithm panel: the source that is running, its values, and a copy of it to edit."""
