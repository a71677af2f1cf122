"""Requests that wait for a page hold none of a real gunicorn's threads."""

import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import httpx

from tests.support.services import Process, free_port

SERVER = """
import sys
import threading

from gunicorn.app.base import BaseApplication

from django.conf import settings
from leaderboard.pages.rendering import render_once

settings.configure()
finish = threading.Event()
made = []


def application(environ, start_response):
    path = environ["PATH_INFO"]

    def render():
        made.append(path)
        finish.wait(30)
        return f"{path} was rendered {made.count(path)} time"

    if path == "/finish":
        finish.set()
    body = (render_once(path, render) if path.startswith("/slow") else "ok").encode()
    start_response("200 OK", [("Content-Length", str(len(body)))])
    return [body]


class Server(BaseApplication):
    def load_config(self):
        self.cfg.set("bind", f"127.0.0.1:{sys.argv[1]}")
        self.cfg.set("worker_class", "memboard.server.web_worker.WebWorker")
        self.cfg.set("threads", 2)
        self.cfg.set("control_socket_disable", True)

    def load(self):
        return application


Server().run()
"""


def test_probe_is_answered_while_more_requests_wait_than_there_are_threads(tmp_path):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-c", SERVER, str(port)]
    server = Process(command, tmp_path / "log", lambda: httpx.get(url).is_success)
    paths = [f"/slow{number % 4}" for number in range(32)]
    with ExitStack() as stack:
        stack.callback(server.stop)
        server.start().wait_ready()
        waiting = [
            stack.enter_context(closing(HTTPConnection("127.0.0.1", port, timeout=20)))
            for _ in paths
        ]
        for connection, path in zip(waiting, paths, strict=True):
            connection.request("GET", path)
        assert httpx.get(f"{url}/probe", timeout=10).text == "ok"
        httpx.get(f"{url}/finish")
        for connection, path in zip(waiting, paths, strict=True):
            assert connection.getresponse().read().decode() == f"{path} was rendered 1 time"
        waiting[-1].request("GET", "/again")
        assert waiting[-1].getresponse().read() == b"ok"
