"""Changing a run, scoring it, and reading its outcomes."""
