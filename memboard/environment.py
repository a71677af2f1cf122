"""Read settings from the environment. A wrong one raises a `SettingError` that names it."""

import ipaddress
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import environ
import platformdirs
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from validation.limits import SettingError

SHORTEST_SECRET = 50
_ON = ("1", "true", "yes", "on")
_OFF = ("0", "false", "no", "off")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def flag(name: str, default: bool) -> bool:
    value = text(name, str(default)).lower()
    if value not in _ON + _OFF:
        raise SettingError(f"{name} is {value!r}; true or false is expected.")
    return value in _ON


def url(name: str, *schemes: str, bare: bool = False) -> str:
    """Read a URL, with no path if it must be `bare`. An error omits it, as it may be secret."""
    value = text(name).rstrip("/")
    if not value or _is_address(value, schemes, bare):
        return value
    expected = " or ".join(f"{scheme}://" for scheme in schemes)
    if bare:
        expected += " and a host, with no path"
    raise SettingError(f"{name} is not usable: an address with {expected} is expected.")


def _is_address(value: str, schemes: tuple[str, ...], bare: bool) -> bool:
    try:
        parts = urlsplit(value)
        if parts.scheme not in schemes or parts.port == 0:
            return False
    except ValueError:
        return False
    is_bare = value == f"{parts.scheme}://{parts.netloc}" and "@" not in value
    return not bare or (is_bare and bool(parts.hostname))


def debug() -> bool:
    is_on = flag("MEMBOARD_DEBUG", False)
    if is_on and text("MEMBOARD_PUBLIC_URL"):
        raise SettingError("MEMBOARD_DEBUG is for loopback only, and MEMBOARD_PUBLIC_URL is set.")
    return is_on


def listed(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def networks(name: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    try:
        return [ipaddress.ip_network(entry, strict=False) for entry in listed(name)]
    except ValueError as error:
        raise SettingError(
            f"{name} is not usable: {error}. Addresses such as 10.0.0.0/8 are expected."
        ) from None


def mail_addresses(name: str) -> list[str]:
    for address in listed(name):
        try:
            validate_email(address)
        except ValidationError:
            raise SettingError(f"{name} has {address!r}, which is not a mail address.") from None
    return listed(name)


def mail_url() -> str:
    return url("MEMBOARD_EMAIL_URL", "smtp", "smtp+tls", "smtp+ssl")


def github() -> dict[str, Any]:
    """Return allauth's settings for sign-in with GitHub, which are empty if it is not set up."""
    client_id = text("MEMBOARD_GITHUB_CLIENT_ID")
    secret = text("MEMBOARD_GITHUB_CLIENT_SECRET")
    server = url("MEMBOARD_GITHUB_URL", "https", "http", bare=True)
    if not (client_id or secret or server):
        return {}
    if not (client_id and secret):
        raise SettingError(
            "Sign-in with GitHub needs both MEMBOARD_GITHUB_CLIENT_ID and "
            "MEMBOARD_GITHUB_CLIENT_SECRET."
        )
    if server.startswith("http:") and not _is_loopback(server):
        raise SettingError("MEMBOARD_GITHUB_URL must be an https address, since secrets go to it.")
    provider: dict[str, Any] = {"APP": {"client_id": client_id, "secret": secret}}
    # allauth takes any address given here for an Enterprise Server, whose API is elsewhere.
    if server not in ("", "https://github.com"):
        provider["GITHUB_URL"] = server
    return provider


def data_folder() -> Path:
    named = text("MEMBOARD_DATA_DIR", platformdirs.user_data_dir("memboard"))
    folder = Path(named).expanduser().resolve()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for name in ("broker", "scratch", "static"):
            (folder / name).mkdir(exist_ok=True)
    except OSError as error:
        raise SettingError(
            f"MEMBOARD_DATA_DIR: cannot write to {folder}: {error.strerror}."
        ) from None
    return folder


def secret_key(folder: Path) -> str:
    if given := text("MEMBOARD_SECRET_KEY"):
        if len(given) < SHORTEST_SECRET or len(set(given)) < 5:
            raise SettingError(
                f"MEMBOARD_SECRET_KEY is too weak: {SHORTEST_SECRET} random characters are "
                "expected."
            )
        return given
    kept = folder / "secret-key"
    if not kept.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(SHORTEST_SECRET))
            draft.flush()
            # A link appears whole, and only the first of several processes can make it.
            os.link(draft.name, kept)
    return kept.read_text()


def database(folder: Path) -> dict[str, Any]:
    if address := url("DATABASE_URL", "postgres", "postgresql"):
        config = environ.Env.db_url_config(address)
        if not config.get("NAME"):
            raise SettingError(
                "DATABASE_URL names no database: postgres://USER:PASSWORD@HOST/NAME is expected."
            )
        options = {"connect_timeout": 5, "tcp_user_timeout": 30_000, **config.get("OPTIONS", {})}
        return {
            **config,
            "OPTIONS": options,
            "CONN_MAX_AGE": 60,
            "CONN_HEALTH_CHECKS": True,
            "DISABLE_SERVER_SIDE_CURSORS": True,  # A pooler such as PgBouncer would lose them.
        }
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder / "memboard.sqlite3",
        "CONN_MAX_AGE": 60,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }


