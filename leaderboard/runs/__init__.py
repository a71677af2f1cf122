"""This package changes a run, scores it, and reads its outcomes."""
