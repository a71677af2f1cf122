"""Commands run with ALL_PROXY set, to a proxy of our own on loopback."""

import json
import select
import socket
import socketserver
import sys
from contextlib import suppress
from threading import Thread

import pytest

from memboard.cli import main
from memboard.doctor import visit
from memboard.doctor.diagnosis import Broken
from memboard.downloads import transfer
from submissions.client import portal
from submissions.judging.provider import Provider
from tests.support.mirror import Mirror
from tests.support.questions import LOCOMO, PLAIN
from validation.limits import SettingError

CHECK = ["check", "answers.csv", "--benchmark", "locomo", "--release", "official"]
DESCRIBED = ["--benchmark", "locomo", "--release", "v1", "--memory", "M", "--harness", "H"]


class Socks5(socketserver.BaseRequestHandler):
    """Relays to a port on loopback, whichever host is asked for."""

    def handle(self):
        client = self.request
        client.recv(256)
        if not self.server.speaks_socks:
            client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            return
        client.sendall(b"\x05\x00")
        port = int.from_bytes(client.recv(256)[-2:])
        self.server.ports.append(port)
        with socket.create_connection(("127.0.0.1", port)) as target, suppress(OSError):
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            while True:
                [source, *_], _, _ = select.select([client, target], [], [])
                if not (data := source.recv(65536)):
                    return
                (target if source is client else client).sendall(data)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMBOARD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("MEMBOARD_TOKEN", "token")
    monkeypatch.setenv("MEMBOARD_PATIENCE_SECONDS", "1")
    monkeypatch.setattr(transfer, "PAUSES", ())
    monkeypatch.setattr(portal.Portal, "persist", lambda self, action, patience=0: action())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "questions.json").write_text(json.dumps(LOCOMO))
    (tmp_path / "answers.csv").write_text(PLAIN)
    with Mirror(tmp_path / "mirror") as running:
        running.offer("locomo", tmp_path / "questions.json")
        running.pin(monkeypatch)
        yield running


@pytest.fixture
def proxy(monkeypatch):
    for name in ("all_proxy", "http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks5) as server:
        server.daemon_threads = True
        server.speaks_socks = True
        server.ports = []
        server.address = f"127.0.0.1:{server.server_address[1]}"
        monkeypatch.setenv("ALL_PROXY", f"socks5://{server.address}")
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(params=["check", "submit", "runs"])
def failure(request, mirror, capsys):
    """Runs a command that must end without a verdict, and returns what it printed."""
    commands = {
        "check": CHECK,
        "submit": ["submit", "answers.csv", "--server", mirror.url, *DESCRIBED],
        "runs": ["runs", "--server", mirror.url],
    }

    def run():
        assert main(commands[request.param]) == 2
        return capsys.readouterr().err

    return run


def test_download_goes_through_a_socks_proxy(mirror, proxy):
    assert main(CHECK) == 0
    assert [f"http://127.0.0.1:{port}" for port in proxy.ports] == [mirror.url]


def test_portal_is_reached_through_a_socks_proxy(mirror, proxy):
    client = portal.Portal(mirror.url, 1, print)
    with client.http:
        assert client.send("GET", f"{mirror.url}/locomo/locomo10.json").json() == LOCOMO
    assert len(proxy.ports) == 1


@pytest.mark.parametrize("form", ["socks://a:secret@{}", "socks4://{}", "socks5://{}secret"])
def test_unusable_proxy_address_is_named_without_its_password(proxy, failure, monkeypatch, form):
    monkeypatch.setenv("ALL_PROXY", form.format(proxy.address))
    printed = failure()
    assert "socks5://host:1080" in printed
    assert "secret" not in printed


def test_proxy_of_another_kind_is_named(proxy, failure):
    proxy.speaks_socks = False
    assert "does not answer as a SOCKS5 proxy" in failure()


def test_proxy_that_is_down_is_named(proxy, failure, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{deaf.getsockname()[1]}")
        assert "through the proxy failed" in failure()


def test_missing_socks_package_is_named(proxy, failure, monkeypatch):
    monkeypatch.setitem(sys.modules, "socksio", None)
    assert "pip install socksio" in failure()


@pytest.mark.parametrize("form", ["socks://{}", "socks5://{}x"])
def test_doctor_and_site_judge_name_an_unusable_proxy(mirror, proxy, monkeypatch, settings, form):
    settings.JUDGE = {"url": mirror.url, "key": "", "seconds": 1}
    monkeypatch.setenv("ALL_PROXY", form.format(proxy.address))
    with pytest.raises(Broken, match="ALL_PROXY"):
        visit._request("GET", mirror.url, "the address")
    with pytest.raises(SettingError, match="ALL_PROXY"):
        Provider("model", {})