def redis_url() -> str:
    """Read REDIS_URL, and ask for the certificate to be verified, which Kombu would skip."""
    address = url("REDIS_URL", "redis", "rediss")
    query = urlsplit(address).query
    if not address.startswith("rediss:") or "ssl_cert_reqs" in parse_qs(query):
        return address
    verifying = "ssl_cert_reqs=required"
    if "ssl_check_hostname" not in parse_qs(query):
        verifying += "&ssl_check_hostname=true"
    return f"{address}{'&' if query else '?'}{verifying}"


def s3() -> dict[str, Any]:
    """Return the S3 settings, or none if files are kept in a folder. boto3 finds the keys."""
    bucket = text("AWS_STORAGE_BUCKET_NAME")
    endpoint = url("AWS_S3_ENDPOINT_URL", "http", "https")
    if not bucket:
        if endpoint:
            raise SettingError("AWS_S3_ENDPOINT_URL is set, but AWS_STORAGE_BUCKET_NAME is not.")
        return {}
    if bool(text("AWS_ACCESS_KEY_ID")) != bool(text("AWS_SECRET_ACCESS_KEY")):
        raise SettingError("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY must be set together.")
    if endpoint and not text("AWS_ACCESS_KEY_ID"):
        raise SettingError("AWS_S3_ENDPOINT_URL needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    endpoint = endpoint or url("AWS_ENDPOINT_URL_S3", "http", "https")
    endpoint = endpoint or url("AWS_ENDPOINT_URL", "http", "https")
    region = text("AWS_S3_REGION_NAME") or text("AWS_REGION")
    region = region or text("AWS_DEFAULT_REGION", "us-east-1")
    public = url("MEMBOARD_S3_PUBLIC_URL", "http", "https", bare=True) or endpoint
    store: dict[str, Any] = {
        "bucket": bucket,
        "region": region,
        "endpoint": endpoint or None,
        "public_endpoint": public or None,
        "client": {
            "signature_version": "s3v4",  # version 2 would not sign a part's length
            # Some compatible stores refuse boto3's default.
            "request_checksum_calculation": "when_required",
            "response_checksum_validation": "when_required",
            "s3": {"addressing_style": "path" if public else "virtual"},
            "connect_timeout": 3,
            "read_timeout": 20,
            "retries": {"mode": "standard", "total_max_attempts": 2},
        },
    }
    return {**store, "origins": ["://".join(urlsplit(public or _signed_url(store))[:2])]}


def _signed_url(store: dict[str, Any]) -> str:
    """Sign a URL offline, to learn which host botocore uses for the bucket and region."""
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError

    try:
        signer = boto3.Session("unused", "unused").client(
            "s3", store["region"], config=Config(**store["client"])
        )
        return signer.generate_presigned_url("put_object", {"Bucket": store["bucket"], "Key": "a"})
    except (BotoCoreError, ValueError) as error:
        raise SettingError(f"AWS_STORAGE_BUCKET_NAME or its region is wrong: {error}") from None


def _is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost" or host.endswith(".localhost")


def require_public_store(s3: dict[str, Any], site: str) -> None:
    if any(map(_is_loopback, s3.get("origins", ()))) and not _is_loopback(site):
        raise SettingError(
            "MEMBOARD_S3_PUBLIC_URL must give the store's public https address: "
            f"each visitor would send parts to {s3['origins'][0]}, on their own machine."
        )


def require_secure_store(s3: dict[str, Any]) -> None:
    """Refuse a store without https, to which a browser on an https page would not upload."""
    for origin in s3.get("origins", ()):
        if not origin.startswith("https:") and not _is_loopback(origin):
            raise SettingError(
                "MEMBOARD_S3_PUBLIC_URL must give the store's https address, "
                "since the site is public."
            )
