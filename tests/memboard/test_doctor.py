"""`memboard doctor` on real servers, with the broker and the mail server behind TLS."""

import ssl
import subprocess
from contextlib import ExitStack

import pytest
import redis
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.runs import archive
from tests.support.services import OTHER_SERVERS, Process, eventually, free_port, program
from tests.support.stack import Stack, memboard

PARTS = ("database", "broker", "worker", "site", "upload", "mail")
LEFT_BEHIND = """
from leaderboard.models import Run
print(Run.objects.filter(memory="memboard doctor").count(), "left")
"""
IDLE_LIMITS = """
from django.db import connection, transaction
def show():
    with connection.cursor() as cursor:
        cursor.execute("SHOW idle_in_transaction_session_timeout")
        return cursor.fetchone()[0]
print("limits:", transaction.atomic(show)(), show())
"""


class Mailbox:
    def __init__(self):
        self.recipients = []

    async def handle_DATA(self, server, session, envelope):
        if not session.authenticated or not server.transport.get_extra_info("ssl_object"):
            return "530 Log in over TLS first"
        self.recipients += envelope.rcpt_tos
        return "250 OK"


def log_in(server, session, envelope, mechanism, login):
    return AuthResult(success=login.password == b"mail-password", handled=False)


def make_certificate(folder):
    """For 127.0.0.1, and not for localhost."""
    files = folder / "certificate.pem", folder / "key.pem"
    request = ["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=test"]
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", files[0], "-keyout", files[1]]
    subprocess.run([program("openssl"), *request, *names], check=True, capture_output=True)
    return files


def redis_behind_tls(folder, certificate, key):
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", 0, "--tls-port", port]
    command += ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    address = f"rediss://127.0.0.1:{port}/0"
    ready = redis.from_url(address, ssl_ca_certs=str(certificate)).ping
    return Process([*command, "--save", ""], folder / "redis.log", ready, cwd=folder), address


@pytest.fixture(scope="module")
def stack(tmp_path_factory, production_services):
    folder = tmp_path_factory.mktemp("doctor")
    certificate, key = make_certificate(folder)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    mailbox = Mailbox()
    mail_urls = {}
    with ExitStack() as cleanup:
        for scheme, option in (("smtp+tls", "tls_context"), ("smtp+ssl", "ssl_context")):
            options = {option: context, "authenticator": log_in, "auth_require_tls": False}
            server = Controller(mailbox, "127.0.0.1", free_port(), **options)
            server.start()
            cleanup.callback(server.stop)
            mail_urls[scheme] = f"{scheme}://me:mail-password@127.0.0.1:{server.port}"
        broker, broker_url = redis_behind_tls(folder, certificate, key)
        cleanup.callback(broker.start().stop)
        broker.wait_ready()
        variables = {
            "REDIS_URL": broker_url,
            "MEMBOARD_EMAIL_URL": mail_urls["smtp+tls"],
            "MEMBOARD_EMAIL_FROM": "board@example.com",
            "SSL_CERT_FILE": str(certificate),
        }
        stack = cleanup.enter_context(Stack(folder, production_services, **variables))
        stack.mailbox = mailbox
        stack.mail_urls = mail_urls
        yield stack


def doctor(stack, *options, **variables):
    """The exit code, and what it says to fix in each part."""
    done = memboard(stack.env | variables, "doctor", "--url", stack.url, *options)
    lines = [line.split(None, 2) for line in done.stdout.splitlines()]
    assert tuple(part for _, part, _ in lines) == PARTS, done.stderr
    assert "password" not in done.stdout + done.stderr
    return done.returncode, {part: message for mark, part, message in lines if mark != "ok"}


def test_sound_deployment_passes_and_is_left_as_it_was(stack):
    implicit_tls = {"MEMBOARD_EMAIL_URL": stack.mail_urls["smtp+ssl"]}
    assert doctor(stack, "--mail-to", "operator@example.com", **implicit_tls) == (0, {})
    assert "operator@example.com" in stack.mailbox.recipients
    assert "Contents" not in stack.bucket().list_objects_v2(Bucket=stack.bucket_name)
    printed = stack.run("manage", "shell", "-c", LEFT_BEHIND + IDLE_LIMITS).stdout
    assert "0 left" in printed
    assert "limits: 20s 0" in printed  # in a transaction, and not for the pooler's next client


def test_verdict_is_mailed_over_tls(stack):
    stack.upload(archive(), "Mailed", contact="team@example.com")
    assert eventually(lambda: "team@example.com" in stack.mailbox.recipients)


def test_untrusted_certificates_and_an_unreachable_store_are_named(stack):
    elsewhere = f"http://127.0.0.1:{free_port()}"
    code, fixes = doctor(stack, SSL_CERT_FILE="", MEMBOARD_S3_PUBLIC_URL=elsewhere)
    assert code == 1
    assert "certificate verify failed" in fixes["broker"]
    assert "certificate verify failed" in fixes["mail"]
    assert "REDIS_URL" in fixes["worker"]
    assert f"forbids uploads to {elsewhere}" in fixes["site"]
    assert "MEMBOARD_S3_PUBLIC_URL" in fixes["upload"]
    assert "database" not in fixes


def test_store_that_would_refuse_every_browser_is_named(stack):
    if OTHER_SERVERS:  # MinIO has a region, and no CORS rules
        done = memboard(stack.env | {"AWS_REGION": "us-east-1"}, "setup")
        assert done.returncode == 2
        assert "Set AWS_S3_REGION_NAME=eu-west-1" in done.stderr
        assert "AWS_S3_REGION_NAME" in doctor(stack, AWS_REGION="us-east-1")[1]["upload"]
        return
    with stack.cors_rule(["GET"]):
        misnamed = stack.env["REDIS_URL"].replace("127.0.0.1", "localhost")
        _, fixes = doctor(stack, REDIS_URL=misnamed)
    assert "CORS rule" in fixes["upload"]
    assert "Hostname mismatch" in fixes["broker"]
