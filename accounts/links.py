"""Builds the full links that leave the site in a mail or an invitation."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def full_link(request: HttpRequest, address: str) -> str:
    """Prefer the site's public address, since a request's sender chooses its host and port."""
    path = urlsplit(address).path
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
