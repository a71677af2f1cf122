"""django-axes guards the admin, and allauth's rate limits guard the other ways in."""

from django.http import HttpRequest
from django.urls import reverse


def is_outside_admin(request: HttpRequest, credentials: object = None) -> bool:
    """Exempt other pages from axes. Under AXES_ONLY_ADMIN_SITE, their failures would count."""
    return not request.path.startswith(reverse("admin:index"))
