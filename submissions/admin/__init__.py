"""Submissions and the review queue, in the admin. Importing a module registers it."""

from submissions.admin import submission_admin

__all__ = ["submission_admin"]
