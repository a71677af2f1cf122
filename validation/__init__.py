"""A file and a release in, a report out. Plain Python: no Django, network or database."""

from memboard_compat import keep_old_imports

keep_old_imports()
