"""A maintainer's action does what it says, to the run that they saw."""

import html
import re
from dataclasses import replace

import pytest
from django.contrib import admin
from django.test import Client

from leaderboard.models import Origin, Release, Result, Run, Term
from submissions.models import Attempt, State
from submissions.queue import attempts
from submissions.validation_worker import work_off_queue
from tests.support.portal import act, board, publish, submit, upload
from tests.support.runs import archive, check

pytestmark = pytest.mark.usefixtures("release")
LIST = "/admin/submissions/submission/"
OTHER = archive((15, 15, 15), seed=2)


def hidden_fields(response):
    found = re.findall(r'type="hidden" name="(\w+)"(?: value="([^"]*)")?', response.text)
    return {name: html.unescape(value) for name, value in found}


def confirming(maintainer, action, fields, address=LIST):
    """The fields of the page that confirms the action, filled in."""
    page = maintainer.post(address, {"index": 0, **fields, "action": action})
    return hidden_fields(page) | {"confirmed": 1, "reason": "A test"}


def page_of(maintainer, receipt):
    return maintainer.get(f"{LIST}{receipt.id}/change/")


def rename(receipt, memory):
    assert receipt.call("patch", body={"description": {"memory": memory}}).status_code == 200


def validate_again(receipt, report):
    attempts.queue(receipt.submission)
    attempts.finish(attempts.claim("worker"), report, receipt.submission.sha256)


@pytest.fixture
def with_review(settings):
    settings.HOLD_FOR_REVIEW = True


@pytest.mark.usefixtures("with_review")
@pytest.mark.parametrize("action", ["publish", "verify", "confirm_harness"])
@pytest.mark.parametrize("renamed", ["after its page was opened", "before confirming"])
def test_what_changed_since_it_was_seen_is_refused(maintainer, action, renamed):
    receipt = submit(memory="Seen")
    on_page = hidden_fields(page_of(maintainer, receipt))
    if renamed == "after its page was opened":
        rename(receipt, "Unseen")
    form = confirming(maintainer, action, on_page)
    rename(receipt, "Unseen")
    assert "changed since you opened it" in maintainer.post(LIST, form, follow=True).text
    run = receipt.run
    assert (run.visibility, run.harness_confirmed) == ("held", False)

    form = confirming(maintainer, action, hidden_fields(page_of(maintainer, receipt)))
    assert "1 submission." in maintainer.post(LIST, form, follow=True).text


def test_review_says_what_publishing_replaces(maintainer, settings):
    public = submit(memory="Public")
    settings.HOLD_FOR_REVIEW = True
    held = submit(OTHER, memory="Held", replaces=public.path)
    assert "Once public it replaces “Public”" in page_of(maintainer, held).text
    held.call("delete")
    assert "withdrew" not in Client().get(public.result.get_absolute_url()).text


def test_restore_returns_a_run_that_was_public(maintainer, settings):
    public = submit(memory="Public")
    settings.HOLD_FOR_REVIEW = True
    held = submit(OTHER, memory="Held")
    act(maintainer, "remove", public.id, held.id)
    answer = act(maintainer, "restore", public.id, held.id)
    assert (public.run.visibility, held.run.visibility) == ("public", "held")
    assert f"Held ({held.id}): Nobody has reviewed the run" in answer.text


@pytest.mark.usefixtures("with_review")
def test_a_run_that_a_rerun_rejected_is_not_published(maintainer, index):
    receipt = submit()
    validate_again(receipt, check(index, b"not a zip"))
    assert "Its latest validation rejected it" in act(maintainer, "publish", receipt.id).text
    assert receipt.run.visibility == "held"


def test_a_duplicate_points_to_the_submission_that_owns_the_row(maintainer):
    first = submit()
    second = submit()
    page = page_of(maintainer, second).text
    assert f"{LIST}{first.id}/change/" in page
    assert 'value="remove"' not in page
    assert "Removed:" not in act(maintainer, "remove", second.id).text


