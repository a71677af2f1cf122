from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete


class AccountsConfig(AppConfig):
    name = "accounts"
    verbose_name = "Teams"

    def ready(self) -> None:
        from allauth.account.signals import user_signed_up

        from accounts.deletion import before_user_is_deleted
        from accounts.sign_in.first_team import give_first_team

        user_signed_up.connect(give_first_team)
        pre_delete.connect(before_user_is_deleted, settings.AUTH_USER_MODEL)
