"""What is one result, or one cohort, stays one under any spelling."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.board_lock import board_locked
from leaderboard.imports.applying import apply_import
from leaderboard.imports.reading import read_import
from leaderboard.imports.shipped import load_reference
from leaderboard.imports.twins import find_twins
from leaderboard.models import Cohort, Release, Result, Run, Term
from leaderboard.runs.saving import save_run
from tests.support.portal import act, board, publish, submit
from tests.support.runs import archive
from validation.registry import BENCHMARKS

IMPORT = "/admin/leaderboard/result/import/"


def preview(maintainer, release, text):
    file = SimpleUploadedFile("rows.csv", text.encode())
    return maintainer.post(IMPORT, {"release": release.pk, "file": file, "reason": "A test"})


@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_importing_the_sites_own_export_changes_nothing(db, client, benchmark):
    load_reference(BENCHMARKS[benchmark])
    for release in Release.objects.filter(benchmark=benchmark):
        address = f"/api/v1/benchmarks/{benchmark}/results.csv"
        text = client.get(address, {"release": release.name}).content.decode("utf-8-sig")
        file = read_import(release.spec, text)
        rows = apply_import(release, file)
        assert file.errors == []
        assert [row.overwritten for row in rows if row.kind != "already here"] == []
        assert len(rows) == release.results.count()


@pytest.mark.parametrize(
    "spelling",
    [{"harness": "Hermes Agent"}, {"model": "openai/gpt-5.6-luna"}, {"effort": "Default"}],
)
def test_another_spelling_is_the_same_row(release, spelling):
    row = {"memory": "Mem0", "score": 70, "effort": ""}
    assert publish(release, row) == publish(release, row | spelling)
    assert list(board().values()) == [[("Mem0", 1)]]


def test_twins_that_exist_are_reported(release, maintainer):
    assert find_twins() == []
    twins = publish(release, {"memory": "Mem0", "score": 70}, {"memory": "Twin", "score": 70})
    run = Run.objects.get(memory="Twin")
    run.memory = "mem0"
    with board_locked():
        save_run(run)
    assert find_twins() == [twins]
    assert "Published results that are listed twice" in maintainer.get("/admin/").text


def test_a_row_out_of_fewer_tests_is_warned_of_and_has_no_rank(release, maintainer):
    text = "memory,harness,model,effort,passes,items,trust,source\n"
    text += "Few,Hermes,gpt-5.6-luna,high,5,6,official,A post\n"
    assert "It is out of 6, and the release has 60" in preview(maintainer, release, text).text
    publish(release, {"memory": "Few", "passes": 5, "items": 6})
    assert list(board().values()) == [[("Few", None)]]


def test_importing_a_removed_row_says_that_it_stays_removed(release, maintainer):
    [result] = publish(release, {"memory": "Gone", "score": 70})
    act(maintainer, "remove", result.pk, model="leaderboard/result")
    text = "memory,harness,model,effort,score,items,source\nGone,Hermes,gpt-5.6-luna,high,9,60,A\n"
    assert [row.kind for row in preview(maintainer, release, text).context["changes"]] == [
        "left as removed"
    ]


def edit_term(maintainer, old_name, **fields):
    term = Term.objects.get(name=old_name)
    form = {"name": term.name, "label": term.label, "reason": "A test", **fields}
    assert maintainer.post(f"/admin/leaderboard/term/{term.pk}/change/", form).status_code == 302


def test_renaming_or_merging_hermes_keeps_the_reference_cohort(release, maintainer):
    references = Cohort.objects.filter(kind=Cohort.Kind.REFERENCE)
    edit_term(maintainer, "Hermes", name="Nous")
    assert references.get().harness == "Nous"
    kept = Term.objects.create(vocabulary="harness", name="Kept")
    merged = Term.objects.get(name="Nous")
    act(maintainer, "merge_terms", merged.pk, model="leaderboard/term", keep=kept.pk)
    assert references.get().harness == "Kept"


def test_changing_a_label_keeps_the_runs_that_were_spelled_so(release, maintainer):
    edit_term(maintainer, "Hermes", label="First label")
    receipt = submit(harness="First label")
    cohort = receipt.result.cohort_id
    edit_term(maintainer, "Hermes", label="Second label")
    assert (receipt.result.cohort_id, receipt.result.is_ranked) == (cohort, True)


def test_a_held_run_does_not_respell_a_replaced_runs_cohort(release, settings):
    old = submit(archive(seed=2), harness="My Harness")
    submit(archive(seed=3), replaces=old.path)
    settings.HOLD_FOR_REVIEW = True
    held = submit(archive(seed=4), harness="MY-HARNESS")
    assert held.result.cohort_id == old.result.cohort_id
    assert old.result.cohort.harness == "My Harness"


def test_the_official_claude_code_rows_ran_at_medium_effort(release):
    rows = Result.objects.filter(cohort__harness="Claude Code")
    assert [row.cohort.conditions["effort"] for row in rows] == ["medium"] * 3
