"""This package serves the submission form, and the samples beside it."""
