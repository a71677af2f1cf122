"""This package scores benchmarks that are a list of questions, from their harnesses' files.

Each benchmark has a package here: `__init__.py` declares it, and `reader.py` reads its question
file and its result files and works out its metrics. The modules beside them are shared. Start with
`engine.py`, which calls them in turn.
"""
