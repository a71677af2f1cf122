"""Benchmarks that are a list of questions, re-scored from the files that their harnesses write.

Each has a package here: `__init__.py` declares it, and `reader.py` reads its question file and its
result files and works out its metrics. The modules beside them are shared. Start with `engine.py`,
which calls them in turn.
"""
