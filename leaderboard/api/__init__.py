"""The read API: boards and results as JSON and CSV."""
