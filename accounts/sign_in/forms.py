"""These forms add this site's rules to allauth's."""

from typing import Any

from allauth.account import forms
from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from allauth.core import context, ratelimit
from django.contrib.auth.models import User

from accounts.forms import LineField
from accounts.invitations import kept_for_sign_up
from accounts.models import Invitation, Membership


class SignupForm(forms.SignupForm):
    team = LineField(label="Team name (optional)", required=False)  # first_team.py reads it.
    field_order = ("email", "password1", "password2", "team")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.invitation = kept_for_sign_up(context.request)
        if self.invitation:
            del self.fields["team"]

    def clean(self) -> dict[str, Any]:
        """A double click would make two accounts: no constraint covers unverified addresses."""
        answers = super().clean()
        if self.errors:
            return answers
        if not ratelimit.consume(context.request, action="signup_address", key=answers["email"]):
            self.add_error("email", get_adapter().validation_error("email_taken"))
        return answers


class ResetPasswordForm(forms.ResetPasswordForm):
    """Mails a reset link only to a verified address, or to that of an unused account."""

    users: list[User]

    def clean_email(self) -> str:
        email = super().clean_email()
        self.users = [user for user in self.users if _may_reset(user, email)]
        return email


def _may_reset(user: User, email: str) -> bool:
    address = EmailAddress.objects.filter(user=user, email=email).first()
    if address is None:
        return False
    return address.verified or (address.primary and _is_unused(user))


def _is_unused(user: User) -> bool:
    """Return whether the account holds nothing, so whoever reads its mail may take it over."""
    teammates = Membership.objects.filter(team__memberships__user=user).exclude(user=user)
    leads_into_team = teammates.exists() or Invitation.objects.filter(awaited_user=user).exists()
    return user.last_login is None and not user.is_staff and not leads_into_team
