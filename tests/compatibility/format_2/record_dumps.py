"""Has format 2 fill a small installation, then saves its data and its answers."""

import json
import re
from threading import Event

from tests.compatibility import answers, client
from tests.compatibility.client import Browser
from tests.compatibility.dumps import empty_database, utc_now
from tests.compatibility.format_1 import record_dumps as recorder
from tests.support.judge import StandIn, holds_the_gold
from tests.support.judged_runs import answers_file, judged_score, query, write_questions
from tests.support.runs import archive
from tests.support.services import eventually
from tests.support.stack import PASSWORD, Stack

QUESTIONS = 20
JUDGED_BEFORE_THE_STOP = 8
CLAIMS = "/admin/leaderboard/nameclaim/"
DISPUTES = "/admin/leaderboard/dispute/"
LOCOMO = {"benchmark": "locomo", "release": "tiny", "harness": "Mem0 paper"}


class Installation(recorder.Installation):
    def sign_up(self, browser, address):
        browser.submit("/accounts/signup/", email=address, password1=PASSWORD, password2=PASSWORD)
        browser.get("/accounts/").raise_for_status()

    def make_team(self, member):
        self.sign_up(member, "member@example.com")
        member.submit("/teams/new/", name="Synthetic team")
        [(key,)] = query(self.stack, "SELECT id FROM accounts_team WHERE name = 'Synthetic team'")
        self.team_page = f"/teams/{key}/"
        self.tokens = {}
        for label in ("working", "revoked"):
            page = member.submit(self.team_page, action="make_token", **{"token-label": label})
            self.tokens[label] = re.search(r"mbt_[\w-]{20,}", page.text)[0]
        [(token,)] = query(self.stack, "SELECT id FROM accounts_token WHERE label = 'revoked'")
        member.submit(self.team_page, action="revoke_token", id=token).raise_for_status()
        page = member.submit(self.team_page, action="invite", **{"invitation-label": "Colleague"})
        self.invitation = re.search(r"/invitations/[\w-]+/", page.text)[0]
        member.submit("/names/", team=key, memory="Synthetic disputed", evidence="Made up")
        [(claim,)] = query(self.stack, "SELECT id FROM leaderboard_nameclaim")
        self.act(CLAIMS, "grant", claim)

    def submit_for_team(self, name, data, private):
        description = {"memory": f"Synthetic {name.partition(',')[0]}", "harness": "Hermes"}
        body = {"benchmark": "dolphinbench", "release": "demo", "size": len(data)}
        body |= {"private": private, "description": description}
        headers = {"Authorization": f"Bearer {self.tokens['working']}"}
        created = self.stack.http.post("/api/v1/submissions", json=body, headers=headers)
        receipt = created.raise_for_status().json()
        path = receipt["receipt_url"].removeprefix(self.stack.url)
        self.receipts[name] = {"id": receipt["id"], "token": receipt["token"], "path": path}
        client.finish(self.stack, receipt, data)
        return self.stack.settled(receipt)

    def submit_runs(self):
        self.submit_for_team("private, first", archive((19, 19, 19), seed=1), private=True)
        self.submit_for_team("private, worse", archive((8, 8, 8), seed=2), private=True)
        self.submit_for_team("disputed", archive((17, 15, 16), seed=3), private=False)
        self.submit("reported", archive((12, 12, 12), seed=4))

    def report_runs(self, member, reader):
        self.sign_up(reader, "reader@example.com")
        for name in ("disputed", "reported"):
            result = self.stack.status(self.receipts[name])["result_id"]
            reader.submit(f"/results/{result}/report/", reason=f"A synthetic report on {name}")
        [(report,), _] = query(self.stack, "SELECT id FROM leaderboard_dispute ORDER BY id")
        page = f"/runs/{self.id_of('disputed')}/"
        member.submit(page, action="answer", report=report, answer="A synthetic answer")
        self.act(DISPUTES, "uphold", report)

    def judge_runs(self, stand_in, go_on):
        """One run is judged in full. The provider stops answering in the middle of another."""
        questions = write_questions(self.stack.folder, QUESTIONS)
        self.run("release", "add", "locomo", questions, "--name", "tiny", "--synthetic")
        self.submit("judged", answers_file(QUESTIONS, "First."), **LOCOMO)
        judged_score(self.stack, "Synthetic judged")
        last_call = len(stand_in.calls) + JUDGED_BEFORE_THE_STOP

        def reply(call):
            if call.number > last_call:
                go_on.wait()
            return holds_the_gold(call)

        stand_in.reply = reply
        self.submit("half judged", answers_file(QUESTIONS, "Second.", verdict=None), **LOCOMO)
        progress = "SELECT done FROM submissions_judging WHERE state = 'running'"
        eventually(lambda: query(self.stack, progress) == [(JUDGED_BEFORE_THE_STOP,)])


