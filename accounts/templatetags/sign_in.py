from dataclasses import dataclass

from allauth.account.adapter import get_adapter
from django import template
from django.conf import settings
from django.contrib.auth.models import User

from accounts.invitations import kept_for_sign_up
from accounts.models import Invitation

register = template.Library()


@dataclass(frozen=True)
class Offered:
    mail: bool
    github: bool
    sign_up: bool


@register.simple_tag(takes_context=True)
def offered(context: template.Context) -> Offered:
    """Return the ways in that this visitor has, so that no page offers any other."""
    may_sign_up = get_adapter().is_open_for_signup(context["request"])
    return Offered(settings.SENDS_MAIL, bool(settings.GITHUB_URL), may_sign_up)


@register.simple_tag(takes_context=True)
def chosen_invitation(context: template.Context) -> Invitation | None:
    return kept_for_sign_up(context["request"])


@register.filter
def person(user: User) -> str:
    """Name a user by address, but a maintainer by username, as theirs may be shared or empty."""
    return user.username if user.is_staff else user.email or user.username
