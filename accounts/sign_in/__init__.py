"""Signing up and in: where this site departs from what django-allauth does by default."""
