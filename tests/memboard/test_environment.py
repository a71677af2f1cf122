"""The store, the database and the probes, as other people's deployments configure them."""

import json
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from botocore.stub import Stubber

from memboard import environment
from submissions.models import Submission
from submissions.uploads.stores import StoreError
from submissions.uploads.stores.s3 import S3Store
from tests.support.services import free_port
from tests.support.stack import clean_environment
from validation.limits import SettingError

STORE = {
    "AWS_STORAGE_BUCKET_NAME": "bucket",
    "AWS_ACCESS_KEY_ID": "k",
    "AWS_SECRET_ACCESS_KEY": "s",
}
SITE = "https://board.example.com"
THREADS_AT_FORK = """
import json, os, threading
os.environ["MEMBOARD_SUPERVISOR_PID"] = str(os.getppid())
def fork():
    print(json.dumps([thread.name for thread in threading.enumerate()]), flush=True)
    os._exit(0)
os.fork = fork
from memboard.cli import main
main(["web", "--port", "{port}"])
"""


@pytest.fixture
def configure(monkeypatch, settings):
    def configure(**variables):
        for name, value in (STORE | variables).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("boto3.DEFAULT_SESSION", None)
        settings.S3 = environment.s3()
        return settings.S3

    return configure


@pytest.mark.parametrize(
    ("variables", "region"),
    [
        ({}, "us-east-1"),
        ({"AWS_STORAGE_BUCKET_NAME": "with.dots", "AWS_DEFAULT_REGION": "eu-west-1"}, "eu-west-1"),
        ({"AWS_REGION": "cn-north-1", "AWS_DEFAULT_REGION": "eu-west-1"}, "cn-north-1"),
        ({"AWS_S3_REGION_NAME": "eu-west-2", "AWS_REGION": "eu-west-1"}, "eu-west-2"),
        ({"AWS_ENDPOINT_URL": "http://127.0.0.1:1"}, "us-east-1"),
    ],
)
def test_part_is_signed_for_the_region_and_within_the_security_policy(configure, variables, region):
    """Signing sends nothing."""
    store = configure(**variables)
    url = S3Store().part_url(Submission(size=1, part_size=1, upload_handle="handle"), 1)
    assert f"%2F{region}%2F" in url
    assert store["origins"] == ["://".join(urlsplit(url)[:2])]


@pytest.mark.parametrize("host", ["localhost:8333", "127.0.0.2", "[::1]:8333"])
def test_public_site_refuses_a_store_on_the_visitors_own_machine(configure, host):
    store = configure(MEMBOARD_S3_PUBLIC_URL=f"https://{host}")
    environment.require_public_store(store, "https://localhost")
    with pytest.raises(SettingError, match="MEMBOARD_S3_PUBLIC_URL"):
        environment.require_public_store(store, SITE)


def test_missing_right_is_named(configure):
    configure(AWS_S3_ENDPOINT_URL="http://127.0.0.1:1")
    store = S3Store()
    with Stubber(store._s3) as stub, pytest.raises(StoreError, match="right s3:ListBucket"):
        stub.add_client_error("head_bucket", "403", "Forbidden", 403)
        store.check()


def test_probes_answer_at_any_host_and_pages_do_not(db, client):
    assert client.get("/healthz", HTTP_HOST="10.1.2.3:8000").status_code == 200
    assert client.get("/readyz", HTTP_HOST="10.1.2.3:8000").json()["database"] == "ok"
    assert client.get("/", HTTP_HOST="10.1.2.3:8000").status_code == 400


def test_web_server_has_one_thread_when_it_forks(tmp_path):
    command = [sys.executable, "-c", THREADS_AT_FORK.format(port=free_port())]
    printed = subprocess.check_output(command, env=clean_environment(tmp_path), timeout=60)
    assert json.loads(printed) == ["MainThread"]
