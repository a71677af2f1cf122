"""A file and a release in, a report out. Plain Python: no Django, network or database."""
