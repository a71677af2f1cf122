"""A run that is sent again, in any packing, adds no row and points to the first."""

import gzip
import io

import pytest

from leaderboard.releases.attaching import PublicFile, attach_file
from tests.support.portal import act, publish, review_queue, submit
from tests.support.recall import PROTOCOL, ranks, results, send
from tests.support.runs import archive, with_comment

pytestmark = pytest.mark.usefixtures("recall")


def test_a_removed_run_stays_removed_however_it_is_packed(maintainer):
    act(maintainer, "remove", send().id)
    header, *lines = results().splitlines()
    again = send(gzip.compress(b"\n".join([header, *reversed(lines)])), memory="Another name")
    assert again.status()["duplicate"]
    assert "A maintainer removed that run" in again.status()["message"]
    assert ranks() == []


def test_a_dolphinbench_run_zipped_again_is_the_same_run(release):
    first = submit()
    again = submit(with_comment(archive(), "again"))
    assert again.status()["result_id"] == first.result.pk


def test_an_upload_of_a_published_rows_evidence_adds_no_row(recall):
    row = {"memory": "Paper", "harness": PROTOCOL, "items": 60, "passes": 40, "trust": "reported"}
    [published] = publish(recall, row)
    attach_file(published, PublicFile(io.BytesIO(results()), "run.csv", "Its paper"))
    status = send(memory="Copycat").status()
    assert status["result_id"] == published.pk
    assert "published elsewhere" in status["message"]
    assert [name for name, _ in ranks()] == ["Paper"]


def test_the_same_answers_with_other_verdicts_are_linked_to_the_first(client, maintainer):
    first = send()
    second = send(results(credited=range(41)), memory="Kinder")
    assert "same_answers" in [note["code"] for note in second.status()["notes"]]
    assert "same_answers" not in [note["code"] for note in first.status()["notes"]]
    page = client.get(second.result.get_absolute_url()).text
    assert f'href="{first.result.get_absolute_url()}">an earlier run' in page
    act(maintainer, "remove", first.id)
    assert review_queue(maintainer, "same_answers") == [second.id]
