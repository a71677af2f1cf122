"""Real PostgreSQL, Redis and S3 servers, on loopback and in temporary folders.

The store is SeaweedFS. With TEST_SERVERS=other it is MinIO in another region, and PostgreSQL is
reached through PgBouncer.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import pytest
import redis

ROOT = Path(__file__).resolve().parents[2]
S3_KEY = "test-key"
S3_SECRET = "test-secret-of-the-store"
OTHER_SERVERS = os.environ.get("TEST_SERVERS") == "other"
REGION = "eu-west-1" if OTHER_SERVERS else "us-east-1"
CONDA = (
    "micromamba create -p .tools -c conda-forge "
    "seaweedfs docker-compose minio-server geckodriver actionlint"
)
INSTALL = {
    **{name: f"apt-get install {name}" for name in ("firefox-esr", "openssl", "pgbouncer")},
    "pdflatex": "apt-get install --no-install-recommends texlive-latex-recommended",
    "chromium": "apt-get install chromium",
    **dict.fromkeys(("initdb", "pg_dump", "pg_restore"), "apt-get install postgresql"),
    "redis-server": "apt-get install redis-server",
    **dict.fromkeys(("weed", "docker-compose", "minio", "geckodriver", "actionlint"), CONDA),
}
# Below the range of outgoing connections, so that none takes a port while its server restarts.
PORT_BLOCKS = range(10000, 32000, 100)
# Shared, since making a client reads every trusted certificate.
HTTP = httpx.Client(limits=httpx.Limits(max_keepalive_connections=0))


def unavailable(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    places = [
        os.environ["PATH"],
        ROOT / ".tools/bin",
        "/usr/sbin",
        *Path("/usr/lib/postgresql").glob("*/bin"),
    ]
    path = shutil.which(name, path=os.pathsep.join(map(str, places)))
    if not path:
        unavailable(f"{name} is not installed. Install it with: {INSTALL[name]}")
    return path


def _own_ports():
    """In blocks. Holding a block's first port keeps other test processes out of the rest."""
    with ExitStack() as held:
        for first in PORT_BLOCKS:
            with suppress(OSError):
                held.enter_context(socket.socket()).bind(("127.0.0.1", first))
                yield from range(first + 1, first + PORT_BLOCKS.step)


_ports = _own_ports()


def free_port():
    for port in _ports:
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            return port
    raise RuntimeError("No port is free")


def eventually(probe, seconds=60, pause=0.1, errors=()):
    """The first true answer."""
    deadline = time.monotonic() + seconds
    answer = None
    while time.monotonic() < deadline:
        try:
            if answer := probe():
                return answer
        except errors as error:
            answer = error
        time.sleep(pause)
    raise AssertionError(f"Gave up after {seconds} s; the last answer was {answer!r}")