class Interview(recorder.Interview):
    def about_everything(self):
        boards = ("dolphinbench/results{}?release=demo", "locomo/results{}?release=tiny")
        for board in (*boards, f"{boards[1]}&judge=site", f"{boards[1]}&judge=submitted"):
            answer = self.ask("boards", board, f"/api/v1/benchmarks/{board.format('')}")
            self.ask("csv", board, f"/api/v1/benchmarks/{board.format('.csv')}")
            for cohort in answer["json"]["cohorts"]:
                for row in cohort["rows"]:
                    self.ask("results", row["id"], f"/api/v1/results/{row['id']}")
                    self.ask("pages", row["id"], f"/results/{row['id']}/", [row["memory"]])
        for benchmark in ("dolphinbench", "locomo", "longmemeval"):
            self.ask("boards", benchmark, f"/api/v1/benchmarks/{benchmark}/results")
        path = "/api/v1/benchmarks/locomo/outcomes.csv?release=tiny"
        outcomes = answers.read(self.stack.http.get(path))  # `ask` expects a CSV of results
        self.topics["csv"]["outcomes"] = {"path": path, "answer": outcomes}
        for name, receipt in self.site.receipts.items():
            self.about_submission(name, receipt)
        self.about_the_team()
        self.ask("admin", "log", "/admin/admin/logentry/", self.site.reasons)
        self.ask("admin", "reports", DISPUTES, ["A synthetic report on reported", "reader@"])
        return self.topics

    def about_submission(self, name, receipt):
        route = f"/api/v1/submissions/{receipt['id']}"
        status = self.ask("submissions", name, route, token=receipt["token"])["json"]
        self.ask("archives", name, f"{receipt['path']}archive")
        self.ask("receipts", name, receipt["path"], [receipt["id"]])
        if name == "disputed":
            shows = ["A synthetic report on disputed", "A synthetic answer", "by its makers"]
            self.ask("pages", name, f"/results/{status['result_id']}/", shows)

    def about_the_team(self):
        tokens = self.site.tokens
        self.ask("team", "runs, by the revoked token", "/api/v1/runs", token=tokens["revoked"])
        name = "runs, by the working token"
        own = self.ask("team", name, "/api/v1/runs", token=tokens["working"])
        for run in own["json"]["runs"]:
            if run["visibility"] == "private":
                self.ask("pages", run["id"], f"/results/{run['result_id']}/")
                self.ask("results", run["id"], f"/api/v1/results/{run['result_id']}")
        route = f"/api/v1/submissions/{self.site.id_of('private, worse')}/comparison"
        self.ask("team", "gate", route, token=tokens["working"])


def record_dump(kind, folder, target):
    began = utc_now()
    go_on = Event()
    with (
        StandIn() as stand_in,
        empty_database(kind) as variables,
        Stack(folder, **variables, **stand_in.environment(concurrency=1)) as stack,
        Browser(stack) as admin,
        Browser(stack) as member,
        Browser(stack) as reader,
    ):
        stack.services = kind == "postgresql"  # `query` chooses its database by this
        stack.add_maintainer()
        admin.sign_in("maintainer")
        site = Installation(stack, admin)
        site.make_team(member)
        site.submit_runs()
        site.report_runs(member, reader)
        site.judge_runs(stand_in, go_on)
        record = {
            "receipts": site.receipts,
            "tokens": site.tokens,
            "team_page": site.team_page,
            "invitation": site.invitation,
            "topics": Interview(site).about_everything(),
        }
        stack.stop()  # which kills the worker in the middle of its judging
        go_on.set()
        recorder.save(stack, target, record)
    period = {"began": began.isoformat(), "ended": utc_now().isoformat()}
    (target / "period.json").write_text(json.dumps(period) + "\n")
