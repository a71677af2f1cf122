"""Calls written for format 1, whose fields or arguments have since moved."""

import pytest
from leaderboard.figures import read_figures
from leaderboard.placement import place
from leaderboard.ranking import rows_for
from leaderboard.revision import changing_board
from leaderboard.selection import Query, Selection
from submissions.forms import DescriptionForm

from leaderboard import importing
from leaderboard.models import Cohort, Result
from submissions import changes, uploads
from submissions.models import Submission
from tests.support.portal import board, submit

pytestmark = pytest.mark.usefixtures("release")
CONDITIONS = {"harness": "Hermes", "model": "gpt-5.6-luna", "effort": "high"}


def test_moved_fields_can_be_read_and_queried():
    receipt = submit(harness="Hermes 0.3")
    result = Result.objects.get(memory="Recall", visibility="public")
    assert result.harness_version == "0.3"
    assert result.run == ""
    assert result.cohort.standing == Cohort.Standing.REFERENCE
    assert len(result.outcomes.lines) == 60
    assert rows_for(result.release.spec, [result])[0].standings.size == 1
    submission = Submission.objects.get(result__harness_confirmed=False, result__isnull=False)
    assert submission.pk == receipt.id
    assert submission.result_id == result.pk
    assert list(Submission.objects.order_by("memory").values("memory")) == [{"memory": "Recall"}]


def test_result_can_be_made_and_changed_by_its_old_fields(release):
    result = Result(
        release=release, memory="Old", declared=CONDITIONS, trust="official", score=50, items=60
    )
    with changing_board():
        place(result)
    result = Result.objects.get(pk=result.pk)
    result.run_name = "saved"
    result.save()
    [found] = Selection("dolphinbench", Query("v1", memory="old")).results()
    assert str(found) == "Old (saved)"


def test_imported_rows_are_still_dictionaries(release):
    text = "memory,harness,passes,items,source\nOld,Hermes,30,60,A test\n"
    figures = read_figures(release.spec, text)
    figures.rows[0][1]["memory"] = "Edited"
    [change] = importing.apply(release, figures)
    assert change.kind == importing.NEW
    assert list(board().values()) == [[("Edited", None)]]


def test_submission_is_made_and_corrected_from_a_forms_values(release):
    form = DescriptionForm(release, {"memory": "Old", "harness": "Hermes", "run_name": "one"})
    assert form.is_valid()
    submission, _ = uploads.create(release, "127.0.0.1", 9, file_name="a.zip", **form.values())
    changes.correct(submission, {"memory": "New", "declared": {"harness": "Hermes"}})
    stored = Submission.objects.get(memory="New")
    assert stored.run_name == "one"
