"""This app has people, their teams and the teams' tokens."""
