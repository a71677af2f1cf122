"""A whole portal in real processes, used from outside as a client would."""

import atexit
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urljoin

import boto3
import httpx

from tests.support.services import REGION, S3_KEY, S3_SECRET, Process, eventually, free_port

MEMBOARD = [sys.executable, "-m", "memboard"]
PASSWORD = "a-password-for-tests"
UNSETTLED = ("uploading", "queued", "validating")
QUICK_SETTINGS = {
    "MEMBOARD_LEASE_SECONDS": "3",
    "MEMBOARD_UPLOADS_PER_DAY": "100000",
    "MEMBOARD_WEB_PROCESSES": "2",
    "MEMBOARD_TRUSTED_PROXIES": "127.0.0.1",  # so that a test can speak for several submitters
}
# What `memboard setup` puts in a database depends on none of these.
NOT_FOR_SETUP = {
    *QUICK_SETTINGS,
    "MEMBOARD_PART_BYTES",
    "MEMBOARD_PART_URL_SECONDS",
    "MEMBOARD_RETRIES",
    "MEMBOARD_S3_PUBLIC_URL",
    "MEMBOARD_UPLOAD_IDLE_SECONDS",
    "MEMBOARD_WEB_THREADS",
    "MEMBOARD_WORKER_CONCURRENCY",
}
PREPARE = """
from memboard.installation import prepare
from memboard.static_files import collect_static_files
prepare()
collect_static_files()
"""


def clean_environment(folder, **variables):
    own = ("MEMBOARD_", "AWS_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    return {
        **kept,
        "MEMBOARD_DATA_DIR": str(folder / "data"),
        "MEMBOARD_CACHE_DIR": str(folder / "cache"),
        **variables,
    }


def memboard(environment, *arguments):
    return subprocess.run(
        [*MEMBOARD, *map(str, arguments)],
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
    )


