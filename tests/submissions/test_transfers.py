"""Sharing out a web process's threads between slow transfers."""

import socket

import pytest

from submissions.uploads import transfers

SLOTS = 12


@pytest.fixture
def begin(rf):
    def begin(address, part, **meta):
        return transfers.begin_transfer(rf.put("/", REMOTE_ADDR=address, **meta), part)

    return begin


def test_one_address_gets_half_of_the_slots(begin):
    taken = [begin("192.0.2.1", f"a-{number}") for number in range(SLOTS)]
    assert len(list(filter(None, taken))) == SLOTS / 2
    assert begin("192.0.2.2", "b-1")


def test_a_quarter_of_the_threads_stay_free_for_pages(begin):
    taken = [begin(f"192.0.2.{number}", f"a-{number}") for number in range(SLOTS + 1)]
    assert all(taken[:-1])
    assert taken[-1] is None


def test_trickle_is_cut_off_once_its_place_is_wanted(begin):
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    with ours, theirs:
        trickle = begin("192.0.2.1", "a-1", **{"gunicorn.socket": ours})
        assert begin("192.0.2.1", "a-1") is None
        with pytest.raises(BlockingIOError):
            theirs.recv(1)
        trickle.moved_at -= transfers.STALLED_SECONDS + 1
        begin("192.0.2.1", "a-1")
        assert theirs.recv(1) == b""
