"""What this app tells the apps above it, which it may not import."""

from django.dispatch import Signal

# Sent with `team`, inside the transaction that deletes the team while it has its last member.
team_ending = Signal()
