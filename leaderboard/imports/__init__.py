"""This package imports results that were published elsewhere, from shipped or uploaded files."""
