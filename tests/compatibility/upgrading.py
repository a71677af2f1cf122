"""Upgrades a recorded installation, and asks it what its release was asked."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from tests.compatibility import answers, client, corrections
from tests.compatibility.client import Browser
from tests.compatibility.dumps import Dump, empty_database
from tests.support.stack import Stack


@dataclass
class Upgraded:
    stack: Stack
    dump: Dump
    maintainer: Browser
    first_responses: dict  # by topic and name, from before a worker or a test changed anything

    def receipt(self, name):
        return self.dump.record["receipts"][name]

    def question(self, topic, name):
        return self.dump.record["topics"][topic][name]

    def old_result_id(self, name):
        return self.question("submissions", name)["answer"]["json"]["result_id"]

    def status(self, name):
        return self.stack.status(self.receipt(name))

    def result(self, key):
        return self.stack.http.get(f"/api/v1/results/{key}").raise_for_status().json()

    def demo_rows(self, name):
        return client.rows(self.stack, "dolphinbench", release="demo", memory=f"Synthetic {name}")

    def upload_again(self, name, benchmark="dolphinbench", release="demo", run=""):
        fields = {"run": run, "memory": f"Synthetic {name} again", "harness": "Hermes"}
        receipt = client.upload(self.stack, self.dump.archive(name), benchmark, release, **fields)
        return self.stack.settled(receipt)

    def changes(self, topic, corrected=corrections.of_format_1):
        lines = []
        for name, question in self.dump.record["topics"][topic].items():
            found = answers.changes(question, self.first_responses[topic, name], corrected)
            lines += [f"{name}: {line}" for line in found]
        return lines


@contextmanager
def upgraded(dump, folder, **variables):
    with ExitStack() as cleanup:
        database = cleanup.enter_context(empty_database(dump.kind))
        stack = Stack(folder, **database, **variables)
        cleanup.push(stack)
        dump.load_into(stack)
        for _ in range(2):
            done = stack.run("setup")
            assert done.returncode == 0, done.stderr
        stack.web.start().wait_ready()
        maintainer = cleanup.enter_context(Browser(stack))
        maintainer.sign_in("maintainer")
        responses = {}
        for topic, questions in dump.record["topics"].items():
            for name, question in questions.items():
                responses[topic, name] = answers.ask(stack, maintainer, question)
        stack.start()
        yield Upgraded(stack, dump, maintainer, responses)
