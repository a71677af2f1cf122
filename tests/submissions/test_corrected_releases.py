"""What replacing, re-running and judging do to a run that is on a corrected release too."""

import pytest

from leaderboard.models import Run
from leaderboard.releases.equivalence import declare_equivalent
from submissions.actions import by_maintainer
from submissions.editing import Actor
from submissions.judging.worker import work_off_judgings
from submissions.validation_worker import work_off_queue
from tests.support.recall import install_recall, ranks, results, send

pytestmark = pytest.mark.usefixtures("recall")
MAINTAINER = Actor("maintainer", "A test")
ANSWERS_ALONE = results(columns=("answer",))


@pytest.fixture
def corrected(tmp_path, recall):
    return install_recall(tmp_path, "v2", size=59)


def rescore(receipt, release):
    by_maintainer.rescore(receipt.submission, MAINTAINER, release)
    work_off_queue()


def test_equivalent_releases_link_no_private_run(acme, recall, corrected):
    public = send()
    private = acme.send()
    declare_equivalent([recall, corrected])
    assert public.run.lineage != private.run.lineage


@pytest.mark.parametrize(
    ("release", "size", "other"), [("v1", 60, "v2"), ("v2", 59, "v1")], ids=("old", "corrected")
)
def test_a_rescored_run_is_replaced_on_one_board_only(corrected, release, size, other):
    old = send(memory="Old")
    rescore(old, corrected)
    send(results(voice="New", size=size), release, memory="New", replaces=f"http://x{old.path}")
    assert ranks(release=release) == [("New", 1)]
    assert ranks(release=other) == [("Old", 1)]


def test_a_run_that_a_re_run_rejects_loses_its_rank_on_every_release(corrected):
    receipt = send()
    rescore(receipt, corrected)
    Run.objects.update(field_map={"verdict": "none"})
    by_maintainer.rerun(receipt.submission, MAINTAINER)
    work_off_queue()
    assert ranks(release="v2") == [("Recall", None)]


def test_answers_alone_are_judged_on_a_corrected_release(judge, corrected):
    receipt = send(ANSWERS_ALONE)
    work_off_judgings()
    rescore(receipt, corrected)
    work_off_judgings()
    assert ranks(release="v2", judge="site") == [("Recall", 1)]
    assert sorted(receipt.run.results.values_list("items", flat=True)) == [59, 60]
    assert len(judge.calls) == 60
