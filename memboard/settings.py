"""Django's settings come from the environment. docs/settings.md describes every variable."""

from typing import Any
from urllib.parse import urlsplit

import environ

from memboard import environment
from memboard.account_settings import *  # noqa: F403
from memboard.account_settings import GITHUB_URL
from memboard.assets import ASSETS
from memboard.judge_settings import read_judge
from validation.limits import GIB, MIB, Limits
from validation.limits import amount_from_environment as amount

DATA_DIR = environment.data_folder()
PUBLIC_URL = environment.url("MEMBOARD_PUBLIC_URL", "https", bare=True)
SITE_URL = PUBLIC_URL or environment.text("MEMBOARD_LOCAL_URL", "http://127.0.0.1:8000")
TRUSTED_PROXIES = environment.networks("MEMBOARD_TRUSTED_PROXIES")
OFFER_DEMO = environment.flag("MEMBOARD_DEMO", True)
HOLD_FOR_REVIEW = environment.flag("MEMBOARD_HOLD_FOR_REVIEW", False)

# Uploads and storage.
LIMITS = Limits.from_environment()
S3 = environment.s3()
PART_BYTES = amount("MEMBOARD_PART_BYTES", 8 * MIB, least=5 * MIB if S3 else 1, most=GIB)
PART_URL_SECONDS = amount("MEMBOARD_PART_URL_SECONDS", 900, most=7 * 86400)
UPLOAD_IDLE_SECONDS = amount("MEMBOARD_UPLOAD_IDLE_SECONDS", 86400, most=7 * 86400)
UPLOADS_PER_DAY = amount("MEMBOARD_UPLOADS_PER_DAY", 20)
STORAGE_BYTES = amount("MEMBOARD_STORAGE_BYTES", 500 * GIB)
RETENTION_DAYS = amount("MEMBOARD_RETENTION_DAYS", 30, least=0, most=36500)

# Attempts. A dead worker's attempt is queued again within the lease and one sweep.
LEASE_SECONDS = amount("MEMBOARD_LEASE_SECONDS", 30, most=86400)
SWEEP_SECONDS = LEASE_SECONDS / 6
RENEW_SECONDS = min(0.5, SWEEP_SECONDS)  # often, since a renewal also reports progress
RETRY_SECONDS = LEASE_SECONDS / 6
RETRIES = amount("MEMBOARD_RETRIES", 5, least=0, most=10)
VALIDATOR_MEMORY_BYTES = amount("MEMBOARD_VALIDATOR_MEMORY_BYTES", GIB, most=1 << 50)
VALIDATOR_SECONDS = amount("MEMBOARD_VALIDATOR_SECONDS", 900, most=86400)
WORKER_CONCURRENCY = amount("MEMBOARD_WORKER_CONCURRENCY", 2)
WEB_PROCESSES = amount("MEMBOARD_WEB_PROCESSES", 2)
WEB_THREADS = amount("MEMBOARD_WEB_THREADS", 16, least=2)

JUDGE = read_judge()

DEBUG = environment.debug()
SECRET_KEY = environment.secret_key(DATA_DIR)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.listed("MEMBOARD_ALLOWED_HOSTS")]
ROOT_URLCONF = "memboard.urls"
WSGI_APPLICATION = "memboard.wsgi.application"
DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
LANGUAGE_CODE = "en"

INSTALLED_APPS = [
    "memboard",
    "submissions",
    "leaderboard",
    "accounts",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",  # always, since its rows must go with a user after GitHub is off too
]
if GITHUB_URL:
    INSTALLED_APPS.append("allauth.socialaccount.providers.github")
MIDDLEWARE = [
    "submissions.middleware.client_address",
    "submissions.middleware.probes_at_any_host",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "leaderboard.api.cross_origin.allow_public_reads",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "axes.middleware.AxesMiddleware",
    "submissions.middleware.Outages",
]
if DEBUG:
    MIDDLEWARE.insert(0, "memboard.server.debug.loopback_only")

TEMPLATES_DIR = ASSETS / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATES_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "leaderboard.templatetags.formatting"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "leaderboard.site.site_context",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
STATIC_ROOT = DATA_DIR / "static"
WHITENOISE_USE_FINDERS = True  # This serves the plain names before anything is collected.
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "scratch"
STORAGES: dict[str, Any] = {
    "staticfiles": {"BACKEND": "memboard.static_files.HashedStorage"},
    "archives": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": DATA_DIR / "store"},
    },
}
if S3:
    from boto3.s3.transfer import TransferConfig
    from botocore.config import Config

    STORAGES["archives"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": S3["bucket"],
            "endpoint_url": S3["endpoint"],
            "region_name": S3["region"],
            "client_config": Config(**S3["client"]),
            "max_memory_size": 1,  # the default of 0 keeps a whole download in memory
            # With boto3's ten threads and small blocks, a download takes twice as long.
            "transfer_config": TransferConfig(
                max_concurrency=4, multipart_chunksize=32 * MIB, io_chunksize=MIB, max_io_queue=16
            ),
        },
    }

CELERY_BROKER_URL = environment.redis_url() or "filesystem://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"socket_connect_timeout": 2, "socket_timeout": 5}
if CELERY_BROKER_URL == "filesystem://localhost":
    CELERY_BROKER_TRANSPORT = "submissions.queue.folder_broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        **dict.fromkeys(
            ("data_folder_in", "data_folder_out", "control_folder"), str(DATA_DIR / "broker")
        ),
        "polling_interval": 0.1,
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # a worker waits for the broker however long that takes
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_DEFAULT_QUEUE = "memboard"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

MAIL_URL = environment.mail_url()
SENDS_MAIL = bool(MAIL_URL)
if SENDS_MAIL:
    globals().update(environ.Env.email_url_config(MAIL_URL))
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = f"memboard@{urlsplit(SITE_URL).hostname}"
if _senders := environment.mail_addresses("MEMBOARD_EMAIL_FROM"):
    DEFAULT_FROM_EMAIL = _senders[0]
MAINTAINER_EMAILS = environment.mail_addresses("MEMBOARD_MAINTAINER_EMAILS")

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: ["'none'"] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: ["'self'"] for name in ("script-src", "style-src", "img-src")},
        # Browsers apply it to the redirect that follows a form too.
        "form-action": ["'self'", GITHUB_URL] if GITHUB_URL else ["'self'"],
        "connect-src": ["'self'", *S3.get("origins", ())],
    }
}

if PUBLIC_URL:
    environment.require_secure_store(S3)
    environment.require_public_store(S3, PUBLIC_URL)
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz)$"]
    SECURE_HSTS_SECONDS = 365 * 86400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "()": "memboard.logs.Redacting",
            "fmt": "%(asctime)s %(levelname)s %(name)s %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "submissions": {"level": "INFO"},
        "django": {"handlers": [], "level": "ERROR"},
        "gunicorn.error": {"handlers": [], "level": "WARNING", "propagate": True},
        "gunicorn.access": {"handlers": [], "propagate": False},
    },
}