@cache
def _prepared(services):
    """A data folder as a first start leaves it. With services, its database is `prepared`."""
    folder = Path(tempfile.mkdtemp(prefix="memboard-prepared-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    variables = {"DATABASE_URL": services.new_database("prepared")} if services else {}
    done = memboard(clean_environment(folder, **variables), "manage", "shell", "-c", PREPARE)
    assert done.returncode == 0, done.stderr
    return folder / "data"


class Stack:
    def __init__(self, folder, services=None, workers=1, **variables):
        self.folder = folder
        self.services = services
        self._judge_settings = {name for name in variables if name.startswith("MEMBOARD_JUDGE_")}
        self._is_usual = variables.keys() <= NOT_FOR_SETUP | self._judge_settings
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "portal.log"
        addresses = services.environment() if services else {}
        self.env = clean_environment(folder, **(QUICK_SETTINGS | addresses | variables))
        self.http = httpx.Client(
            base_url=self.url, timeout=30, limits=httpx.Limits(max_keepalive_connections=0)
        )
        self.web = self.process(
            "web", "--port", self.port, ready=lambda: self.http.get("/healthz").is_success
        )
        self.workers = [self.process("worker") for _ in range(workers)]
        self.sweep = self.process("sweep")
        self.processes = [self.web, *self.workers, self.sweep]

    def process(self, *arguments, ready=lambda: True, **variables):
        return Process([*MEMBOARD, *arguments], self.log, ready, env={**self.env, **variables})

    def __enter__(self):
        is_copy = self.copy_prepared()
        if self.services or self._judge_settings or not is_copy:  # a copy has no bucket or judge
            done = self.run("setup")
            assert done.returncode == 0, done.stderr
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def copy_prepared(self):
        """Spares a new portal its migrations, unless it has data or unusual settings."""
        data = self.folder / "data"
        if not self._is_usual or any(data.glob("*")):
            return False
        if self.services and self.services.has_tables(self.bucket_name):
            return False
        own = shutil.ignore_patterns("secret-key", *(["store"] if self.services else []))
        shutil.copytree(_prepared(self.services), data, ignore=own, dirs_exist_ok=True)
        if self.services:
            self.services.new_database(self.bucket_name, template="prepared")
        return True

    def __exit__(self, *error):
        self.stop()
        self.http.close()

    def start(self):
        for process in self.processes:
            process.start()
        eventually(lambda: self.http.get("/readyz").is_success, pause=0.2, errors=httpx.HTTPError)

    def stop(self):
        for process in self.processes:
            process.stop()

    def run(self, *arguments):
        return memboard(self.env, *arguments)

    @property
    def bucket_name(self):
        return self.env["AWS_STORAGE_BUCKET_NAME"]

    def bucket(self):
        keys = {"aws_access_key_id": S3_KEY, "aws_secret_access_key": S3_SECRET}
        return boto3.client("s3", REGION, endpoint_url=self.services.s3_url, **keys)

    @contextmanager
    def cors_rule(self, methods):
        s3 = self.bucket()
        [usual] = s3.get_bucket_cors(Bucket=self.bucket_name)["CORSRules"]

        def put(rule):
            s3.put_bucket_cors(Bucket=self.bucket_name, CORSConfiguration={"CORSRules": [rule]})

        put({**usual, "AllowedMethods": methods})
        try:
            yield
        finally:
            put(usual)

    def lose_upload(self, receipt):
        """As a store does that drops an unfinished upload."""
        if not self.services:
            shutil.rmtree(self.folder / "data/store/parts" / receipt["id"])
            return
        for upload in self.multipart_uploads(receipt):
            self.bucket().abort_multipart_upload(
                Bucket=self.bucket_name, Key=upload["Key"], UploadId=upload["UploadId"]
            )

    def multipart_uploads(self, receipt):
        key = f"archives/{receipt['id']}"
        found = self.bucket().list_multipart_uploads(Bucket=self.bucket_name, Prefix=key)
        return found.get("Uploads", [])

    def add_maintainer(self):
        environment = {**self.env, "DJANGO_SUPERUSER_PASSWORD": PASSWORD}
        account = ["--username", "maintainer", "--email", "maintainer@example.com"]
        done = memboard(environment, "manage", "createsuperuser", "--noinput", *account)
        assert done.returncode == 0, done.stderr

    @contextmanager
    def admin(self):
        """Gives a function that runs an admin action on submissions."""
        with httpx.Client(base_url=self.url, follow_redirects=True) as client:

            def post(path, **form):
                client.get(path)
                return client.post(
                    path, data={**form, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
                )

            def act(action, key):
                form = {"action": action, "_selected_action": key, "index": 0, "confirmed": 1}
                return post("/admin/submissions/submission/", reason="A test", **form)

            post("/admin/login/", username="maintainer", password=PASSWORD, next="/admin/")
            yield act

    def submit_arguments(self, path, memory, *options, server=None, release="demo"):
        target = ["--server", server or self.url, "--release", release]
        description = ["--memory", memory, "--harness", "Hermes"]
        return ["submit", path, *target, *description, "--json", *options]

    def submit(self, path, memory, *options, **target):
        done = self.run(*self.submit_arguments(path, memory, *options, **target))
        return done.returncode, json.loads(done.stdout)

    def call(self, receipt, method, suffix="", **options):
        headers = {"Authorization": f"Bearer {receipt['token']}"}
        return self.http.request(
            method, f"/api/v1/submissions/{receipt['id']}{suffix}", headers=headers, **options
        )

    def begin(self, data, memory, address=None, **description):
        description = {"memory": memory, "harness": "Hermes", **description}
        body = {
            "benchmark": "dolphinbench",
            "release": "demo",
            "size": len(data),
            "description": description,
        }
        headers = {"X-Forwarded-For": address} if address else {}
        response = self.http.post("/api/v1/submissions", json=body, headers=headers)
        created = response.raise_for_status().json()
        return {**created, "memory": memory, "sha256": hashlib.sha256(data).hexdigest()}

    def part_url(self, receipt, number=1, sha256=""):
        part = {"number": number, "sha256": sha256}
        response = self.call(receipt, "POST", "/parts", json={"parts": [part]})
        urls = response.raise_for_status().json()["urls"]
        return urljoin(self.url, urls[str(number)])

    def send(self, data, memory, **options):
        """Up to, but not including, Complete. For a file of one part."""
        receipt = self.begin(data, memory, **options)
        eventually(
            lambda: self.http.put(self.part_url(receipt), content=data).is_success,
            errors=httpx.HTTPError,
        )
        return receipt

    def upload(self, data, memory, **options):
        receipt = self.send(data, memory, **options)
        self.call(receipt, "POST", "/complete").raise_for_status()
        return receipt

    def status(self, receipt):
        return self.call(receipt, "GET").raise_for_status().json()

    def settled(self, receipt, attempts=1):
        def probe():
            status = self.status(receipt)
            states = [attempt["status"] for attempt in status["attempts"]]
            return status if len(states) >= attempts and states[-1] not in UNSETTLED else None

        return eventually(probe, seconds=120, pause=0.2, errors=httpx.HTTPError)

    def rows(self, memory="", release="demo"):
        query = {"release": release, "memory": memory, "per_page": 1000}
        response = self.http.get("/api/v1/benchmarks/dolphinbench/results", params=query)
        answer = response.raise_for_status().json()
        return [row for cohort in answer["cohorts"] for row in cohort["rows"]]

    def archive_sha256(self, receipt):
        path = re.sub(r"^https?://[^/]+", "", receipt["receipt_url"])
        download = self.http.get(f"{path}archive", follow_redirects=True)
        return hashlib.sha256(download.content).hexdigest()

    def assert_accepted_once(self, receipt, attempts=1):
        """The right verdict, one row, and the archive intact. Gives the attempts' states."""
        status = self.settled(receipt, attempts)
        assert status["status"] == "accepted", status
        assert [row["score"] for row in self.rows(receipt["memory"])] == [80]
        assert status["sha256"] == receipt["sha256"]
        eventually(
            lambda: self.archive_sha256(receipt) == receipt["sha256"], errors=httpx.HTTPError
        )
        return [attempt["status"] for attempt in status["attempts"]]

    def catch_validator(self):
        """Freezes a validator in the middle of its work. Gives its worker and its process id."""

        def probe():
            for worker in filter(lambda worker: worker.is_running, self.workers):
                for pid in worker.children():
                    if b"validation.child" in Path(f"/proc/{pid}/cmdline").read_bytes():
                        return worker, pid
            return None

        worker, pid = eventually(probe, pause=0.002, errors=OSError)
        os.kill(pid, signal.SIGSTOP)
        return worker, pid


@contextmanager
def stack_for(request, tmp_path_factory, **options):
    """For a fixture whose parameter is `embedded` or `production`."""
    services = None
    if request.param == "production":
        services = request.getfixturevalue("production_services")
    with Stack(tmp_path_factory.mktemp(request.param), services, **options) as stack:
        stack.add_maintainer()
        yield stack
