"""A receipt is a submission's secret link, and these are the private pages behind it."""
