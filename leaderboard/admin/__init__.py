"""The site, releases, results, names, reports and the log. Importing a module registers it."""

from leaderboard.admin import (
    claims_admin,
    log_admin,
    release_admin,
    result_admin,
    site_admin,
    term_admin,
)

__all__ = ["claims_admin", "log_admin", "release_admin", "result_admin", "site_admin", "term_admin"]
