"""Uploads, receipts, attempts, the worker and the maintainers' desk."""
