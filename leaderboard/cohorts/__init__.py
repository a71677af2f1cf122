"""Which results may be ranked together, and their ranks."""
