"""This app signals to the apps above it, which it may not import."""

from django.dispatch import Signal

# This is sent with `team`, inside the transaction that deletes it and its last member.
team_ending = Signal()
