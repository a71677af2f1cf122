"""`memboard serve` sets up the site, then keeps a web server, a worker and the sweep running."""

import atexit
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from threading import Event, Thread

from django.db import connection

from memboard.exits import CommandError
from memboard.installation import prepare
from memboard.progress import tell
from memboard.server.debug import require_loopback, source_state
from memboard.server.greeting import greeting
from memboard.server.web import bracketed

SUPERVISOR = "MEMBOARD_SUPERVISOR_PID"
STOP_SECONDS = 6
START_SECONDS = 60
WATCH_SECONDS = 0.5


class Children:
    def __init__(self, commands: dict[str, list[str]], environment: dict[str, str]) -> None:
        self._commands = commands
        self._environment = environment
        self._running = {name: self._start(name) for name in commands}

    def _start(self, name: str) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "memboard", name, *self._commands[name]]
        return subprocess.Popen(command, env=self._environment, stdin=subprocess.DEVNULL)

    def ended(self) -> list[str]:
        return [name for name, process in self._running.items() if process.poll() is not None]

    def revive(self) -> None:
        for name in self.ended():
            code = self._running[name].returncode
            tell(f"The {name} process ended with code {code}; starting it again.")
            self._running[name] = self._start(name)

    def restart(self) -> None:
        self.stop()
        self._running = {name: self._start(name) for name in self._commands}

    def stop(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        for process in self._running.values():
            process.terminate()
        for process in self._running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            process.kill()
            process.wait()


def serve(host: str, port: int) -> None:
    require_loopback(host)
    _require_free(host, port)
    prepare()
    own_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://{bracketed(own_host)}:{port}"
    message = greeting(address)
    connection.close()
    stop = _stop_on_signals()
    commands = {"web": ["--host", host, "--port", str(port)], "worker": [], "sweep": []}
    children = Children(commands, _environment(own_host, address))
    try:
        deadline = time.monotonic() + START_SECONDS
        while not stop.wait(0.1) and not _answers(own_host, port):
            if children.ended() or time.monotonic() > deadline:
                raise CommandError("The portal did not start. The lines above say why.")
        source = source_state()
        print(message, flush=True)
        while not stop.wait(1):
            earlier, source = source, source_state()
            if source != earlier:
                tell("A file has changed; reloading.")
                children.restart()
            children.revive()
    finally:
        children.stop()


@contextmanager
def running_beside(name: str, arguments: list[str], stop: Event) -> Iterator[None]:
    """Keep another command running until `stop` is set or the block ends."""
    children = Children({name: arguments}, {**os.environ, SUPERVISOR: str(os.getpid())})

    def keep() -> None:
        while not stop.wait(1):
            children.revive()
        children.stop()

    keeper = Thread(target=keep)
    keeper.start()
    try:
        yield
    finally:
        stop.set()
        keeper.join()


def end_with_supervisor() -> None:
    """Under `memboard serve`, a process ends when its supervisor does, however that came about.

    A timer watches, since gunicorn forks, and forking beside a thread may abort on macOS.
    """

    def watch(*signal_arguments: object) -> None:
        if os.getppid() != int(os.environ[SUPERVISOR]):
            signal.setitimer(signal.ITIMER_REAL, 0)
            os.kill(os.getpid(), signal.SIGTERM)

    # The supervisor's own signal follows Ctrl-C. gunicorn and Celery set handlers of their own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if SUPERVISOR in os.environ:
        signal.signal(signal.SIGALRM, watch)
        signal.setitimer(signal.ITIMER_REAL, WATCH_SECONDS, WATCH_SECONDS)
        atexit.register(signal.setitimer, signal.ITIMER_REAL, 0)


def _stop_on_signals() -> Event:
    stop = Event()
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, lambda *_: stop.set())
    return stop


def _environment(own_host: str, address: str) -> dict[str, str]:
    hosts = os.environ.get("MEMBOARD_ALLOWED_HOSTS", "")
    return {
        "MEMBOARD_LOCAL_URL": address,
        **os.environ,
        "MEMBOARD_ALLOWED_HOSTS": f"{hosts} {bracketed(own_host)}",
        SUPERVISOR: str(os.getpid()),
    }


def _require_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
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
