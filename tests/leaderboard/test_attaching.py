"""Attaching a public result file to a published row."""

import io
import json

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.board_lock import current_revision
from leaderboard.imports.shipped import load_reference
from leaderboard.models import EvidenceBlock, Outcomes, Result, Run
from leaderboard.refusals import Refusal
from leaderboard.releases.attaching import PublicFile, attach_file
from leaderboard.releases.installing import install, uninstall
from leaderboard.runs.detaching import detach
from leaderboard.runs.outcomes import items_of
from tests.support.portal import publish, signed_in
from tests.support.questions import LOCOMO, PLAIN
from tests.support.recall import gold, install_recall, results
from validation.registry import BENCHMARKS

ROW = {
    "memory": "Zep",
    "harness": "Mem0 paper",
    "model": "gpt-4o-mini",
    "trust": "reported",
    "score": 75,
    "items": 4,
    "cost_usd": 2.5,
}
TWO_OF_THREE = PLAIN.rpartition("conv-42")[0]


@pytest.fixture
def release(db, tmp_path):
    (tmp_path / "questions.json").write_text(json.dumps(LOCOMO))
    return install(BENCHMARKS["locomo"], tmp_path / "questions.json", "tiny")


@pytest.fixture
def row(release):
    return publish(release, ROW)[0]


def attach(row, content=PLAIN, source="Its repository"):
    attach_file(row, PublicFile(io.BytesIO(content.encode()), "results.csv", source))
    return Result.objects.get(pk=row.pk)


def stored(row):
    return Result.objects.values().get(pk=row.pk), Run.objects.values().get(pk=row.scored_run_id)


def test_reported_row_becomes_validated_and_ranks_under_its_published_conditions(release):
    load_reference(BENCHMARKS["locomo"])
    [row] = publish(release, ROW)
    before = current_revision()
    lines = PLAIN.splitlines()
    with_judge = [f"{lines[0]},judge_model", *(f"{line},another-judge" for line in lines[1:])]
    attached = attach(row, "\n".join(with_judge))
    assert attached.trust == "validated"
    assert attached.is_ranked
    assert attached.cohort == row.cohort
    assert attached.cost == 2.5
    assert "f1" in attached.metrics
    assert attached.scored_run.evidence_source == "Its repository"
    assert [item.score for item in items_of(attached)] == [1, 1, 0, 1]
    assert current_revision() != before


def test_official_row_keeps_its_figures(release):
    [row] = publish(release, ROW | {"trust": "official"})
    before, _ = stored(row)
    assert len(items_of(attach(row))) == 4
    assert stored(row)[0] == before


@pytest.mark.parametrize("score", [66.7, 66.67, 66.6667])
def test_figure_counts_to_its_published_rounding(release, score):
    [row] = publish(release, ROW | {"score": score, "items": 3})
    assert attach(row, TWO_OF_THREE).score == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("figure", "published"),
    [
        ({"score": 66.66, "items": 3}, "66.66% on 3 questions"),
        ({"score": 66.67, "items": 4}, "66.67% on 4 questions"),
        ({"score": "", "passes": 3, "items": 3}, "100.00% on 3 questions"),
    ],
)
def test_another_figure_is_refused_with_both(release, figure, published):
    [row] = publish(release, ROW | figure)
    before = stored(row)
    with pytest.raises(Refusal, match=f"gives 66.67% on 3 questions, .* is {published}"):
        attach(row, TWO_OF_THREE)
    assert stored(row) == before


def test_detaching_restores_the_row_even_after_two_files(release):
    [row] = publish(release, ROW | {"score": 66.7, "items": 3, "temporal": 12.5})
    before = stored(row)
    attach(attach(row, TWO_OF_THREE), TWO_OF_THREE, "Another copy")
    detach(row)
    assert stored(row) == before
    assert not Outcomes.objects.exists()
    assert not EvidenceBlock.objects.exists()


def test_uninstalling_restores_the_row_and_nothing_attaches_then(release, row):
    before = stored(row)
    attach(row)
    uninstall(release)
    assert stored(row) == before
    with pytest.raises(Refusal, match="is not installed"):
        attach(Result.objects.get())


