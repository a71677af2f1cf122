"""The read API serves boards and results as JSON and CSV."""
