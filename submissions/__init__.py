"""Uploads, receipts, the queue, the admin for submissions and the upload client."""

from memboard_compat import keep_old_imports

keep_old_imports()
