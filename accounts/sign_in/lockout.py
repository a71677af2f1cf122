"""django-axes guards the admin, and allauth's rate limits guard the other ways in."""

from django.http import HttpRequest
from django.urls import reverse


def is_outside_admin(request: HttpRequest, credentials: object = None) -> bool:
    """With AXES_ONLY_ADMIN_SITE instead, a colleague's typing errors would lock the admin."""
    return not request.path.startswith(reverse("admin:index"))