def test_importing_the_same_figures_keeps_the_evidence(release, row):
    before = stored(attach(row))
    publish(release, ROW)
    assert stored(row) == before
    publish(release, ROW | {"cost_usd": 3, "note": "Corrected"})
    changed = Result.objects.get()
    assert changed.cost == 3
    assert changed.trust == "validated"
    assert len(items_of(changed)) == 4


@pytest.mark.parametrize("trust", ["reported", "official"])
def test_importing_another_figure_detaches_the_evidence(release, trust):
    [row] = publish(release, ROW | {"trust": trust})
    attach(row)
    publish(release, ROW | {"trust": trust, "score": 50})
    changed = Result.objects.get()
    assert changed.score == 50
    assert changed.trust == trust
    assert not changed.scored_run.evidence_source
    assert not Outcomes.objects.exists()


def page_of(row):
    return f"/admin/leaderboard/result/{row.pk}/attach/"


def send(client, row, content, **answers):
    file = SimpleUploadedFile("results.csv", content.encode())
    form = {"file": file, "source": "<i>Its site</i>", **answers}
    return client.post(page_of(row), form, follow=True)


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        (PLAIN.replace("\n", "\nconv-26_q0,Pending,False\n", 1), {"repeated_rows": "later"}),
        (PLAIN.replace("False", ""), {"blank_verdicts": "wrong"}),
    ],
)
def test_maintainer_answers_what_the_validator_asks(maintainer, row, content, answer):
    assert "answer this below" in send(maintainer, row, content).text
    assert "Attached evidence from" in send(maintainer, row, content, **answer).text


def test_maintainer_attaches_and_detaches_in_the_admin(maintainer, client, row):
    assert page_of(row) in maintainer.get("/admin/leaderboard/result/").text
    assert f"the published figure {row.score:g}%" in maintainer.get(page_of(row)).text
    assert "The validator rejects the file" in send(maintainer, row, "no table").text
    assert "The file gives 66.67%" in send(maintainer, row, TWO_OF_THREE).text
    assert "&lt;i&gt;Its site" in send(maintainer, row, PLAIN).text
    assert client.get(row.get_absolute_url()).status_code == 200
    assert "To Porto." in client.get(f"{row.get_absolute_url()}items/conv-26_q0").text
    assert client.get(f"{row.get_absolute_url()}archive").status_code == 404
    maintainer.post(page_of(row), {"detach": "Detach", "reason": "The wrong file"})
    assert Result.objects.get().trust == "reported"
    assert LogEntry.objects.count() == 2


@pytest.fixture
def suspect(db, tmp_path):
    [row] = publish(install_recall(tmp_path), ROW | {"score": 100, "items": 60})
    return attach(row, results(range(20), credited=range(60)).decode())


def accept(maintainer, row):
    answers = {"accept": "Accept", "reason": "Read", "seen": row.scored_run.content_sha256}
    return maintainer.post(page_of(row), answers, follow=True).text


def test_suspect_file_ranks_once_a_maintainer_accepts_its_verdicts(maintainer, suspect):
    assert suspect.is_suspect
    assert f"<b>Gold:</b> {gold(59)}" in maintainer.get(page_of(suspect)).text
    assert "Accept its verdicts" not in accept(maintainer, suspect)
    assert not Result.objects.get(pk=suspect.pk).awaits_clearing
    assert "Its verdicts are not in doubt" in accept(maintainer, suspect)


def test_accepting_does_not_cover_a_file_attached_since(maintainer, suspect):
    attach(suspect, results(range(10), credited=range(60)).decode())
    assert "has changed since you opened" in accept(maintainer, suspect)
    assert Result.objects.get(pk=suspect.pk).is_suspect


def test_accepted_verdicts_do_not_carry_over_to_another_file(maintainer, suspect):
    accept(maintainer, suspect)
    assert attach(suspect, results(range(10), credited=range(60)).decode()).is_suspect


def test_attaching_needs_the_permission_to_import(client, row):
    user = User.objects.create_user("staff", is_staff=True)
    user.user_permissions.set(Permission.objects.exclude(codename="import_result"))
    assert send(signed_in(user), row, PLAIN).status_code == 403
    assert client.get(page_of(row)).status_code == 302
    assert not Outcomes.objects.exists()
