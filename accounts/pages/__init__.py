"""This package has the pages of a team, an invitation and an account."""
