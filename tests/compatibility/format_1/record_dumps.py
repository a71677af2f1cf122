"""Has format 1 fill an installation, then saves its data and its answers. See ../README.md."""

import base64
import gzip
import json
import re
import socket
import sqlite3
import subprocess
import zipfile
from contextlib import closing, contextmanager
from urllib.parse import urlencode

from tests.compatibility import answers, client
from tests.compatibility.client import RELEASES, RESULTS, SUBMISSIONS, TERMS, Browser
from tests.compatibility.dumps import FORMAT_1, empty_database, utc_now
from tests.compatibility.format_1 import synthetic
from tests.support.runs import archive
from tests.support.services import program
from tests.support.stack import PASSWORD, Stack
from validation.dolphinbench import demo

ADD_STAFF = f"""
from django.contrib.auth.models import Group, Permission, User
def named(*names):
    return [Permission.objects.get(codename=name) for name in names]
group = Group.objects.create(name="Reviewers")
group.permissions.set(named("view_result", "import_result", "remove_submission", "view_release"))
user = User.objects.create_user("reviewer", password="{PASSWORD}", is_staff=True)
user.user_permissions.set(named("view_submission", "publish_submission", "promote_release"))
user.groups.add(group)
"""
DESCRIPTION = {
    "run_name": "first try",
    "harness_version": "1.2.3",
    "method": "A synthetic method note, with “quotes”.",
    "link": "https://example.com/synthetic",
    "contact": "team@example.com",
}
QUEUES = ("held", "flagged", "provisional", "apart")


