"""This app has uploads, receipts, the queue, the site judge and the upload client."""

from memboard_compat import keep_old_imports

keep_old_imports()
