"""This app stores releases, runs and results, and serves the public pages and the read API."""

from memboard_compat import keep_old_imports

keep_old_imports()
