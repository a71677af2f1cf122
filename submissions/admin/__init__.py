"""Submissions and the review queue, in the admin. Importing a module registers it."""

from submissions.admin import judging_admin, submission_admin

__all__ = ["judging_admin", "submission_admin"]
