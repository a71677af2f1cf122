"""Seeded random sequences of actions, with the board's rules checked after each action.

`RANDOM_SEQUENCES=100 pytest tests/submissions/test_random_actions.py` tries more of them.
A failure prints the actions that led to it.
"""

import os
import random
from collections import Counter
from contextlib import suppress

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client

from leaderboard.board_lock import board_locked
from leaderboard.claims import disputes
from leaderboard.models import Dispute, Judge, Result, Run
from leaderboard.refusals import Refusal, not_possible
from leaderboard.releases.installing import install
from leaderboard.runs.saving import regroup
from submissions.actions import by_maintainer, by_submitter, by_team
from submissions.editing import Actor
from submissions.judging import asking
from submissions.judging.queueing import rejudge
from submissions.judging.worker import work_off_judgings
from submissions.owners import Owner
from submissions.validation_worker import work_off_queue
from tests.support.judge import StandIn
from tests.support.recall import PROTOCOL, install_recall, results, send, send_all, write_recall
from tests.support.teams import TeamAtWork
from validation.declared import read_declaration

SEQUENCES = int(os.environ.get("RANDOM_SEQUENCES", "1"))
STEPS = 30
SIZE = 12
ROWS = "/api/v1/benchmarks/recall/results"
MAINTAINER = Actor("maintainer", "A test")


class Site:
    """Each action works on a run chosen at random, whether or not that run allows it."""

    def __init__(self, seed, folder, stand_in, settings):
        self.random = random.Random(seed)
        self.stand_in = stand_in
        self.settings = settings
        self.team = TeamAtWork("A team")
        self.reporter = User.objects.create_user("reporter")
        self.receipts = []
        self.private = set()  # the runs that were sent in private and never published
        install_recall(folder, size=SIZE)
        declaration = write_recall(folder / "v2", size=SIZE)
        questions = declaration.with_name("questions.csv")
        questions.write_text(questions.read_text().replace("box 0?", "the first box?"))
        self.corrected = install(*read_declaration(declaration), "v2")
        stand_in.use(settings, private_runs=True)

    def attempt(self, action):
        """Most runs refuse most actions, so a refused action is tried on a few others."""
        for _ in range(4):
            print(action.__name__)
            with suppress(Refusal):
                action(self)
                return

    def any_submission(self):
        submission = self.random.choice(self.receipts).submission
        print(f"    on {submission}, which is {submission.submitted_run.visibility}")
        return submission

    def upload(self, **description):
        """There are few files to choose from, so that runs often share their answers."""
        choose = self.random.choice
        columns = choose([("answer", "verdict")] * 4 + [("answer",)] * 2 + [("verdict",)])
        options = {"credited": range(choose([7, 8, 9])), "voice": choose("AB"), "columns": columns}
        data = results(range(8), size=SIZE, **options)
        description["memory"] = f"Run {len(self.receipts)}"
        description["harness"] = choose([PROTOCOL] * 5 + ["Our own"])
        release = choose(["v1"] * 5 + ["v2"])
        owner = choose(["nobody", "nobody", "team", "team in private"])
        print(f"    {description} to {release} by {owner}: {options}")
        if owner == "nobody":
            receipt = send(data, release, **description)
        else:
            is_private = owner == "team in private"
            receipt = self.team.send(data, is_private, {"release": release}, **description)
            if is_private:
                self.private.add(receipt.run.pk)
        self.receipts.append(receipt)

    def upload_all_runs(self):
        voices = self.random.sample("ABCD", 2)
        files = {f"{voice}.csv": results(range(8), size=SIZE, voice=voice) for voice in voices}
        self.receipts += send_all(files)

    def withdraw_all(self):
        by_submitter.withdraw_all(self.any_submission())

    def rename(self):
        body = {"description": {"memory": self.random.choice("AB")}}
        self.random.choice(self.receipts).call("patch", body=body)

    def move_into_team(self):
        by_team.move_into_team(self.any_submission(), Owner(self.team.team, self.team.user))

    def replace(self):
        earlier, later = self.random.choices(self.receipts, k=2)
        print(f"    {earlier.submission} with {later.submission}")
        # A team's run is named by its id, and any other by its receipt.
        name = earlier.id if earlier.run.team_id else earlier.path
        caller = self.team.api if later.run.team_id else Client(headers=bearer(later))
        body = {"description": {"replaces": name}}
        answer = caller.patch(f"/api/v1/submissions/{later.id}", body, "application/json")
        if answer.status_code != 200:
            raise not_possible(answer.text)

    def unlink(self):
        by_submitter.unlink(self.any_submission())

    def withdraw(self):
        by_submitter.withdraw(self.any_submission())

    def remove(self):
        by_maintainer.remove(self.any_submission(), MAINTAINER)

    def restore(self):
        by_maintainer.restore(self.any_submission(), MAINTAINER)

    def rerun(self):
        by_maintainer.rerun(self.any_submission(), MAINTAINER)
        work_off_queue()

    def clear(self):
        by_maintainer.clear(self.any_submission(), MAINTAINER)

    def confirm_harness(self):
        by_maintainer.confirm_harness(self.any_submission(), MAINTAINER, make_known=True)

    def publish(self):
        submission = self.any_submission()
        if submission.submitted_run.is_private:
            by_team.go_public(submission)
            self.private.remove(submission.submitted_run_id)
        else:
            by_maintainer.publish(submission, MAINTAINER)

    def switch_review(self):
        self.settings.HOLD_FOR_REVIEW = self.random.random() < 0.4

    def judge(self):
        if self.random.random() < 0.3:
            rejudge([self.any_submission()])
        work_off_judgings()

    def change_judge(self):
        self.stand_in.use(self.settings, private_runs=True, model=self.random.choice("AB"))

    def rescore(self):
        by_maintainer.rescore(self.any_submission(), MAINTAINER, self.corrected)
        work_off_queue()

    def dispute(self):
        run = self.any_submission().submitted_run
        if run.is_public and (report := disputes.report(run, self.reporter, "It looks wrong.")):
            disputes.decide(report, Dispute.State.UPHELD)


