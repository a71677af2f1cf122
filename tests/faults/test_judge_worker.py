"""The site judge in real processes: beside validation, killed, and shut down."""

import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path
from threading import Event

import pytest

from tests.support.judge import KEY, StandIn, holds_the_gold
from tests.support.judged_runs import (
    answers_file,
    install,
    judged_score,
    query,
    send,
    write_questions,
)
from tests.support.services import eventually
from tests.support.stack import Stack, clean_environment

QUESTIONS = 60
IN_FLIGHT = 4
# The other stack takes as long again, so the run of the tests on other servers has it.
STACK = "production" if os.environ.get("TEST_SERVERS") else "embedded"


def judge_process(worker):
    for pid in worker.children():
        if Path(f"/proc/{pid}/cmdline").read_bytes().endswith(b"judge\0work\0"):
            return pid
    return None


@pytest.fixture
def services(request):
    return request.getfixturevalue("production_services") if STACK == "production" else None


def test_killed_judge_repeats_only_the_calls_in_flight_and_holds_up_no_validation(
    tmp_path, services
):
    go_on = Event()

    def reply(call):
        if call.number > 20:
            go_on.wait(120)
        return holds_the_gold(call)

    with StandIn(reply) as stand_in:
        variables = stand_in.environment(concurrency=IN_FLIGHT)
        variables |= {"MEMBOARD_WORKER_CONCURRENCY": "1", "MEMBOARD_WEB_PROCESSES": "1"}
        stack = Stack(tmp_path, services)
        for process in stack.processes:  # and not `memboard setup`, which the judge does without
            process.options["env"] |= variables
        with stack:
            [worker] = stack.workers
            install(stack, "locomo", write_questions(tmp_path, QUESTIONS))
            send(stack, "locomo", answers_file(QUESTIONS), "Judged")
            eventually(lambda: len(stand_in.calls) == 20 + IN_FLIGHT)
            other = send(stack, "locomo", b"id,answer,verdict\nnone,x,true\n", "Other")
            assert stack.settled(other)["status"] == "rejected"

            os.kill(eventually(lambda: judge_process(worker)), signal.SIGKILL)
            go_on.set()
            assert judged_score(stack, "Judged") == 75
            asked = Counter(call.prompt for call in stand_in.calls)
            repeated = {prompt for prompt, times in asked.items() if times > 1}
            assert repeated == {call.prompt for call in stand_in.calls[20 : 20 + IN_FLIGHT]}
            assert query(stack, "SELECT calls FROM submissions_judging") == [(asked.total(),)]
            assert stand_in.most_in_flight == IN_FLIGHT
            assert len(query(stack, "SELECT * FROM submissions_heartbeat")) == 1

            judge = judge_process(worker)
            os.kill(worker.pid, signal.SIGTERM)
            assert worker.wait() == 0
            assert not Path(f"/proc/{judge}").exists()
    assert KEY not in stack.log.read_text()


def test_no_process_imports_the_library_until_it_calls_the_judge(tmp_path):
    script = (
        "import sys, memboard.wsgi, memboard.urls, submissions.tasks, submissions.sweep\n"
        "import memboard.installation, memboard.management.commands.doctor\n"
        "sys.exit('openai' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], env=clean_environment(tmp_path))
    assert done.returncode == 0
