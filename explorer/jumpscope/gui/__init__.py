"""The window. The only part of Jumpscope that imports Qt."""