WEIGHTS = {
    Site.upload: 6,
    Site.upload_all_runs: 3,
    Site.withdraw_all: 1,
    Site.rename: 2,
    Site.move_into_team: 2,
    Site.judge: 5,
    Site.replace: 5,
    Site.publish: 4,
    Site.restore: 3,
    Site.remove: 2,
    Site.rescore: 2,
    Site.clear: 2,
    Site.withdraw: 1,
    Site.unlink: 1,
    Site.rerun: 1,
    Site.confirm_harness: 1,
    Site.switch_review: 1,
    Site.change_judge: 1,
    Site.dispute: 1,
}


def bearer(receipt):
    return {"Authorization": f"Bearer {receipt.token}"}


def cached_columns():
    columns = ("cohort", "cohort__is_retired", "is_listed", "is_ranked", "repeats", "notes")
    return list(Result.objects.order_by("pk").values("pk", "scored_run__memory", *columns))


def read_views():
    """Read every view of both boards, from the page cache where it has them."""
    retired = Judge.objects.filter(is_current=False, pk__in=Result.objects.values("judge"))
    judges = ["submitted", "site", *retired.values_list("pk", flat=True)]
    releases = {"v1", *Result.objects.values_list("release__name", flat=True)}
    return {
        (release, judge): Client().get(ROWS, {"release": release, "judge": judge}).json()
        for release in releases
        for judge in judges
    }


def check_caches_equal_a_fresh_derivation(views):
    stored = cached_columns()
    with board_locked():
        regroup()
        assert cached_columns() == stored
        assert read_views() == views
        transaction.set_rollback(True)


def check_nothing_private_is_listed(site):
    listed = Run.objects.filter(results__is_listed=True)
    assert not listed.exclude(visibility="public").exists()
    assert not listed.filter(pk__in=site.private).exists()


def check_view(judge, view):
    rows = [row for cohort in view["cohorts"] for row in cohort["rows"]]
    found = Result.objects.select_related("scored_run").in_bulk([row["id"] for row in rows])
    runs = {key: result.scored_run for key, result in found.items()}
    ranked = [runs[row["id"]] for row in rows if row["rank"]]
    assert repeated(run.lineage for run in runs.values()) == []
    assert repeated(run.content_sha256 for run in ranked) == []
    if judge != "submitted":
        assert repeated(run.answers_sha256 for run in ranked) == []
    for cohort in view["cohorts"]:
        if cohort["study_by"]:
            own = [runs[row["id"]] for row in cohort["rows"]]
            assert len({run.author for run in own}) == 1
            assert len({run.memory_key for run in own}) > 1
    for row in rows:
        assert bool(row["rank"]) != bool(row["unranked_because"])
        is_marked = "retired" in [caveat["key"] for caveat in row["caveats"]]
        assert is_marked == (judge not in ("submitted", "site"))


def repeated(values):
    return [value for value, count in Counter(values).items() if count > 1]


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_board_keeps_its_rules_after_every_action(seed, db, tmp_path, settings, monkeypatch):
    monkeypatch.setattr(asking, "TICK", 0.005)
    with StandIn() as stand_in:
        site = Site(seed, tmp_path, stand_in, settings)
        later = site.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS - 3)
        for action in [Site.upload] * 3 + later:
            site.attempt(action)
            views = read_views()
            check_caches_equal_a_fresh_derivation(views)
            check_nothing_private_is_listed(site)
            for (_, judge), view in views.items():
                check_view(judge, view)
    for receipt in site.receipts:
        assert site.team.browser.get(receipt.path, follow=True).status_code == 200
