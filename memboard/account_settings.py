"""These settings configure accounts and django-allauth. `settings.py` imports them all."""

from datetime import timedelta
from typing import Any

from memboard import environment

LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/runs/"

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "allauth.account.auth_backends.AuthenticationBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = ["ip_address"]
AXES_LOCKOUT_TEMPLATE = "memboard/locked_out.html"
AXES_WHITELIST_CALLABLE = "accounts.sign_in.lockout.is_outside_admin"

ACCOUNT_ADAPTER = "accounts.sign_in.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "signup": "accounts.sign_in.forms.SignupForm",
    "reset_password": "accounts.sign_in.forms.ResetPasswordForm",
}
ACCOUNT_SIGNUP_ENABLED = environment.flag("MEMBOARD_SIGN_UP", True)
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if environment.mail_url() else "none"
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True  # allauth does so only in the browser that signed up
ACCOUNT_RATE_LIMITS = {
    "login": "30/m/ip",
    "login_failed": "20/15m/ip,5/5m/key",
    "signup": "20/h/ip",
    "signup_address": "1/10s/key",
    "reset_password": "20/h/ip,5/h/key",
    "new_team": "10/d/user",
}

# allauth counts in the default cache. In the database, every process shares the counts on either
# stack, and signing in does not depend on Redis. Public pages have a cache of their own.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_ratecounter",
        "OPTIONS": {"MAX_ENTRIES": 20_000},  # past it, counts that are still running may be dropped
    }
}

SOCIALACCOUNT_ADAPTER = "accounts.sign_in.github.GitHubAdapter"
SOCIALACCOUNT_EMAIL_VERIFICATION = "none"  # the adapter takes only an address that GitHub verified
SOCIALACCOUNT_PROVIDERS: dict[str, Any] = {}
GITHUB_URL = ""  # where the browser is sent; empty if sign-in with GitHub is not set up
if _github := environment.github():
    SOCIALACCOUNT_PROVIDERS["github"] = _github
    GITHUB_URL = _github.get("GITHUB_URL", "https://github.com")