class Installation:
    def __init__(self, stack, admin):
        self.stack = stack
        self.admin = admin
        self.receipts = {}
        self.published = {}
        self.reasons = []
        self.uploaded = 0

    def run(self, *arguments):
        done = self.stack.run(*arguments)
        assert done.returncode == 0, done.stderr

    def act(self, path, action, *chosen, **form):
        reason = f"Synthetic reason {len(self.reasons) + 1} for {action}"
        self.reasons.append(reason)
        self.admin.act(path, action, *chosen, reason=reason, **form).raise_for_status()
        return reason

    def id_of(self, name):
        return self.receipts[name]["id"]

    def release_id(self, name):
        page = self.admin.get(RELEASES, params={"benchmark": "dolphinbench"}).text
        return re.search(rf'release/(\d+)/change/[^"]*">{name}</a>', page)[1]

    def new_archive(self):
        """Each scores less than the last."""
        self.uploaded += 1
        return archive((20 - self.uploaded, 15, 16), seed=self.uploaded)

    def upload(self, name, data=None, benchmark="dolphinbench", release="demo", **fields):
        fields = {"memory": f"Synthetic {name}", "harness": "Hermes", **fields}
        data = data or self.new_archive()
        self.receipts[name] = client.upload(self.stack, data, benchmark, release, **fields)
        return self.receipts[name]

    def submit(self, name, *arguments, **fields):
        return self.stack.settled(self.upload(name, *arguments, **fields))

    @contextmanager
    def worker_with(self, **variables):
        self.stack.workers[0].stop()
        worker = self.stack.process("worker", **variables).start()
        try:
            yield
        finally:
            worker.stop()

    def install_releases(self):
        folder = self.stack.folder
        demo.write_release(folder / "twin")
        with (folder / "twin/manifest.json").open("a") as manifest:
            manifest.write("\n")
        self.run("release", "add", "dolphinbench", folder / "twin", "--name", "twin", "--synthetic")
        for benchmark, text in (("locomo", synthetic.LOCOMO), ("es-memeval", synthetic.ES_MEMEVAL)):
            file = folder / f"{benchmark}.json"
            file.write_text(text)
            self.run("release", "add", benchmark, file, "--name", "tiny", "--synthetic")
        self.act(RELEASES, "declare_equivalent", self.release_id("demo"), self.release_id("twin"))

    def import_figures(self):
        self.reasons.append("Synthetic reason for importing")
        self.admin.import_figures(self.release_id("demo"), synthetic.FIGURES, self.reasons[-1])
        for row in client.rows(self.stack, "dolphinbench", release="demo"):
            self.published[row["memory"].removeprefix("Synthetic ")] = row["id"]
        self.published["shipped and removed"] = client.rows(self.stack, "wirecat")[-1]["id"]
        self.act(RESULTS, "remove", self.published["shipped and removed"])
        self.act(RESULTS, "remove", self.published["retracted"])
        self.act(RESULTS, "confirm_harness", self.published["corrected"], harness="Hermes")

    def submit_to_the_demo(self):
        shared = self.new_archive()
        self.submit("shared", shared, **DESCRIPTION | {"memory": "Synthetic draft name"})
        client.correct(self.stack, self.receipts["shared"], memory="Synthetic shared")
        self.admin.submit(self.receipts["shared"]["path"], action="share").raise_for_status()
        self.submit("duplicate", shared)
        self.submit("rejected", demo.build_sample("demo-faulty.zip"))
        self.submit("versioned", harness="Hermes 0.3")
        self.submit("own harness", harness="Synthetic runner")
        self.submit("on twin", release="twin")
        self.submit("replaced")
        self.submit("replacing", replaces=self.receipts["replaced"]["path"])
        self.submit("withdrawn")
        self.stack.call(self.receipts["withdrawn"], "DELETE").raise_for_status()
        self.submit("removed")
        self.removal_reason = self.act(SUBMISSIONS, "remove", self.id_of("removed"))
        self.submit("verified")
        self.act(SUBMISSIONS, "verify", self.id_of("verified"))
        self.submit("settled", harness="Hermes (fork)")
        self.act(SUBMISSIONS, "confirm_harness", self.id_of("settled"), harness="Hermes")
        linked = self.submit("linked upload")["result_id"]
        self.act(RESULTS, "link", linked, self.published["linked"])
        self.submit("flagged")

    def submit_to_the_question_sets(self):
        tiny = {"benchmark": "locomo", "release": "tiny", "harness": "Mem0 paper"}
        self.submit("subset", synthetic.locomo_answers({3: True, 1: False}), **tiny)
        full = {0: True, 1: True, 2: False, 3: False, 4: True}
        self.submit("full", synthetic.locomo_answers(full), **tiny)
        self.submit("picked", synthetic.locomo_with_two_runs(), run="top_50", **tiny)
        self.submit(
            "partial credit",
            synthetic.PARTIAL_CREDIT,
            "es-memeval",
            "tiny",
            harness="ES-MemEval official",
        )

    def hold_and_flag(self):
        with self.worker_with(MEMBOARD_HOLD_FOR_REVIEW="true"):
            self.submit("held")
            self.submit("reviewed")
        self.act(SUBMISSIONS, "publish", self.id_of("reviewed"))
        with self.worker_with(MEMBOARD_LIMIT_NESTING="4"):
            self.act(SUBMISSIONS, "rerun", self.id_of("flagged"))
            self.stack.settled(self.receipts["flagged"], attempts=2)

    def leave_work_undone(self):
        """With no worker running."""
        better = synthetic.locomo_answers({0: True, 1: True, 2: False, 3: True, 4: True})
        earlier = self.receipts["full"]["path"]
        self.upload("queued", better, "locomo", "tiny", harness="Mem0 paper", replaces=earlier)
        self.unfinished_file = archive((19, 19, 19), seed=99)
        for name in ("unfinished", "cancelled"):
            description = {"memory": f"Synthetic {name}", "harness": "Hermes"}
            self.receipts[name] = client.begin(
                self.stack, self.unfinished_file, "dolphinbench", "twin", **description
            )
            client.send_part(self.stack, self.receipts[name], self.unfinished_file, 2)
        self.stack.call(self.receipts["cancelled"], "DELETE", "/parts").raise_for_status()


