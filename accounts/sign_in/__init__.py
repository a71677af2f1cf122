"""This package changes django-allauth's defaults for signing up and signing in."""
