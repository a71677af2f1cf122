"""This package serves the public pages. Their templates are in templates/leaderboard/."""