class Interview:
    """Asks the installation everything that the tests will ask again."""

    def __init__(self, installation):
        self.site = installation
        self.stack = installation.stack
        self.topics = {}

    def ask(self, topic, name, path, shows=None, **extra):
        question = {"path": path, **extra}
        response = answers.ask(self.stack, self.site.admin, question)
        assert response.status_code in (200, 401, 404, 410), (path, response.status_code)
        question["answer"] = answers.read(response)
        if shows:
            question["shows"] = shows(response) if callable(shows) else shows
        assert answers.changes(question, response) == [], (
            path,
            answers.changes(question, response),
        )
        self.topics.setdefault(topic, {})[name] = question
        return question["answer"]

    def about_boards(self):
        results = {}
        for benchmark in self.ask("releases", "all", "/api/v1/benchmarks")["json"]:
            route = f"/api/v1/benchmarks/{benchmark['key']}/results"
            self.ask("boards", benchmark["key"], route)
            for release in benchmark["releases"]:
                name = f"{benchmark['key']} {release['name']}"
                query = urlencode({"release": release["name"]})
                self.ask("csv", name, f"{route}.csv?{query}")
                for cohort in self.ask("boards", name, f"{route}?{query}")["json"]["cohorts"]:
                    results |= {row["id"]: row["memory"] for row in cohort["rows"]}
        route = "/api/v1/benchmarks/dolphinbench/results?release=demo"
        filters = ["trust=verified", "confirmed=no", "harness=hermes", "model=GPT-5.6-Luna"]
        filters += ["memory=synthetic-shared", "q=first", "cohort=apart", "per_page=3&page=2"]
        for query in filters:
            self.ask("boards", query, f"{route}&{query}")
        results |= {key: name for name, key in self.site.published.items()}
        for key, name in results.items():
            self.ask("results", f"{name} {key}", f"/api/v1/results/{key}")
        official = f"/results/{self.site.published['official']}/"
        self.ask("pages", "imported", official, ["Made up", "A synthetic note"])
        corrected = f"/results/{self.site.published['corrected']}/"
        self.ask("pages", "corrected", corrected, ["Hermes (bridge)"])

    def about_submission(self, name, receipt):
        route = f"/api/v1/submissions/{receipt['id']}"
        status = self.ask("submissions", name, route, token=receipt["token"])["json"]
        self.ask("submissions", f"{name}, its parts", f"{route}/parts", token=receipt["token"])
        if name != "queued":  # whether its parts are joined yet is the worker's affair
            self.ask("archives", name, f"{receipt['path']}archive")
        shows = [f"Synthetic {name}", receipt["id"]]
        if name == "shared":
            shows.append("Synthetic draft name")
        if name == "removed":
            shows.append(self.site.removal_reason)
        items = self.ask("receipts", name, receipt["path"], shows)["linked_items"]
        if name != "shared" and len(items) > 10:
            items = items[::25]
        for item in items:
            self.ask("evidence", f"{name} {item}", f"{receipt['path']}items/{item}", evidence)
        self.ask("admin", name, f"{SUBMISSIONS}{receipt['id']}/change/", self.reasons_and_contact)
        if status["result_id"] and not status["duplicate"]:
            self.about_result(name, status["result_id"], items[0])

    def about_result(self, name, key, item):
        page = f"/results/{key}/"
        self.ask("results", name, f"/api/v1/results/{key}")
        shows = [f"Synthetic {name}"]
        if name == "shared":
            shows += [value for field, value in DESCRIPTION.items() if field != "contact"]
        if name == "replacing":
            shows.append("Synthetic replaced")
        if name == "picked":
            shows.append("top_50")
        self.ask("pages", name, page, shows)
        self.ask("archives", f"{name}, to the public", f"{page}archive")
        lines = evidence if name == "shared" else None
        self.ask("evidence", f"{name}, to the public", f"{page}items/{item}", lines)

    def reasons_and_contact(self, response):
        words = [*self.site.reasons, DESCRIPTION["contact"]]
        return [each for each in words if each in response.text]

    def about_the_admin(self):
        self.ask("admin", "log", "/admin/admin/logentry/", self.site.reasons)
        for name in ("retracted", "corrected", "linked"):
            path = f"{RESULTS}{self.site.published[name]}/history/"
            self.ask("admin", f"history of the {name} row", path, self.reasons_and_contact)
        path = f"{SUBMISSIONS}{self.site.id_of('removed')}/history/"
        self.ask("admin", "history of the removed run", path, [self.site.removal_reason])
        for queue in QUEUES:
            self.ask("admin", f"queue {queue}", f"{SUBMISSIONS}?needs={queue}", self.listed)

    def listed(self, response):
        keys = [receipt["id"] for receipt in self.site.receipts.values()]
        return [key for key in keys if key in response.text]

    def about_everything(self):
        self.about_boards()
        for name, receipt in self.site.receipts.items():
            self.about_submission(name, receipt)
        key = self.site.id_of("shared")
        self.ask("submissions", "no token", f"/api/v1/submissions/{key}")
        self.ask("submissions", "wrong token", f"/api/v1/submissions/{key}", token="wrong")
        self.ask("receipts", "wrong token", f"/receipts/{key}/wrong/")
        self.about_the_admin()
        return self.topics


