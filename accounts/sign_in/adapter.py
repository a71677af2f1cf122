"""Tells allauth who may sign up, what their account is called, and how it is mailed."""

import logging
import secrets
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse

from accounts.addresses import require_mailable
from accounts.invitations import kept_for_sign_up
from accounts.links import full_link
from accounts.pages.access import notice

LONGEST_ADDRESS = 254
_MAIL_WAS_SENT = "memboard.mail_was_sent"  # This is a key of the request's META.
# These messages are dropped, since the next page says as much or is public and shows none.
UNSHOWN_MESSAGES = {
    f"account/messages/{name}.txt"
    for name in ("logged_in", "logged_out", "email_confirmation_sent", "email_confirmed")
}
log = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The address or the password is wrong.",
        "email_taken": "An account has this address already. Sign in instead.",
        "too_many_login_attempts": "Too many wrong passwords. Try again in 15 minutes.",
    }

    def site_name(self) -> str:
        """Read the site's name from a template, since this app may not import it."""
        name = render_to_string("accounts/site_name.txt", request=self.request)
        return " ".join(name.split())

    def format_email_subject(self, subject: str) -> str:
        return f"[{self.site_name()}] {subject}"

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return super().is_open_for_signup(request) or bool(kept_for_sign_up(request))

    def clean_email(self, email: str) -> str:
        """The form's field takes a longer address than can be stored."""
        MaxLengthValidator(LONGEST_ADDRESS)(email)
        require_mailable(email)
        return email

    def populate_username(self, request: HttpRequest, user: User) -> None:
        """Use the address as the username where possible, so that maintainers can find it."""
        try:
            user.username = self.clean_username(user.email)
        except ValidationError:
            user.username = f"user-{secrets.token_hex(8)}"

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: str) -> str:
        """Count tries by address alone. allauth adds the Host header, which can be varied."""
        return credentials.get("email", credentials.get("username", "")).lower()

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def add_message(
        self,
        request: HttpRequest,
        level: int,
        message_template: str | None = None,
        *args: Any,
        **options: Any,
    ) -> None:
        if message_template not in UNSHOWN_MESSAGES:
            super().add_message(request, level, message_template, *args, **options)

    def respond_email_verification_sent(
        self, request: HttpRequest, user: User | None
    ) -> HttpResponseBase:
        """Say so if no mail went out, since allauth sends only one in three minutes."""
        if request.META.get(_MAIL_WAS_SENT):
            return super().respond_email_verification_sent(request, user)
        message = (
            "The address is not confirmed yet, and we try to mail it only once in three minutes. "
            "Open the link in the earlier mail. If none came, wait three minutes and sign in again."
        )
        return notice(request, 200, "No new mail was sent", message)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        links = {
            name: full_link(self.request, address)
            for name, address in context.items()
            if name.endswith("_url")
        }
        try:
            super().send_mail(template_prefix, email, context | links)
        except (OSError, ValueError) as error:  # The server or the address was unusable.
            log.warning("A mail about an account was not sent: %s", error)
            message = (
                "Our mail server did not take it. In a few minutes, sign in to get a new link "
                "for your address, or ask again for a new password."
            )
            page = notice(self.request, 503, "The mail was not sent", message)
            raise ImmediateHttpResponse(page) from error
        self.request.META[_MAIL_WAS_SENT] = True
