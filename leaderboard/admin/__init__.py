"""The site, releases, results, known names and the log in the admin. Importing a module registers it."""

from leaderboard.admin import log_admin, release_admin, result_admin, site_admin, term_admin

__all__ = ["log_admin", "release_admin", "result_admin", "site_admin", "term_admin"]
