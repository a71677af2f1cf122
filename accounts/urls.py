"""allauth's routes are listed one by one, under its own names, to leave out those not needed."""

from allauth.account import views as allauth
from django.urls import path, re_path

from accounts.pages import account, members, teams
from accounts.pages.access import private
from accounts.sign_in.views import ConfirmEmailView, github_login, with_github, with_mail

urlpatterns = [
    path("teams/", teams.teams, name="teams"),
    path("teams/new/", teams.new_team, name="new_team"),
    path("teams/<int:pk>/leave/", members.leave, name="leave_team"),
    path("teams/<int:pk>/members/<int:membership>/remove/", members.remove, name="remove_member"),
    path("invitations/<slug:secret>/", members.invitation_page, name="invitation"),
    path("accounts/", account.account, name="account"),
    path("accounts/delete/", account.delete, name="delete_account"),
    path("accounts/signup/", allauth.signup, name="account_signup"),
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/change/", allauth.password_change, name="account_change_password"),
    path("accounts/password/set/", allauth.password_set, name="account_set_password"),
    path(
        "accounts/confirm-email/",
        with_mail(allauth.email_verification_sent),
        name="account_email_verification_sent",
    ),
    re_path(
        r"^accounts/confirm-email/(?P<key>[-:\w]+)/$",
        with_mail(ConfirmEmailView.as_view()),
        name="account_confirm_email",
    ),
    path(
        "accounts/password/reset/", with_mail(allauth.password_reset), name="account_reset_password"
    ),
    path(
        "accounts/password/reset/done/",
        with_mail(allauth.password_reset_done),
        name="account_reset_password_done",
    ),
    path(
        "accounts/password/reset/key/done/",
        with_mail(allauth.password_reset_from_key_done),
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^accounts/password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        with_mail(allauth.password_reset_from_key),
        name="account_reset_password_from_key",
    ),
    path("accounts/github/login/", github_login, name="github_login"),
    path(
        "accounts/github/login/callback/",
        with_github("providers.github.views.oauth2_callback"),
        name="github_callback",
    ),
    path("accounts/3rdparty/", with_github("views.connections"), name="socialaccount_connections"),
    path(
        "accounts/3rdparty/login/cancelled/",
        with_github("views.login_cancelled"),
        name="socialaccount_login_cancelled",
    ),
]
for pattern in urlpatterns:
    pattern.callback = private(pattern.callback)
