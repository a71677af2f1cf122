"""This package has the leaderboard's admin pages. Importing a module registers its pages."""

from leaderboard.admin import (
    claims_admin,
    log_admin,
    release_admin,
    result_admin,
    site_admin,
    term_admin,
)

__all__ = ["claims_admin", "log_admin", "release_admin", "result_admin", "site_admin", "term_admin"]
