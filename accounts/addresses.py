"""Decides which mail addresses the site takes."""

from django.core.exceptions import ValidationError


def is_mailable(address: str) -> bool:
    """Refuse encoded words (`=?…?=`), which can hide a line break or another address."""
    return address.isprintable() and "=?" not in address


def require_mailable(address: str) -> None:
    if not is_mailable(address):
        raise ValidationError("Enter a plain mail address, with no encoded or control characters.")
