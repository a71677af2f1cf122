"""The admin's pages for submissions and judgings are registered by these imports."""

from submissions.admin import judging_admin, submission_admin

__all__ = ["judging_admin", "submission_admin"]
