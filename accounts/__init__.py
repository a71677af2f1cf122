"""People, their teams and the teams' tokens."""
