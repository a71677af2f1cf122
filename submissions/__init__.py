"""Uploads, receipts, attempts, the worker and the maintainers' desk."""

from memboard_compat import keep_old_imports

keep_old_imports()
