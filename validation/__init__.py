"""This package checks a file against a release, and reports. It uses no Django or network."""

from memboard_compat import keep_old_imports

keep_old_imports()
