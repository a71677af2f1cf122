"""From a stored archive to its verdict: attempts, the worker and the sweep."""