def evidence(response):
    """Each line's label and text, without the tag that says whether it holds."""
    page = re.sub(r'<span class="tag[^>]*>.*?</span>', "", response.text)
    cells = re.findall(r"<d[td]\b[^>]*>(.*?)</d[td]>", page, re.DOTALL)
    return list(filter(None, map(answers.plain_text, cells)))


def staff_actions(stack, admin):
    actions = {}
    with Browser(stack) as reviewer:
        reviewer.sign_in("reviewer")
        for path in (SUBMISSIONS, RESULTS, RELEASES, TERMS):
            allowed = reviewer.actions(path)
            refused = [action for action in admin.actions(path) if action not in allowed]
            status = reviewer.get(path).status_code
            actions[path] = {"status": status, "allowed": allowed, "refused": refused}
    return actions


def database_as_sql(stack):
    if "DATABASE_URL" in stack.env:
        command = [program("pg_dump"), "--no-owner", "--no-privileges", "--inserts"]
        dumped = subprocess.check_output([*command, stack.env["DATABASE_URL"]], text=True)
        script = re.sub(r"(?m)^(\\(un)?restrict|--).*\n", "", dumped)  # which only psql would read
    else:
        with closing(sqlite3.connect(stack.folder / "data/memboard.sqlite3")) as database:
            script = "\n".join(database.iterdump())
    return re.sub(rf"'{re.escape(socket.gethostname())}:(\d+)'", r"'worker:\1'", script)


def save(stack, target, record):
    target.mkdir(exist_ok=True)
    texts = {
        "database.sql.gz": database_as_sql(stack),
        "record.json.gz": json.dumps(record, indent=1),
    }
    for name, text in texts.items():
        assert str(stack.folder) not in text
        (target / name).write_bytes(gzip.compress(text.encode(), mtime=0))
    store = stack.folder / "data/store"
    with zipfile.ZipFile(target / "store.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for path in sorted(store.rglob("*")):
            packed.write(path, path.relative_to(store))


def record_dump(kind, folder):
    began = utc_now()
    with (
        empty_database(kind) as variables,
        Stack(folder, MEMBOARD_PART_BYTES="2000", **variables) as stack,
        Browser(stack) as admin,
    ):
        stack.add_maintainer()
        admin.sign_in("maintainer")
        site = Installation(stack, admin)
        site.run("manage", "shell", "-c", ADD_STAFF)
        site.install_releases()
        site.import_figures()
        site.submit_to_the_demo()
        site.submit_to_the_question_sets()
        site.hold_and_flag()
        site.leave_work_undone()
        record = {
            "receipts": site.receipts,
            "published": site.published,
            "figures": {"release": site.release_id("demo"), "table": synthetic.FIGURES},
            "unfinished_file": base64.b64encode(site.unfinished_file).decode(),
            "staff_actions": staff_actions(stack, admin),
            "topics": Interview(site).about_everything(),
        }
        stack.stop()
        save(stack, FORMAT_1 / kind, record)
    period = {"began": began.isoformat(), "ended": utc_now().isoformat()}
    (FORMAT_1 / kind / "period.json").write_text(json.dumps(period) + "\n")
