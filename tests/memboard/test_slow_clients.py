"""Clients that stall must not keep the pages from others."""

import select
import socket
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from tests.support.stack import Stack

THREADS = 8
STALLED = 40
BODY_CUT_SHORT = b" HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\nx"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """With one web process, since gunicorn may give every connection to the same one."""
    sizes = {"MEMBOARD_WEB_PROCESSES": "1", "MEMBOARD_WEB_THREADS": str(THREADS)}
    with Stack(tmp_path_factory.mktemp("slow"), **sizes) as stack:
        yield stack


@contextmanager
def stalled(stack, sent):
    with ExitStack() as opened:
        connections = [
            opened.enter_context(socket.create_connection(("127.0.0.1", stack.port)))
            for _ in range(STALLED)
        ]
        for connection in connections:
            connection.sendall(sent)
        yield connections


def pages_are_served(stack):
    return all(stack.http.get("/benchmarks/dolphinbench/", timeout=20).is_success for _ in range(6))


def test_stalled_puts_to_one_part_take_one_slot(stack):
    receipt = stack.begin(bytes(100_000), "Slow")
    path = httpx.URL(stack.part_url(receipt)).raw_path
    with stalled(stack, b"PUT " + path + BODY_CUT_SHORT) as connections:
        assert pages_are_served(stack)
        waiting = set(connections)
        answers = []
        while len(waiting) > 1:
            answered, _, _ = select.select(waiting, [], [], 20)
            assert answered
            answers += [connection.recv(12) for connection in answered]
            waiting -= set(answered)
        assert answers == [b"HTTP/1.1 503"] * (STALLED - 1)
        other = stack.begin(b"part", "Other")
        assert stack.http.put(stack.part_url(other), content=b"part").is_success


@pytest.mark.parametrize(
    "sent",
    [
        pytest.param(b"", id="nothing sent"),
        pytest.param(
            b"PUT /signed/part/expired" + BODY_CUT_SHORT, id="refused before its body came"
        ),
        pytest.param(
            b"GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n", id="answered but never hangs up"
        ),
    ],
)
def test_silent_clients_do_not_starve_the_pages(stack, sent):
    with stalled(stack, sent):
        assert pages_are_served(stack)


def test_doctor_tries_the_folder_store_through_the_site(stack):
    done = stack.run("doctor", "--url", stack.url)
    assert done.returncode == 0, done.stdout
    assert f"sent to {stack.url}, joined, read and deleted" in done.stdout