class Process:
    """A program in a process group of its own, which can be stopped and started again."""

    def __init__(self, command, log, ready=lambda: True, stop_signal=signal.SIGKILL, **options):
        self.command = list(map(str, command))
        self.log = log
        self._ready = ready
        self._stop_signal = stop_signal
        self.options = options
        self._popen = None

    @property
    def pid(self):
        return self._popen.pid

    @property
    def is_running(self):
        return self._popen is not None and self._popen.poll() is None

    def start(self):
        if not self.is_running:
            with self.log.open("ab") as log:
                self._popen = subprocess.Popen(
                    self.command, stdout=log, stderr=log, start_new_session=True, **self.options
                )
        return self

    def wait_ready(self):
        eventually(self._ready, errors=(OSError, httpx.HTTPError, psycopg.Error, redis.RedisError))
        return self

    def signal_all(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def stop(self):
        if self._popen:
            self.signal_all(self._stop_signal)
            self._popen.wait(30)
            self._popen = None

    def wait(self, seconds=60):
        return self._popen.wait(seconds)

    def children(self):
        with suppress(OSError):  # a thread may end while it is read
            lists = Path(f"/proc/{self.pid}/task").glob("*/children")
            return [int(pid) for file in lists for pid in file.read_text().split()]
        return []

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start().wait_ready()


def postgres(folder):
    """Gives the server, and its address less a database's name."""
    initdb = Path(program("initdb")).resolve()
    port = free_port()
    data = folder / "postgres"
    as_user = {}
    if os.geteuid() == 0:  # it refuses to run as root
        as_user = {"user": "postgres", "cwd": "/"}
    data.mkdir(0o700)
    if as_user:
        folder.chmod(0o755)
        shutil.chown(data, "postgres")
    setup = [initdb, "-D", data, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync"]
    subprocess.run(setup, check=True, capture_output=True, **as_user)
    address = f"postgres://test:database-password@127.0.0.1:{port}"
    listening = ["-h", "127.0.0.1", "-p", port, "-k", ""]
    # Autovacuum sees no rows of a test's transaction, and its figures would mislead the planner.
    command = [initdb.with_name("postgres"), "-D", data, "-F", "--autovacuum=off", *listening]

    def ready():
        psycopg.connect(f"{address}/postgres").close()
        return True

    return Process(command, folder / "postgres.log", ready, signal.SIGQUIT, **as_user), address


def _pgbouncer(folder, database_address):
    """Gives the pooler, and its address less a database's name."""
    port = free_port()
    (folder / "users.txt").write_text('"test" "database-password"\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={httpx.URL(database_address).port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {folder / 'users.txt'}\npool_mode = transaction\n"
        "server_login_retry = 0.5\nquery_wait_timeout = 3\nserver_idle_timeout = 5\n"
    )
    as_user = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}
    address = f"postgres://test:database-password@127.0.0.1:{port}"

    def ready():
        with psycopg.connect(f"{address}/postgres") as connection:
            return connection.execute("SELECT 1").fetchone()

    command = [program("pgbouncer"), folder / "pgbouncer.ini"]
    return Process(command, folder / "pgbouncer.log", ready, **as_user), address


def _minio(folder):
    host = f"127.0.0.1:{free_port()}"
    variables = {
        "HOME": str(folder),
        "MINIO_ROOT_USER": S3_KEY,
        "MINIO_ROOT_PASSWORD": S3_SECRET,
        "MINIO_SITE_REGION": REGION,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }

    def ready():
        return HTTP.get(f"http://{host}/minio/health/cluster").is_success

    command = [program("minio"), "server", "--quiet", "--address", host, folder / "s3"]
    return Process(command, folder / "s3.log", ready, env=variables), f"http://{host}"


def _seaweed(folder):
    ports = {name: free_port() for name in ("s3", "master", "volume", "filer")}
    identity = {"name": "test", "credentials": [{"accessKey": S3_KEY, "secretKey": S3_SECRET}]}
    config = {"identities": [{**identity, "actions": ["Admin", "Read", "Write", "List"]}]}
    (folder / "s3.json").write_text(json.dumps(config))
    (folder / "s3").mkdir()
    command = [
        program("weed"),
        "server",
        f"-dir={folder / 's3'}",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-s3",
    ]
    command += [
        "-s3.port.iceberg=0",
        f"-s3.config={folder / 's3.json'}",
        "-master.volumeSizeLimitMB=128",
    ]
    command += ["-volume.max=0", *(f"-{name}.port={port}" for name, port in ports.items())]
    command += [f"-{name}.port.grpc={free_port()}" for name in ports]
    address = f"http://127.0.0.1:{ports['s3']}"

    def ready():
        return HTTP.get(address).status_code == 403

    return Process(command, folder / "s3.log", ready, cwd=folder), address


class Services:
    def __init__(self, folder):
        self.postgres, self._postgres_url = postgres(folder)
        self._unpooled_url = self._postgres_url
        self.s3, self.s3_url = _minio(folder) if OTHER_SERVERS else _seaweed(folder)
        port = free_port()
        self.redis_url = f"redis://127.0.0.1:{port}"
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
        self.redis = Process(
            command, folder / "redis.log", redis.from_url(self.redis_url).ping, cwd=folder
        )
        self.servers = (self.postgres, self.s3, self.redis)
        if OTHER_SERVERS:
            pooler, self._postgres_url = _pgbouncer(folder, self._postgres_url)
            self.servers += (pooler,)
        self._count = 0

    def new_database(self, name, template="template1"):
        """Replaces any of that name. Gives an address that passes no pooler."""
        with psycopg.connect(f"{self._unpooled_url}/postgres", autocommit=True) as connection:
            connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
            # Without this, a crash would set the copied sequences back to ids that are in use.
            connection.execute("CHECKPOINT")
        return f"{self._unpooled_url}/{name}"

    def has_tables(self, name):
        with psycopg.connect(f"{self._unpooled_url}/{name}") as connection:
            return bool(connection.execute("SELECT 1 FROM pg_stat_user_tables").fetchone())

    def environment(self):
        """For a portal with a database, a queue and a bucket of its own."""
        name = f"memboard{uuid.uuid4().hex[:8]}"
        self._count = self._count + 1
        self.new_database(name)
        return {
            "DATABASE_URL": f"{self._postgres_url}/{name}",
            "REDIS_URL": f"{self.redis_url}/{self._count % 16}",
            "AWS_STORAGE_BUCKET_NAME": name,
            "AWS_S3_ENDPOINT_URL": self.s3_url,
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": S3_KEY,
            "AWS_SECRET_ACCESS_KEY": S3_SECRET,
        }


@contextmanager
def production():
    with tempfile.TemporaryDirectory(prefix="memboard-services-") as folder, ExitStack() as stack:
        services = Services(Path(folder))
        for server in services.servers:
            stack.callback(server.start().stop)
        for server in services.servers:
            server.wait_ready()
        yield services
