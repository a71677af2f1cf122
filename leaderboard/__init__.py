"""Releases, runs, results and cohorts, with the public pages and the read API."""

from memboard_compat import keep_old_imports

keep_old_imports()
