"""The submission form, and the samples beside it."""