def test_the_files_harness_is_shown_and_made_known(maintainer, index):
    receipt = submit(harness="On the form")
    validate_again(receipt, _stating(check(index, receipt.data), harness=["In the file"]))
    assert "<b>In the file</b>" in page_of(maintainer, receipt).text
    act(maintainer, "confirm_harness", receipt.id, make_known="on")
    assert Term.objects.filter(name="In the file").exists()
    assert receipt.result.is_ranked


def _stating(report, **conditions):
    return replace(report, conditions=report.conditions | conditions)


def test_reloading_the_new_receipt_page_keeps_its_link(maintainer, client):
    receipt = submit()
    form = confirming(maintainer, "reissue", {"_selected_action": receipt.id})
    links = [re.search(r"/receipts/[^\"]+", maintainer.post(LIST, form).text)[0] for _ in "ab"]
    assert links[0] == links[1]
    assert client.get(links[0]).status_code == 200

    act(maintainer, "reissue", receipt.id)
    maintainer.post(LIST, form)
    assert client.get(links[0]).status_code == 404


def test_more_rows_than_a_form_has_fields_are_removed_at_once(
    maintainer, release, settings, monkeypatch
):
    monkeypatch.setattr(admin.site.get_model_admin(Result), "list_per_page", 20)
    settings.DATA_UPLOAD_MAX_NUMBER_FIELDS = 20
    [model] = publish(release, {"memory": "Row", "score": 50})
    runs = [
        Run(release=release, origin=Origin.PUBLISHED, memory="Row", import_key=str(number))
        for number in range(21)
    ]
    Run.objects.bulk_create(runs)
    common = {"release": release, "cohort": model.cohort, "score": 1, "items": 60}
    Result.objects.bulk_create(Result(scored_run=run, trust="reported", **common) for run in runs)
    address = "/admin/leaderboard/result/?q=Row"
    everything = {"_selected_action": model.pk, "select_across": 1}
    form = confirming(maintainer, "unlink", everything, address)
    assert len(form) < 10
    form = confirming(maintainer, "remove", everything, address)
    assert "Removed: 22 in all." in maintainer.post(address, form, follow=True).text


def test_two_releases_of_a_benchmark_are_not_both_made_current(maintainer, release):
    both = Release.objects.filter(benchmark="dolphinbench").values_list("pk", flat=True)
    answer = act(maintainer, "make_current", *both, model="leaderboard/release")
    assert "A benchmark has one current release" in answer.text
    assert Release.objects.get(is_current=True) == release


def test_a_rerun_shows_what_changed_and_ends_the_verified_mark(maintainer, index):
    fallen = submit(memory="Fallen")
    steady = submit(OTHER, memory="Steady")
    act(maintainer, "verify", fallen.id, steady.id)
    answer = act(maintainer, "rerun", steady.id)
    assert [each.pk for each in answer.context["cl"].result_list] == [steady.id]
    work_off_queue()
    validate_again(fallen, check(index, archive((12, 12, 12))))

    assert (fallen.result.trust, steady.result.trust) == ("validated", "verified")
    changed = maintainer.get(f"{LIST}?needs=changed")
    assert [each.pk for each in changed.context["cl"].result_list] == [fallen.id]
    assert "score 80.00 became 60.00; passes 48 became 36" in changed.text


def test_rerunning_all_gives_the_row_to_the_first_upload(maintainer):
    first = upload(memory="First")
    second = upload(memory="Second")
    Attempt.objects.update(state=State.FAILED)
    act(maintainer, "rerun", second.id, first.id)
    work_off_queue()
    assert list(board().values()) == [[("First", 1)]]


def test_the_list_of_results_is_readable(maintainer, release):
    publish(release, {"memory": "Third", "passes": 20, "source": "A paper"})
    page = maintainer.get("/admin/leaderboard/result/?q=Third").text
    assert '"field-percent">33.3<' in page
    assert '"field-source">A paper<' in page
