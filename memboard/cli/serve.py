"""`memboard serve`: set up, then keep a web server, a worker and the sweep running until told to stop."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from argparse import Namespace
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from threading import Event

from django.conf import settings
from django.db import connection

from memboard.cli.exits import CommandError
from memboard.cli.operate import portal
from memboard.cli.output import tell
from memboard.cli.processes import SUPERVISOR, bracketed

STOP_SECONDS = 6
START_SECONDS = 60


class Children:
    def __init__(self, commands: dict[str, list[str]], environment: dict[str, str]) -> None:
        self._commands, self._environment = commands, environment
        self._running = {name: self._start(name) for name in commands}

    def _start(self, name: str) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "memboard", name, *self._commands[name]]
        return subprocess.Popen(command, env=self._environment, stdin=subprocess.DEVNULL)

    def ended(self) -> list[str]:
        return [name for name, process in self._running.items() if process.poll() is not None]

    def revive(self) -> None:
        for name in self.ended():
            tell(
                f"The {name} process ended with code {self._running[name].returncode}; starting it again."
            )
            self._running[name] = self._start(name)

    def stop(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        for process in self._running.values():
            process.terminate()
        for process in self._running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            process.kill()
            process.wait()


def serve(args: Namespace) -> int:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(args.host, args.host)
    _require_free(args.host, args.port)
    with portal():
        from memboard.installation import prepare

        prepare()
        greeting = _greeting(address := f"http://{bracketed(host)}:{args.port}")
        connection.close()
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if (
            number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN
        ):  # nohup's wish stands
            signal.signal(number, lambda *_: stop.set())
    hosts = f"{os.environ.get('MEMBOARD_ALLOWED_HOSTS', '')} {bracketed(host)}"
    environment = {"MEMBOARD_LOCAL_URL": address, **os.environ, "MEMBOARD_ALLOWED_HOSTS": hosts}
    commands = {"web": ["--host", args.host, "--port", str(args.port)], "worker": [], "sweep": []}
    children = Children(commands, {**environment, SUPERVISOR: str(os.getpid())})
    try:
        deadline = time.monotonic() + START_SECONDS
        while not stop.wait(0.1) and not _answers(host, args.port):
            if children.ended() or time.monotonic() > deadline:
                raise CommandError("The portal did not start. The lines above say why.")
        print(greeting, flush=True)
        while not stop.wait(1):
            children.revive()
    finally:
        children.stop()
    return 0


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise CommandError(
            f"Cannot listen on {host}, port {port}: {reason}. Try --port, or make run PORT=8001."
        ) from None


def _answers(host: str, port: int) -> bool:
    probe = HTTPConnection(host, port, timeout=2)
    try:
        probe.request("GET", "/healthz")
        return probe.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        probe.close()


def _greeting(address: str) -> str:
    from django.contrib.auth.models import User

    address = settings.PUBLIC_URL or address
    script = Path(sys.executable).with_name("memboard")
    command = "memboard" if shutil.which("memboard") == str(script) else shlex.quote(str(script))
    if "MEMBOARD_DATA_DIR" in os.environ:
        command = f"MEMBOARD_DATA_DIR={shlex.quote(str(settings.DATA_DIR))} {command}"
    account = (
        "To add an account"
        if User.objects.filter(is_staff=True).exists()
        else "There is no account yet. To make one"
    )
    return (
        f"\nMemboard is running at {address}/\n\n"
        f"  Submit a run:  {address}/submit/\n"
        f"  Maintainers:   {address}/admin/\n"
        f"                 {account}, in another terminal:\n"
        f"                 {command} manage createsuperuser\n"
        f"  Data:          {settings.DATA_DIR}\n\n"
        "Ctrl-C stops it."
    )
