"""A submission's secret link, and the private pages behind it."""
