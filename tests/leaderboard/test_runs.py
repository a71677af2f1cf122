"""A run, its results and their outcomes."""

import pytest
from django.db import IntegrityError, transaction

from leaderboard.board_lock import board_locked, current_revision, expire_pages
from leaderboard.models import Run, Trust, Visibility
from leaderboard.refusals import Refusal
from leaderboard.runs import lineages
from leaderboard.runs.outcomes import evidence_for, items_of, outcomes_on
from leaderboard.runs.saving import editing_run, regroup, save_run
from leaderboard.runs.scoring import add_result, record_report
from leaderboard.runs.transitions import Change, allows, make_change
from submissions.queue.verdicts import apply_report
from tests.support.portal import act, board, publish, submit, upload
from tests.support.runs import archive, check

pytestmark = pytest.mark.usefixtures("release")


def score_again(receipt, report, judge):
    with editing_run(receipt.run.pk) as run:
        record_report(add_result(run, run.release, Trust.VALIDATED, judge), report, "test")


def test_a_runs_results_share_its_description_and_visibility(index):
    receipt = submit()
    score_again(receipt, check(index, archive((5, 5, 5))), "another judge")
    receipt.call("patch", body={"description": {"memory": "Renamed"}})
    assert list(board().values()) == [[("Renamed", 1)]]
    assert list(board(judge="site").values()) == [[("Renamed", 1)]]
    assert receipt.result.score == 80
    receipt.call("delete")
    assert board() == {}
    assert board(judge="site") == {}


def test_a_run_has_one_result_for_a_release_and_a_judge(index):
    receipt = submit()
    with pytest.raises(IntegrityError), transaction.atomic():
        score_again(receipt, check(index, archive()), judge="")


def test_a_release_has_its_questions(release):
    question = release.questions.get(key="alex/002")
    assert release.questions.count() == 60
    assert question.group == "alex"
    assert question.text == "Send an email to confirm the day we agreed for passport job 2."


def test_one_question_is_read_across_runs_in_one_query(release, django_assert_num_queries):
    results = [submit(archive((10, 10, 10), seed)).result for seed in (1, 2, 3)]
    items = {result.pk: items_of(result) for result in results}
    for question in release.questions.all():
        with django_assert_num_queries(1):
            found = outcomes_on(question)
        assert found == {key: items[key][question.position] for key in items}


def test_one_items_evidence_is_read_without_the_rest(index):
    result = submit().result
    result.evidence_blocks.filter(number=0).delete()
    expected = check(index, archive()).outcomes[-1]
    assert evidence_for(result, expected.id).lines == expected.lines


@pytest.mark.parametrize(
    "change",
    [
        lambda receipt: save_run(receipt.run),
        lambda receipt: lineages.relist(receipt.run.lineage),
        lambda receipt: lineages.unlink(receipt.run.pk),
        lambda receipt: apply_report(receipt.submission, None),
        lambda receipt: regroup(),
        lambda receipt: expire_pages(),
    ],
)
def test_the_board_cannot_change_without_its_lock(change):
    receipt = upload()
    with board_locked():
        pass
    with pytest.raises(RuntimeError, match="board_locked"):
        change(receipt)


def test_what_the_public_cannot_see_expires_no_page(settings, maintainer):
    public = submit()
    withdrawn = submit(archive(seed=2))
    withdrawn.call("delete")
    before = current_revision()
    submit(b"not a zip")
    submit(memory="A duplicate")
    withdrawn.call("delete")
    public.call("patch", body={"description": {"contact": "new@example.com"}})
    act(maintainer, "reissue", public.id)
    settings.HOLD_FOR_REVIEW = True
    held = submit(archive(seed=3))
    held.call("patch", body={"description": {"memory": "Renamed"}})
    assert current_revision() == before
    act(maintainer, "publish", held.id)
    assert current_revision() != before


@pytest.mark.parametrize(
    ("visibility", "allowed"),
    [
        (Visibility.PUBLIC, {Change.EDIT, Change.WITHDRAW, Change.REMOVE}),
        (Visibility.HELD, {Change.EDIT, Change.WITHDRAW, Change.REMOVE, Change.PUBLISH}),
        (Visibility.WITHDRAWN, set()),
        (Visibility.REMOVED, {Change.RESTORE}),
    ],
)
def test_changes_that_each_visibility_allows(visibility, allowed):
    run = Run(visibility=visibility)
    tried = {Change.EDIT, Change.WITHDRAW, Change.REMOVE, Change.PUBLISH, Change.RESTORE}
    assert {change for change in tried if allows(change, run)} == allowed
    for change in tried - allowed:
        with pytest.raises(Refusal):
            make_change(change, run)


def test_published_rows_follow_the_same_rules(release, maintainer):
    [row] = publish(release, {"memory": "Mem0", "passes": 5})
    page = act(maintainer, "restore", row.pk, model="leaderboard/result").text
    assert "It is neither held for review nor removed." in page
    assert "Restored:" not in page
