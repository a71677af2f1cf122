"""Installing a benchmark's releases, and choosing among them."""
