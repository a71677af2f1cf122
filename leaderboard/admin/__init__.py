"""This package has the leaderboard's admin pages. Importing a module registers its pages."""
# ruff: noqa: F401

from leaderboard.admin import (
    claims_admin,
    log_admin,
    release_admin,
    result_admin,
    site_admin,
    snapshot_admin,
    team_admin,
    term_admin,
)
