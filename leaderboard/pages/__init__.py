"""The public pages. Their templates are in templates/leaderboard/."""
