"""Accounts for tests, and what a person does in the pages."""

import re
from urllib.parse import urlsplit

from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.test import Client

PASSWORD = "a-password-for-tests"


def member(name, team=None, verified=True):
    """A user as signing up leaves them, with a signed-in `client`."""
    address = f"{name}@example.com"
    user = User.objects.create_user(address, address, PASSWORD)
    EmailAddress.objects.create(user=user, email=address, primary=True, verified=verified)
    if team:
        team.memberships.create(user=user)
    user.client = Client()
    user.client.force_login(user)
    return user


def sign_up(client, address="new@example.com", **fields):
    form = {"email": address, "password1": PASSWORD, "password2": PASSWORD, **fields}
    return client.post("/accounts/signup/", form)


def sign_in(client, address, password=PASSWORD, **request):
    return client.post("/accounts/login/", {"login": address, "password": password}, **request)


def is_signed_in(client):
    return client.get("/accounts/").status_code == 200


def make_token(user, team, label="CI"):
    page = user.client.post(f"/teams/{team.pk}/", {"action": "make_token", "token-label": label})
    return page.context["new_token"]


def make_invitation(user, team, label="A colleague"):
    """Its link's path."""
    page = user.client.post(f"/teams/{team.pk}/", {"action": "invite", "invitation-label": label})
    return urlsplit(page.context["new_invitation"]).path


def link_in(mail):
    return urlsplit(re.search(r"https?://\S+", mail.body)[0]).path
