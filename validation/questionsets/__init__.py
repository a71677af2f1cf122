"""Benchmarks that are a list of questions, re-scored from the result files that their harnesses write.

Each has one module here with its question file, its layouts and its metrics. `declarations` describes them all.
"""
