"""Benchmarks, releases, cohorts and results, with the public pages and the read API."""
