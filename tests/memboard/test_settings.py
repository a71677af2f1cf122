import logging
import re
from dataclasses import fields

import pytest
from django.core.management import call_command

from memboard.logs import Redacting
from tests.support.services import ROOT, free_port
from tests.support.stack import clean_environment, memboard
from validation.limits import Limits

SOURCES = [
    path
    for package in ("memboard", "submissions", "leaderboard", "accounts", "validation")
    for path in (ROOT / package).rglob("*.py")
]
STORE = {
    "AWS_STORAGE_BUCKET_NAME": "bucket",
    "AWS_ACCESS_KEY_ID": "key",
    "AWS_SECRET_ACCESS_KEY": "hunter2",
}


def test_public_site_passes_the_deploy_check(tmp_path):
    environment = clean_environment(tmp_path, MEMBOARD_PUBLIC_URL="https://board.example.com")
    done = memboard(environment, "manage", "check", "--deploy", "--fail-level", "WARNING")
    assert done.returncode == 0
    assert done.stdout == "System check identified no issues (0 silenced).\n"


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("MEMBOARD_PUBLIC_URL", {"MEMBOARD_PUBLIC_URL": "board.example.com"}),
        ("MEMBOARD_DEBUG", {"MEMBOARD_DEBUG": "on", "MEMBOARD_PUBLIC_URL": "https://example.com"}),
        ("MEMBOARD_SECRET_KEY", {"MEMBOARD_SECRET_KEY": "hunter2"}),
        ("MEMBOARD_HOLD_FOR_REVIEW", {"MEMBOARD_HOLD_FOR_REVIEW": "maybe"}),
        ("MEMBOARD_TRUSTED_PROXIES", {"MEMBOARD_TRUSTED_PROXIES": "nginx"}),
        (
            "MEMBOARD_PART_BYTES",
            {"MEMBOARD_PART_BYTES": "1MiB", **STORE, "AWS_S3_ENDPOINT_URL": "http://127.0.0.1:1"},
        ),
        (
            "MEMBOARD_S3_PUBLIC_URL",
            {
                **STORE,
                "AWS_S3_ENDPOINT_URL": "http://localhost:1",
                "MEMBOARD_PUBLIC_URL": "https://example.com",
            },
        ),
        ("REDIS_URL", {"REDIS_URL": "redis://:hunter2@127.0.0.1:port"}),
        ("DATABASE_URL", {"DATABASE_URL": "mysql://me:hunter2@127.0.0.1/db"}),
        ("DATABASE_URL", {"DATABASE_URL": f"postgres://me:hunter2@127.0.0.1:{free_port()}/db"}),
        (
            "AWS_S3_ENDPOINT_URL",
            {**STORE, "AWS_S3_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"},
        ),
    ],
)
def test_wrong_setting_stops_the_start_and_is_named(migrated_folder, name, variables):
    done = memboard(clean_environment(migrated_folder, **variables), "serve", "--port", free_port())
    assert done.returncode == 2
    assert name in done.stderr
    assert not any(word in done.stderr for word in ("Traceback", "hunter2"))


def test_every_setting_is_documented():
    source = "".join(path.read_text() for path in SOURCES)
    names = set(
        re.findall(r'"((?:MEMBOARD|AWS)_[A-Z0-9_]*[A-Z0-9]|DATABASE_URL|REDIS_URL)"', source)
    )
    names |= {f"MEMBOARD_LIMIT_{field.name.upper()}" for field in fields(Limits)}
    page = (ROOT / "docs/settings.md").read_text()
    documented = set(re.findall(r"`([A-Z][A-Z0-9]+_[A-Z0-9_]+)`", page))
    read_by_httpx = {"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"}
    assert names == documented - read_by_httpx


def test_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")


@pytest.mark.parametrize(
    "line",
    [
        "GET /receipts/ab12/s3cret/items/1",
        "/signed/part/ab-1:x:s3cret",
        "redis://:s3cret@host",
        "?X-Amz-Signature=s3cret&a",
        "a token mbt_s3cret",
        "The database failed on /new-receipt/ab:cd:s3cret",
        "/invitations/s3cret/",
        "/accounts/login/?next=/invitations/s3cret/",
        "/accounts/signup/?next=%2Finvitations%2Fs3cret%2F",
        "/accounts/confirm-email/MQ:1a:s3cret/",
        "/accounts/password/reset/key/1-ab-s3cret/",
        "/accounts/github/login/callback/?code=s3cret&state=s3cret",
    ],
)
def test_secrets_are_struck_from_logs(line):
    record = logging.makeLogRecord({"msg": "Failed on %s", "args": (line,)})
    assert "s3cret" not in Redacting().format(record)
