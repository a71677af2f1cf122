from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete


class AccountsConfig(AppConfig):
    name = "accounts"
    verbose_name = "Teams"

    def ready(self) -> None:
        from allauth.account.signals import email_confirmed, user_logged_in, user_signed_up

        from accounts.deletion import before_user_is_deleted
        from accounts.sign_in import first_team

        user_signed_up.connect(first_team.give_first_team)
        email_confirmed.connect(first_team.join_on_confirming)
        user_logged_in.connect(first_team.join_on_signing_in)
        pre_delete.connect(before_user_is_deleted, settings.AUTH_USER_MODEL)
