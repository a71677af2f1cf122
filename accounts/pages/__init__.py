"""The pages of a team, an invitation and an account."""
